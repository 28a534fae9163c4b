"""MCP servers in real sessions."""

import json
import os
import signal

import pytest

from tests.rig.files import write
from tests.rig.harness import Sdk, Web, headless
from tests.rig.mcp import EVERYTHING, TIME, fake, is_alive, remote_everything
from tests.rig.waiting import eventually


@pytest.fixture(autouse=True)
def linked(world):
    world.cli("link")


def use(session, tool, /, **arguments):
    session.web.model.will_call(tool, **arguments)
    return session.say().tool_result


def test_the_model_calls_real_servers_over_every_transport(world, shared_web):
    world.add_server("stdio", EVERYTHING)
    world.add_server("time", TIME)
    for transport in ("http", "sse"):
        world.add_server(transport, remote_everything(world, transport)[0])
    session = shared_web().session()
    first = session.say()
    assert sorted(first.tools) == world.json("explain")["tools"]
    assert "### MCP server: stdio" in first.system
    for server in ("stdio", "http", "sse"):
        assert use(session, f"mcp__{server}__get-sum", a=2, b=3) == "The sum of 2 and 3 is 5."
    converted = use(
        session, "mcp__time__convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Tokyo"
    )
    assert "T21:00:00+09:00" in converted


def test_images_resources_and_prompts_reach_the_model(world, model, shared_web):
    world.add_server("all", EVERYTHING)
    session = shared_web().session()
    use(session, "mcp__all__get-tiny-image")
    assert '"type": "image"' in json.dumps(model.requests[-1].body["messages"])
    assert "demo://resource/static/document/features.md" in use(session, "list_mcp_resources", server="all")
    assert "Resource 1" in use(session, "read_mcp_resource", server="all", uri="demo://resource/dynamic/text/1")
    assert session.commands()["mcp__all__args-prompt"]["input"] == {"hint": "<city> [state]"}
    assert (
        "weather in New York, New York State"
        in session.turn(lambda: session.command('/mcp__all__args-prompt "New York" New York State')).text
    )
    assert "“city” is missing" in session.command("/mcp__all__args-prompt")["result"]["text"]


@pytest.mark.parametrize("profile", ["headless", "sdk"])
def test_a_server_written_by_hand_is_in_the_very_first_request_with_the_harnesss_variables(world, model, profile):
    world.cli("stop")
    write(world.home.agents, {"mcp.json": {"mcpServers": {"one": fake("odd-tools", env={"A": "${OF_HARNESS}"})}}})
    assert world.settled("one")["problems"][0]["code"] == "missing-secret"
    world.environment["OF_HARNESS"] = "the harness's"
    model.will_call("mcp__one__env", text="A")
    request = headless(world, model)[0] if profile == "headless" else Sdk(world, model).say()
    assert request.tool_result == "the harness's"
    assert {tool["input_schema"]["type"] for tool in model.requests[0].tools.values()} == {"object"}


def test_a_denied_tool_is_hidden_and_refused_even_under_a_shortened_name(world, model, shared_web):
    world.add_server("one", fake("odd-tools"))
    session = shared_web().session()
    long = next(name for name in session.say().tools if "xxx" in name)
    assert len(long) == 64
    assert use(session, long, text="hi") == "hi"
    body = {"suiteId": "@user-mcp/user-mcp", "serverKey": "one", "tool": "x" * 60, "enabled": False}
    assert world.post("set-mcp-server-tool", **body)["effect"] == "active"
    assert "unknown tool" in use(session, long, text="hi").lower()
    assert long not in model.requests[-1].tools
    use(session, "mcp__one__grow")
    eventually(lambda: "mcp__one__grown" in session.say().tools)
    world.switch("mcp", "one", False)
    request = session.say()
    assert request.tools == {}
    assert "Be brief with the fake" not in request.system


def test_a_ptc_session_gets_argument_types_and_can_call(world, shared_web):
    world.add_server("all", EVERYTHING)
    web = shared_web()
    ptc = web.session(agentPreset="ptc")
    declared = ptc.say().system.split('"mcp__all__get-sum"', 1)[1][:400]
    assert "a: number" in declared
    code = 'return await tools["mcp__all__get-sum"]({a: 2, b: 3})'
    ptc.command("/permission danger-full-access")
    assert "is 5" in use(ptc, "run_code", code=code, description="Add")
    assert "$schema" in web.session().say().tools["mcp__all__get-sum"]["input_schema"]
    world.switch("tools", "mcp__all__get-sum", False)
    assert "mcp__all__get-sum" not in ptc.say().system


def test_a_server_that_a_session_has_used_is_brought_back_and_stopping_a_turn_cancels_its_call(
    world, model, shared_web
):
    log = world.root / "log"
    world.add_server("one", fake(env={"FAKE_LOG": str(log)}))
    session = shared_web().session()
    os.kill(int(use(session, "mcp__one__pid")), signal.SIGKILL)
    eventually(
        lambda: log.read_text().count("started") == 3 and world.rows("mcp")["one"]["service"]["health"] == "connected"
    )

    def hang_and_stop():
        session.send("Hang")
        eventually(lambda: "hanging" in log.read_text())
        session.web.call("session/cancel", request={"sessionId": session.id})

    model.will_call("mcp__one__hang")
    session.turn(hang_and_stop)
    eventually(lambda: "cancelled" in log.read_text())
    pid = use(session, "mcp__one__pid")
    world.cli("stop")
    assert "dsh-loadout is not running" in use(session, "mcp__one__pid")
    assert not is_alive(pid)


