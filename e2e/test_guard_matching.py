"""Guards and scopes match what their authors meant, in real sessions."""

import json

import pytest

from tests.rig.files import skill, write
from tests.rig.mcp import fake

STOPPED = "Stopped by the guard"
BLOCK = f"echo {STOPPED} >&2; exit 2"


def use(session, tool, /, **arguments):
    session.web.model.will_call(tool, **arguments)
    return session.say().tool_result


def guard(matcher="", rule="", command=BLOCK):
    return {"matcher": matcher, "hooks": [{"command": command, "if": rule}]}


def before_calls(*groups):
    return {"hooks": {"PreToolUse": groups}}


@pytest.fixture
def start(world, shared_web):
    def started(files=None, suite=None):
        write(world.home.agents, files or {})
        world.cli("link")
        if suite:
            world.post("sources/add", location=str(write(world.root / "kit", suite)))
            world.install("my-kit")
            world.settled("db")
        return shared_web().session()

    return started


def test_both_of_a_key_pasted_twice_guard_and_a_comma_separates_names(world, start):
    first, second = (json.dumps([guard(matcher)]) for matcher in ("Edit, Write", "Glob"))
    session = start({"hooks.json": f'{{"hooks": {{"PreToolUse": {first}, "PreToolUse": {second}}}}}'})
    assert STOPPED in use(session, "write", file_path="a.txt", content="a")
    assert not (world.workspace / "a.txt").exists()
    assert STOPPED in use(session, "glob", pattern="*")


def test_a_rule_about_paths_holds_through_links_searches_and_a_change_of_folder(world, start):
    home = world.root / "home"
    key = write(home, {".ssh/key": "A secret"}) / ".ssh/key"
    write(world.workspace, {"src/deep/notes.md": "Notes"})
    (world.workspace / "keys").symlink_to(key.parent)
    (world.workspace / "shortcut").symlink_to("src/deep")
    session = start({"hooks.json": before_calls(guard(rule="Read(~/.ssh/**)"), guard(rule="Write(src/**/*.ts)"))})
    assert STOPPED in use(session, "read", file_path=str(key))
    assert STOPPED in use(session, "read", file_path="keys/key")
    assert STOPPED in use(session, "grep", pattern="secret", path=str(home))
    assert "Notes" in use(session, "grep", pattern="Notes", path="src")
    assert STOPPED in use(session, "write", file_path="src/a.ts", content="a")
    assert STOPPED in use(session, "write", file_path="shortcut/../a.ts", content="a")
    use(session, "write", file_path="a.ts", content="a")
    use(session, "working_directory", cd="src/deep")
    assert "Notes" in use(session, "read", file_path="notes.md")
    assert STOPPED in use(session, "write", file_path="a.ts", content="a")
    assert list(world.workspace.rglob("*.ts")) == [world.workspace / "a.ts"]


def test_rules_about_commands_domains_and_skills_stop_only_what_they_name(start):
    rules = ["Bash(touch:*)", "WebFetch(domain:localhost)", "Skill(deploy)"]
    skills = {f"skills/{name}.md": skill(name) for name in ("deploy", "review")}
    session = start(skills | {"hooks.json": before_calls(*(guard(rule=rule) for rule in rules))})
    assert STOPPED in use(session, "bash", description="Touch", command="A='1 2' timeout 5 touch a")
    assert "a; touch b" in use(session, "bash", description="Say", command="echo 'a; touch b'")
    assert STOPPED in use(session, "skill", name="deploy")
    assert "The steps." in use(session, "skill", name="review")
    assert STOPPED in use(session, "web_fetch", url=session.web.model.url.replace("127.0.0.1", "LOCALHOST"))


def test_a_suites_guards_and_personas_know_its_server_by_claude_codes_name(world, model, start):
    seen = world.root / "seen"
    tools = "tools: mcp__plugin_My_Kit_db\ndisallowedTools: mcp__plugin_My_Kit_db__die\n"
    suite = {
        ".claude-plugin/plugin.json": {
            "name": "My.Kit",
            **before_calls(guard("mcp__plugin_My_Kit_db__pid"), guard("Agent", "Agent(My.Kit:poet)")),
        },
        "hooks/hooks.json": before_calls(guard("mcp__plugin_My_Kit_db__.*", command=f"cat > '{seen}'")),
        ".mcp.json": {"db": fake()},
        "agents/clerk.md": skill("clerk", more=tools),
        "agents/poet.md": skill("poet"),
    }
    session = start(suite=suite)
    assert STOPPED in use(session, "mcp__my-kit__db__pid")
    assert STOPPED not in use(session, "mcp__my-kit__db__cwd")
    assert json.loads(seen.read_text())["tool_name"] == "mcp__plugin_My_Kit_db__cwd"
    assert STOPPED in use(session, "persona", persona="poet", prompt="Rhyme")
    offered = set(session.say().tools)
    use(session, "persona", persona="clerk", prompt="File it")
    assert offered - set(model.requests[-2].tools) == {"mcp__my-kit__db__die"}


def test_a_guard_matches_a_tool_whose_name_the_harness_shortened(world, start):
    seen, key = world.root / "seen", "a.server.whose.name.is.too.long.for.the.harness"
    name = f"mcp__{key.replace('.', '_')}__{'x' * 60}"
    hooks = before_calls(guard(name, command=f"cat > '{seen}'; {BLOCK}"))
    session = start({"hooks.json": hooks, "mcp.json": {"mcpServers": {key: fake("odd-tools")}}})
    world.settled(key)
    (shortened,) = (tool for tool in session.say().tools if "xxx" in tool)
    assert STOPPED in use(session, shortened)
    assert json.loads(seen.read_text())["tool_name"] == name


def test_a_scope_written_by_hand_never_leaves_everything_on(world, start):
    web = start({"mcp.json": {"mcpServers": {"db": fake()}}}).web
    world.settled("db")
    everything = set(web.session().say().tools)
    cases = [
        ("// Nothing yet", everything),
        ({"mode": "whitelist", "mcps": []}, everything),
        ({"default": {"mode": "blacklist", "mcp": ["db"]}}, everything),
        ({"default": {"mode": "blacklist"}, "loadout": {"tools": {"db": ["die"]}}}, {"mcp__db__die"}),
    ]
    assert "mcp__db__pid" in everything
    for written, off in cases:
        write(world.workspace, {".dsh-scope.json": written})
        assert everything - set(web.session().say().tools) == off, written
