"""What is on demand leaves a real harness's requests, and is still found and used."""

import json

import pytest

from tests.rig.files import generate_market, skill, write
from tests.rig.harness import headless
from tests.rig.languages import PYTHON
from tests.rig.mcp import EVERYTHING, TIME, fake
from tests.rig.waiting import eventually

OURS = {"loadout_find", "loadout_use"}
FILES = {
    "skills/ledger/SKILL.md": skill("ledger", "Reconciles accounts.", "Sum twice."),
    "skills/garden/SKILL.md": skill("garden", "修剪玫瑰的方法。", "Cut above a bud."),
    "agents/ledger.md": skill("ledger", "Audits accounts.", "You audit.", "tools: Read, mcp__a__echo\n"),
}


@pytest.fixture
def web(world, shared_web):
    write(world.home.agents, FILES)
    world.add_server("a", fake())
    world.cli("link")
    return shared_web()


def put_on_demand(world, *place):
    for kind in ("skills", "personas", "mcp"):
        world.cli("on-demand", kind, "--all", *place)


def call(session, tool, /, **arguments):
    session.web.model.will_call(tool, **arguments)
    return session.say().tool_result


def use(session, name, **arguments):
    return call(session, "loadout_use", name=name, arguments=arguments)


def names(request):
    return {tool["name"] for tool in request.body["tools"]}


def test_a_tool_a_skill_and_a_persona_are_found_and_used_and_the_request_keeps_its_prefix(world, model, web):
    assert not OURS & names(web.session().say())
    put_on_demand(world)
    session, before = web.session(), len(model.requests)
    first = session.say()
    assert first.skills == {}
    assert first.tools == {}
    assert names(first) >= OURS
    assert "persona" not in names(first)
    assert "a (9)" in first.system
    assert "garden" in first.system
    assert "Be brief" not in first.system
    assert world.json("explain")["tools"] == sorted(OURS)

    found = call(session, "loadout_find", query="echoing")
    assert found.startswith('## mcp__a__echo (tool)\nThe echo tool.\nArguments: {"type":"object","properties":{"text"')
    assert "Be brief with the fake." in found
    assert use(session, "mcp__a__echo", text="Hi") == "Hi"
    assert call(session, "loadout_use", name="mcp__a__echo", arguments='{"text": "As text"}') == "As text"
    assert use(session, "mcp__a__fail", text="It broke") == "Error: It broke"
    wrong = use(session, "mcp__a__echo", text=5)
    assert "$.text" in wrong
    assert '"text":{"type":"string"}' in wrong
    assert call(session, "loadout_find", query="怎么修剪玫瑰").startswith("## garden (skill)")
    assert "Sum twice." in use(session, "ledger")
    assert "unknown tool" in call(session, "mcp__a__echo", text="Hi").lower()
    assert "not available" in call(session, "skill", name="ledger")

    model.will_call("loadout_use", name="ledger", arguments={"prompt": "Check"})
    model.will_call("loadout_use", name="mcp__a__echo", arguments={"text": "Allowed"})
    model.will_call("loadout_use", name="mcp__a__pid")
    assert session.say().tool_result == "Done."
    child = [request for request in model.requests[before:] if request.session != session.id]
    assert "You audit." in child[0].system
    assert "garden" not in child[0].system
    assert child[1].tool_result == "Allowed"
    assert "Nothing on demand" in child[2].tool_result

    for request in (each for each in model.requests[before:] if each.session == session.id):
        assert request.body["tools"] == first.body["tools"]
        assert request.system == first.system
        assert "<available_skills>" not in request.text
    assert "Cut above a bud." in session.say("/garden").text

    def counts():
        return {
            (row["kind"], row["name"]): (row["usage"]["count"], row["usage"]["failures"]) for row in world.json("usage")
        }

    wanted = {
        ("mcp", "a"): (4, 1),
        ("skills", "ledger"): (1, 0),
        ("skills", "garden"): (1, 0),
        ("personas", "ledger"): (1, 0),
    }
    eventually(lambda: counts() == wanted)
    world.kill_daemon()
    assert counts() == wanted
    assert world.get("mcp-server", id="a")["tools"][0]["usage"]["count"] == 3
    assert not any(b"It broke" in path.read_bytes() for path in world.home.root.glob("usage*"))


