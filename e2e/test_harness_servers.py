"""The servers of the harness's own client: observed, and changed only on request."""

import json
import sys

import pytest

from dsh_loadout.harness.mcp_rows import CLIENT
from tests.rig.files import write
from tests.rig.harness import Web
from tests.rig.mcp import PROJECT_SERVER, fake, free_port
from tests.rig.waiting import eventually


def row(name, **config):
    return {"id": f"@acme/{name}", "name": CLIENT, "config": {"serverName": name, "transport": "stdio", **config}}


def change(world, kind, name, **more):
    body = {"change": kind, "name": name, **more}
    fragment = world.post("harness-servers/preview", **body)["fragment"]
    return world.request("POST", "harness-servers/write", json=body | {"fragment": fragment}).json()


def health(world, name):
    return world.rows("mcp")[name]["service"]["health"]


@pytest.fixture
def start(world, model):
    def started(*rows, **options):
        write(world.home.dsh, {"cordis.patch.yml": [{"insert": rows}] if rows else []})
        world.cli("link")
        return Web(world, model, **options)

    return started


def test_its_servers_are_observed_with_their_tools_and_the_reasons_from_its_log(world, start):
    remote = {"transport": "streamable-http", "url": f"http://127.0.0.1:{free_port()}/mcp?key=planted"}
    write(world.home.agents, {"mcp.json": {"mcpServers": {"good": fake()}}})
    start(row("good", **fake()), row("missing", command="no-such-program"), row("far", **remote))

    def observed():
        return {item["name"]: item for item in world.get("resources", kind="mcp") if item["owner"] == "harness"}

    eventually(lambda: [item["service"]["health"] for item in observed().values()] == ["connected", "failed", "failed"])
    assert observed()["good"]["service"]["tools"] == 9
    assert observed()["missing"]["problems"][0]["code"] == "program-missing"
    assert world.post("mcp-servers/probe", id="far")["diagnosis"]["problem"]["code"] == "refused"
    assert world.call("mcp:@harness/good", "echo", text="hi") == "hi"
    assert "planted" not in str(observed())
    assert world.rows("mcp")["good"]["problems"][0]["code"] == "mount-taken"


def test_a_status_service_is_believed_when_the_harness_has_one(world, start):
    plugin = """export function apply(ctx) {
      const status = { serverName: "one", phase: "waiting", error: "HTTP 429" };
      setInterval(() => ctx.emit("mcp/status", status), 200).unref();
    }"""
    start(row("one", **fake()), {"id": "status", "name": str(write(world.root, {"status.mjs": plugin}) / "status.mjs")})
    eventually(lambda: [problem["code"] for problem in world.rows("mcp")["one"]["problems"]] == ["http-429"])


def test_a_row_is_added_edited_and_disabled_and_each_counts_only_once_it_is_loaded(world, model, start):
    world.environment["GREETING"] = "hello"
    session = start().session()
    eventually(lambda: world.get("harnesses"))

    def variable(name):
        model.will_call("mcp__one__env", text=name)
        return session.say().tool_result

    assert change(world, "add", "one", config=fake(env={"A": "say ${GREETING}", "KEY": "kept"}))["effect"] == "active"
    assert variable("A") == "say hello"
    config = world.get("server-config", kind="mcp", id="one")["config"]
    assert change(world, "edit", "one", config=config | {"env": config["env"] | {"B": "new"}})["effect"] == "active"
    assert [variable(name) for name in ("B", "KEY", "A")] == ["new", "kept", "say hello"]
    assert change(world, "disable", "one")["effect"] == "active"
    assert session.say().tools == {}


def test_a_change_that_the_harness_does_not_take_is_not_called_a_success(world, start):
    start(rows=[{"insert": [row("one", **fake())]}])
    eventually(lambda: "one" in world.rows("mcp"))
    world.post("settings/set", loadTimeoutMs=500)
    assert change(world, "disable", "one")["code"] == "not-loaded"


def test_manage_here_keeps_a_rows_relative_paths_working_in_every_project(world, model, start):
    write(world.workspace, {"tools/server.py": PROJECT_SERVER.read_text()})
    web = start(row("one", command=sys.executable, args=["tools/server.py"]))
    eventually(lambda: health(world, "one") == "connected")
    assert world.post("mcp-servers/probe", id="one")["tools"] == 2
    change(world, "manage", "one")
    assert world.settled("one")["service"]["tools"] == 2
    model.will_call("mcp__one__facts")
    facts = json.loads(web.session(write(world.root / "other", {".git/HEAD": ""})).say().tool_result)
    assert facts["cwd"] == str(world.workspace)


def test_a_row_with_a_relative_path_is_not_moved_while_no_harness_can_say_where_that_starts(world):
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": [row("one", command="node", args=["./server.js"])]}]})
    assert change(world, "manage", "one")["code"] == "relative-row"


def test_manage_here_moves_a_row_in_one_step_that_can_be_undone(world, model, start):
    session = start(row("one", **fake(env={"TEAM": "kept"}))).session()
    eventually(lambda: health(world, "one") == "connected")
    before = world.home.patch_file.read_bytes()
    assert change(world, "manage", "one")["effect"] == "active"
    assert world.settled("one")["owner"] == "user"
    model.will_call("mcp__one__env", text="TEAM")
    assert session.say().tool_result == "kept"
    assert health(world, "one") == "connected"
    world.post("undo")
    assert world.home.patch_file.read_bytes() == before
    assert not (world.home.agents / "mcp.json").exists()
    eventually(lambda: health(world, "one") == "connected" and "mcp__one__env" in session.say().tools)
