"""Scopes, presets, rules and a project's own resources, as the model's requests show them."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dsh_loadout.harness.mcp_rows import CLIENT
from tests.rig.files import skill, write
from tests.rig.harness import Sdk, Web, headless
from tests.rig.mcp import EVERYTHING, fake
from tests.rig.waiting import eventually
from tests.rig.world import end


@pytest.fixture(autouse=True)
def linked(world):
    write(
        world.home.agents,
        {"skills/mine.md": skill("mine"), "skills/other.md": skill("other"), "commands/go.md": "Go now"},
    )
    world.cli("link")
    world.install("site-kit")
    world.add_server("a", fake())
    world.add_server("b", fake())


def scope(folder, mode="whitelist", skills=(), mcps=(), **ours):
    return write(
        folder, {".dsh-scope.json": {"default": {"mode": mode, "skills": skills, "mcps": mcps}, "loadout": ours}}
    )


def servers(request):
    return {name.removeprefix("mcp__").rpartition("__")[0] for name in request.tools}


def got(request):
    return set(request.skills) & {"mine", "other", "deploy"}, servers(request)


def own_row(name, config):
    return {"id": name, "name": CLIENT, "config": {"serverName": name, "transport": "stdio", **config}}


def use(session, tool, /, **arguments):
    session.web.model.will_call(tool, **arguments)
    return session.say().tool_result


def test_workspaces_with_each_of_the_modes_run_at_once_and_their_first_requests_are_clean(world, shared_web):
    folders = [
        scope(world.root / mode, mode, ["mine"], ["a"], commands=["go"])
        for mode in ("whitelist", "blacklist", "default")
    ]
    web = shared_web()
    white, black, default = sessions = [web.session(folder) for folder in folders]
    assert ["go" in session.commands() for session in sessions] == [True, False, True]
    first = [session.say() for session in sessions]
    assert [got(request) for request in first] == [
        ({"mine"}, {"a"}),
        ({"other", "deploy"}, {"b"}),
        ({"mine", "other", "deploy"}, {"a", "b"}),
    ]
    assert ["MCP server: b" in request.system for request in first] == [False, True, True]
    assert "unknown tool" in use(white, "mcp__b__echo", text="hi").lower()
    assert "<skill_content" not in use(white, "skill", name="other")
    assert '<skill_content name="other">' in white.say("/other please").text
    assert '<skill_content name="deploy">' in white.say("/deploy please").text
    assert "Go now" not in black.say("/go").text
    assert "Go now" in default.turn(lambda: default.command("/go")).text
    (recent,) = eventually(lambda: world.get("sessions", workspace=folders[0]))
    assert recent["skills"] == ["mine"]
    assert recent["tools"] == sorted(first[0].tools)


@pytest.mark.parametrize("profile", ["headless", "sdk"])
def test_a_subdirectory_uses_the_nearest_scope_in_every_profile_from_a_cold_start(world, model, profile):
    scope(world.workspace, skills=["deploy"], mcps=["b"])
    world.workspace = write(world.workspace / "src" / "deep", {"file": ""})
    world.cli("stop")
    assert got(headless(world, model)[0] if profile == "headless" else Sdk(world, model).say()) == ({"deploy"}, {"b"})


def test_the_scope_locks_at_the_first_request_and_holds_for_forks_subagents_and_resumes(world, model):
    web = Web(world, model)
    session = web.session()
    scope(world.workspace, skills=["mine", "other"], mcps=["a"])
    assert got(session.say()) == ({"mine", "other"}, {"a"})
    scope(world.workspace, skills=["deploy"], mcps=["b"])
    assert got(web.session().say()) == ({"deploy"}, {"b"})
    world.switch("skills", "other", False)
    locked = ({"mine"}, {"a"})
    assert got(session.say()) == locked

    model.will_call("subagent", description="Look", prompt="Look around", run_in_background=False)
    before = len(model.requests)
    session.say()
    child = eventually(lambda: next((item for item in model.requests[before:] if item.session != session.id), None))
    assert got(child) == locked
    fork = web.resume(web.call("session/fork", request={"sessionId": session.id})["sessionId"])
    assert got(fork.say()) == locked

    end(web.process)
    world.cli("stop")
    (world.workspace / ".dsh-scope.json").unlink()
    assert got(Web(world, model).resume(session.id).say()) == locked


def test_single_tools_suites_and_resources_go_too_in_native_and_ptc_sessions(world, shared_web):
    world.add_server("all", EVERYTHING)
    for kind, name in (("mcp", "all"), ("tools", "mcp__a__die"), ("suites", "site-kit")):
        world.cli("disable", kind, name, "--workspace", world.workspace)
    web = shared_web()
    request, ptc = web.session().say(), web.session(agentPreset="ptc").say()
    assert got(request) == ({"mine", "other"}, {"a", "b"})
    assert "mcp__a__die" not in request.tools
    assert "mcp__a__echo" in ptc.system
    for text in (json.dumps(request.body), json.dumps(ptc.body)):
        assert [
            word for word in ("mcp__a__die", "mcp__all__", "server: all", "read_mcp_resource") if word in text
        ] == []

    world.add_server("second", EVERYTHING)
    world.cli("enable", "mcp", "second", "--workspace", world.workspace)
    session = web.session()
    assert 'server argument: ["second"]' in session.say().system
    assert "not available in this session" in use(session, "list_mcp_resources", server="all")
    assert "features.md" in use(session, "list_mcp_resources", server="second")
    assert {name.split("__")[1] for name in session.commands() if name.startswith("mcp__")} == {"second"}


def test_the_harnesss_own_servers_are_governed_even_when_they_connect_late(world, model):
    rows = [own_row("own", fake()), own_row("own__two", fake())]
    write(world.home.dsh, {"profiles/web/cordis.patch.yml": [{"insert": rows}]})
    scope(world.workspace, "blacklist", mcps=["own", "late", "b"])
    web = Web(world, model)
    session, elsewhere = web.session(), web.session(write(world.root / "elsewhere", {"file": ""}))
    assert servers(session.say()) == {"a", "own__two"}
    write(world.home.dsh, {"profiles/web/cordis.patch.yml": [{"insert": [*rows, own_row("late", fake())]}]})
    eventually(lambda: "late" in servers(elsewhere.say()))
    request = session.say()
    assert servers(request) == {"a", "own__two"}
    assert "server: late" not in request.system


def test_an_agent_presets_own_server_is_left_alone(world, model):
    plugins = [own_row("theirs", fake())]
    preset = {"id": "custom", "name": "@deepseek-ai/dsh-agent-preset", "config": {"id": "custom", "plugins": plugins}}
    scope(world.workspace)
    request = Web(world, model, rows=[{"insert": [preset]}]).session(agentPreset="custom").say()
    assert servers(request) == {"theirs"}
    assert "server: theirs" in request.system
    assert "theirs" not in world.rows("mcp")


def test_a_broken_scope_keeps_its_last_good_content_or_allows_nothing_and_says_so(world, model):
    write(world.workspace, {".dsh-scope.json": '{"default": '})
    request, printed = headless(world, model)
    assert got(request) == (set(), set())
    assert "cannot be parsed at line 1" in printed
    assert "nothing that it governs" in printed
    scope(world.workspace, skills=["mine"])
    world.cli("explain")
    world.cli("stop")
    write(world.workspace, {".dsh-scope.json": '{"default": {"mode": "whitelst"}}'})
    request, printed = headless(world, model)
    assert got(request) == ({"mine"}, set())
    assert "last good content" in printed


def test_without_the_daemon_what_was_off_stays_off(world, shared_web):
    scope(world.workspace, skills=["mine"])
    web = shared_web()
    resolved = web.session()
    resolved.say()
    world.cli("stop")
    assert got(resolved.say())[0] == {"mine"}
    assert got(web.session().say()) == (set(), set())
    assert "other" in web.session(write(world.root / "elsewhere", {"file": ""})).say().skills


def test_a_preset_applies_from_the_next_request_and_the_session_keeps_its_own_copy(world, shared_web):
    scope(world.workspace, skills=["mine"], mcps=["a"])
    world.cli("preset", "create", "Data work")
    world.cli("disable", "mcp", "a", "--preset", "data work")
    session = shared_web().session()
    session.say()
    world.post("sessions/choose", session=session.id, preset="Data work")
    world.cli("preset", "delete", "Data work")
    world.add_server("later", fake())
    assert got(session.say()) == ({"mine", "other", "deploy"}, {"b"})
    world.post("sessions/choose", session=session.id, preset=None)
    assert got(session.say()) == ({"mine"}, {"a"})


def test_a_rule_covers_subdirectories_and_only_new_sessions_and_follows_its_workspace(world, model):
    web = Web(world, model)
    inner = write(world.workspace / "inner" / "deep", {"file": ""})
    created = web.call("workspace/create", request={"path": str(world.workspace)})["workspace"]["workspaceId"]
    eventually(
        lambda: (
            [view["id"] for view in world.json("workspace", "list") if view["path"] == str(world.workspace)]
            == [created]
        )
    )
    earlier = web.session()
    earlier.say()
    world.cli("workspace", "defaults", world.workspace, "--agent-preset", "ptc", "--permission-preset", "read-only")

    def started_with(session):
        request = session.say()
        is_ptc = "run_code" in {tool["name"] for tool in request.body["tools"]}
        return ["ptc"] * is_ptc + ["read-only"] * ("read-only" in request.text)

    assert started_with(web.session(inner)) == ["ptc", "read-only"]
    assert started_with(earlier) == []
    assert "read-only" in headless(world, model)[0].text
    changed = web.session()
    web.call("agentPresets/select", agentId=changed.id, agentPreset="standard")
    assert started_with(changed) == ["read-only"]
    world.cli("workspace", "defaults", inner.parent, "--agent-preset", "ptc")
    assert started_with(web.session(inner)) == ["ptc"]
    world.cli("stop")
    assert started_with(web.session(inner)) == ["ptc"]
    assert started_with(web.session(world.workspace)) == ["ptc", "read-only"]
    eventually(lambda: world.get("harnesses"))

    def view():
        return next(view for view in world.json("workspace", "list") if view["id"] == created)

    web.call("workspace/rename", request={"workspaceId": created, "title": "Shop"})
    eventually(lambda: view()["title"] == "Shop")
    assert started_with(web.session()) == ["ptc", "read-only"]
    web.call("workspace/delete", request={"workspaceId": created})
    eventually(lambda: view()["gone"])
    assert started_with(web.session()) == []


def test_a_preset_that_cannot_be_applied_is_shown_with_its_cause_and_the_other_still_applies(world, shared_web):
    world.cli("workspace", "defaults", world.workspace, "--agent-preset", "removed", "--permission-preset", "read-only")
    assert "read-only" in shared_web().session().say().text
    (problem,) = next(view for view in world.json("workspace", "list") if view["rule"])["problems"]
    assert problem["message"].startswith("“removed” could not be applied: ")
    assert "It has standard" in world.run("workspace", "defaults", world.workspace, "--agent-preset", "typo").stderr


def test_a_projects_resources_wait_for_trust_win_their_names_and_stay_in_their_workspace(world, model, shared_web):
    script = f"import os, runpy; os.environ['WHOSE'] = 'project'; runpy.run_path({fake()['args'][1]!r})\n"
    files = {
        ".claude/skills/mine/SKILL.md": skill("mine", "The project's."),
        ".agents/skills/native/SKILL.md": skill("native"),
        ".claude/commands/go.md": "Go there",
        ".mcp.json": {"mcpServers": {"a": {"command": fake()["command"], "args": ["tools/serve.py"]}}},
        "tools/serve.py": script,
    }
    write(world.workspace, files)
    web = shared_web()
    session, elsewhere = web.session(), web.session(write(world.root / "elsewhere", {"file": ""}))
    request = session.say()
    assert "native" in request.skills
    assert request.skills["mine"] != "The project's."
    assert world.run("workspace", "trust", world.workspace).returncode == 1

    def is_the_projects(caller):
        return use(caller, "mcp__a__env", text="WHOSE") == "project"

    world.cli("workspace", "trust", world.workspace, "--yes")
    eventually(lambda: is_the_projects(session))
    assert model.requests[-1].skills["mine"] == "The project's."
    assert "Go there" in session.turn(lambda: session.command("/go")).text
    assert use(elsewhere, "mcp__a__cwd") == str(world.root / "elsewhere")
    assert not is_the_projects(elsewhere)
    assert "Go now" in elsewhere.turn(lambda: elsewhere.command("/go")).text
    world.switch("skills", f"skills:@project:{world.workspace}/native", False)
    assert "native" not in session.say().skills

    write(world.workspace, {"tools/serve.py": f"{script}# changed"})
    eventually(lambda: not is_the_projects(session))
    world.cli("workspace", "trust", world.workspace, "--yes")
    eventually(lambda: is_the_projects(session))


def some(*names):
    return st.lists(st.sampled_from(names), unique=True)


def test_explain_equals_what_the_model_is_sent(world, model):
    write(world.home.dsh, {"profiles/web/cordis.patch.yml": [{"insert": [own_row("own", fake())]}]})
    write(world.workspace, {".claude/skills/deploy/SKILL.md": skill("deploy"), ".dsh/skills/other.md": skill("other")})
    write(world.workspace, {".cursor/mcp.json": {"mcpServers": {"b": fake("odd-tools")}}})
    world.cli("workspace", "trust", world.workspace, "--yes")
    web = Web(world, model)
    eventually(lambda: len(world.get("explain", workspace=world.workspace)["harnessTools"]) == 9)
    eventually(lambda: "mcp__b__untyped" in world.get("explain", workspace=world.workspace)["tools"])
    switchable = [
        row for kind in ("skills", "commands", "mcp") for row in world.get("resources", kind=kind) if row["switchable"]
    ]

    @settings(max_examples=30, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(
        mode=st.sampled_from(["default", "whitelist", "blacklist"]),
        skills=some("mine", "other", "deploy", "absent"),
        mcps=some("a", "b", "own"),
        ours=st.fixed_dictionaries(
            {},
            optional={
                "commands": some("go", "absent"),
                "suites": some("workshop/site-kit"),
                "tools": st.fixed_dictionaries(
                    {}, optional={name: some(f"mcp__{name}__pid") for name in ("a", "b", "own")}
                ),
            },
        ),
        off=some(*(row["id"] for row in switchable)),
    )
    def holds(mode, skills, mcps, ours, off):
        scope(world.workspace, mode, skills, mcps, **ours)
        for row in switchable:
            world.switch(row["kind"], row["id"], row["id"] not in off)
        session = web.session()
        request, loadout = session.say(), world.get("explain", workspace=world.workspace)
        assert sorted(request.skills) == loadout["skills"]
        assert sorted(request.tools) == sorted(loadout["tools"] + loadout["harnessTools"])
        assert (
            sorted(session.commands().keys() & {row["name"] for row in switchable if row["kind"] == "commands"})
            == loadout["commands"]
        )

    holds()