def test_what_is_off_denied_or_blocked_cannot_be_reached_on_demand(world, model, web):
    seen = world.root / "seen"
    before = [
        {"matcher": "mcp__a__cwd", "hooks": [{"command": "echo Not that one >&2; exit 2"}]},
        {
            "matcher": "mcp__a__spawn",
            "hooks": [{"command": """echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'"""}],
        },
    ]
    after = [{"hooks": [{"command": f"""cat >> '{seen}'; echo '{{"decision": "block", "reason": "Noted"}}'"""}]}]
    write(world.home.agents, {"hooks.json": {"PreToolUse": before, "PostToolUse": after}})
    eventually(lambda: len(world.rows("hooks")) == 3)
    put_on_demand(world, "--workspace", world.workspace)
    world.cli("disable", "tools", "mcp__a__die", "--workspace", world.workspace)
    session = web.session()
    assert use(session, "mcp__a__echo", text="Hi") == "Hi"
    assert model.requests[-1].text.count("Noted") == 1
    assert json.loads(seen.read_text())["tool_name"] == "mcp__a__echo"
    assert "Not that one" in use(session, "mcp__a__cwd")
    world.cli("disable", "tools", "mcp__a__pid")
    world.cli("disable", "skills", "garden")
    for name in ("mcp__a__die", "mcp__a__pid", "garden"):
        assert "Nothing on demand" in use(session, name)
        assert name not in call(session, "loadout_find", query=name)
    assert "garden" not in model.requests[-1].system
    elsewhere = web.session(write(world.root / "elsewhere", {"file": ""})).say()
    assert "mcp__a__echo" in elsewhere.tools
    assert "ledger" in elsewhere.skills
    assert OURS & names(elsewhere) == set()

    model.will_call("loadout_use", name="mcp__a__spawn")
    assert "approval" in headless(world, model)[0].tool_result


def test_it_works_in_ptc_for_images_for_resources_and_for_a_projects_own_server(world, model, web):
    world.add_server("all", EVERYTHING)
    write(world.workspace, {".mcp.json": {"mcpServers": {"local": fake()}}})
    world.cli("workspace", "trust", world.workspace, "--yes")
    world.settled("local")
    put_on_demand(world, "--workspace", world.workspace)
    session = web.session()
    first = session.say()
    assert first.tools == {}
    assert "read_mcp_resource" not in names(first)
    assert "MCP server:" not in first.system
    assert use(session, "mcp__local__cwd") == str(world.workspace)
    assert "features.md" in use(session, "list_mcp_resources", server="all")
    use(session, "mcp__all__get-tiny-image")
    result = [block for block in model.requests[-1].blocks if block["type"] == "tool_result"][-1]
    assert "image" in {block["type"] for block in result["content"]}
    assert model.requests[-1].body["tools"] == first.body["tools"]

    ptc = web.session(agentPreset="ptc")
    ptc.command("/permission danger-full-access")
    system = ptc.say().system
    code = """const found = await tools.loadout_find({query: "sum of two numbers"});
        const sum = await tools.loadout_use({name: found.split(" ")[1], arguments: {a: 2, b: 3}});
        return [sum.content[0].text, (await tools.loadout_use({name: "garden"})).content]"""
    answer = call(ptc, "run_code", code=code, description="Add")
    assert "is 5" in answer
    assert "Cut above a bud." in answer
    assert "mcp__all__" not in system
    assert model.requests[-1].system == system


def test_the_estimate_is_within_five_percent_of_a_request_and_on_demand_takes_under_four_kilobytes(world, model, web):
    world.install(*(f"suite-{number}" for number in range(60)), source=generate_market(world.root / "large", 60))
    world.add_server("all", EVERYTHING)
    world.add_server("time", TIME)
    world.post("lsp-servers/add", name="py", config=PYTHON)
    web.session().say()

    def measured():
        return web.session().say().size, 4 * world.json("explain")["tokens"]

    sizes = [measured()]
    world.cli("disable", "suites", "--all")
    sizes.append(measured())
    world.cli("undo")
    put_on_demand(world)
    sizes.append(measured())
    for kind in ("skills", "personas", "mcp", "lsp"):
        world.cli("disable", kind, "--all")
    bare, nothing = measured()
    assert [pytest.approx(size - bare, rel=0.05) for size, _ in sizes] == [estimate for _, estimate in sizes]
    assert nothing == 0
    assert sizes[0][0] - bare > 60_000
    assert sizes[2][0] - bare < 4_000