def test_a_trial_goes_through_the_harnesss_policies_and_into_no_conversation(world, model):
    policy = """export function apply(ctx) {
      ctx.on("tools/pre-execute", (call, next) =>
        call.arguments.message === "no" ? { kind: "deny", reason: "Policy says no" } : next());
    }"""
    world.add_server("all", EVERYTHING)
    web = Web(
        world,
        model,
        rows=[{"insert": [{"id": "policy", "name": str(write(world.root, {"policy.mjs": policy}) / "policy.mjs")}]}],
    )
    session = web.session()
    session.say()
    assert world.call("all", "echo", message="tried") == "Echo: tried"
    assert "Policy says no" in world.call("all", "echo", message="no")
    image = world.post("mcp-servers/call", id="all", tool="get-tiny-image", confirmed=True)
    assert "image" in [block["type"] for block in image["result"]["content"]]

    def read(**params):
        body = {"id": "all", "method": "resources/read", "params": {"uri": "demo://resource/dynamic/text/1", **params}}
        return world.request("POST", "mcp-servers/browse", json=body).json()

    assert (
        "Resource 1"
        in eventually(lambda: (trial := read())["throughHarness"] and trial)["result"]["contents"][0]["text"]
    )
    assert read(server="another")["code"] == "wrong-server"
    assert session.command('/mcp all call echo {"message": "tried"}')["result"]["text"] == "Echo: tried"
    assert "tried" not in json.dumps(session.say().body["messages"])


def test_the_mcp_command_and_the_probe_tool(world, model, shared_web):
    world.add_server("one", fake())
    world.add_server("bad", fake("crash"))
    session = shared_web().session()
    eventually(lambda: "mcp" in session.commands())

    def said(line):
        return session.command(f"/mcp {line}")["result"]["text"]

    assert "one: ready, stdio, 9 tools" in said("")
    assert "bad: failed" in said("bad")
    assert "one, bad" in said("other")
    assert "echo: The echo tool." in said("one tools")
    assert "with 9 tools" in said("one probe")
    assert "cannot reach postgres://[redacted]@" in said("bad health")
    said("one disable")
    assert session.say().tools == {}
    said("one enable")
    world.post("settings/set", probeTool=True)
    assert "exited" not in use(session, "mcp_probe", server="bad")
    eventually(lambda: world.get("operations")[0]["phase"] == "failed")
    assert "mcp__one__echo" in model.requests[-1].tools


def test_with_the_harnesss_client_as_backend_it_runs_the_server_and_a_denial_still_refuses(world, model):
    world.post("secrets/set", name="STORED", value="from the store")
    world.add_server("one", fake(env={"A": "${STORED}"}), policy={"disabledTools": ["die"]})
    world.add_server("old", {"type": "sse", "url": "http://127.0.0.1:9/${UNSET}"})
    world.post("settings/set", mcpBackend="harness")
    model.will_call("mcp__one__env", text="A")
    assert headless(world, model)[0].tool_result == "from the store"
    session = Web(world, model).session()
    pid = use(session, "mcp__one__pid")
    assert "switched off" in use(session, "mcp__one__die")
    eventually(lambda: world.rows("mcp")["one"]["service"]["health"] == "connected")
    assert world.rows("mcp")["old"]["problems"][0]["code"] == "backend-lacks"
    world.kill_daemon()
    assert use(session, "mcp__one__pid") == pid
    world.post("settings/set", mcpBackend=None)
    eventually(lambda: not is_alive(pid) and "mcp__one__pid" in session.say().tools)
    assert use(session, "mcp__one__pid").isdigit()


def test_a_change_that_arrives_while_another_plugin_holds_up_a_request_is_in_that_request(world, model):
    plugin = """import { existsSync, writeFileSync } from "node:fs";
    export function apply(ctx) {
      const holdUp = async (assembly, context, next) => {
        writeFileSync("waiting", "");
        while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 10));
        return next();
      };
      ctx.on("agent/created", () => void ctx.on("system-prompt/assemble", holdUp, { prepend: true }));
    }"""
    world.add_server("one", fake())
    world.switch("mcp", "one", False)
    slow = {"id": "slow", "name": str(write(world.root, {"slow.mjs": plugin}) / "slow.mjs")}
    session = Web(world, model, rows=[{"insert": [slow]}]).session()

    def switch_meanwhile():
        session.send("Hello")
        eventually((world.workspace / "waiting").exists)
        assert world.switch("mcp", "one", True)["effect"] == "active"
        (world.workspace / "go").touch()

    assert "mcp__one__echo" in session.turn(switch_meanwhile).tools
