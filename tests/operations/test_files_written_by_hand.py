"""Changes to hook, server and scope files that repeat a key or spell a name in their own way."""

import json

import pytest

from dsh_loadout.formats.jsonc import parse
from dsh_loadout.formats.selection import Selection
from dsh_loadout.state.scopes import Scopes
from dsh_loadout.state.session_store import SessionStore
from tests.rig.files import skill, write
from tests.rig.mcp import fake

PASTED_TWICE = """{
  "hooks": {
    // Guards
    "PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "one"}]}], // first
    "Notification": [{"hooks": [{"command": "bell"}]}],
    "PreToolUse": [{"matcher": "Edit", "hooks": [{"command": "two"}]}]
  },
  "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "one"}]}]}
}
"""


@pytest.fixture
def hooks_file(world):
    file = write(world.home.agents, {"hooks.json": PASTED_TWICE}) / "hooks.json"
    world.start()
    return file


def guards(file):
    groups = parse(file.read_text(), file)["hooks"]["PreToolUse"]
    return {handler["command"] for group in groups for handler in group["hooks"]}


def test_editing_a_hook_under_a_repeated_key_loses_nothing_and_can_be_undone(world, hooks_file):
    key = world.rows("hooks")["PreToolUse"]["id"]
    world.post("hooks/save", id=key, event="PreToolUse", matcher="Bash", command="new")
    assert guards(hooks_file) == {"new", "two"}
    assert [kept for kept in ("// Guards", "// first", "bell") if kept not in hooks_file.read_text()] == []
    world.cli("undo")
    assert hooks_file.read_text() == PASTED_TWICE


def test_removing_a_hook_that_was_pasted_twice_removes_both_and_no_other(world, hooks_file):
    world.post("documents/delete", id=world.rows("hooks")["PreToolUse"]["id"])
    assert guards(hooks_file) == {"two"}


def test_adding_a_server_keeps_those_of_both_sections(world):
    one, two = (json.dumps({name: fake()}) for name in ("one", "two"))
    file = write(world.home.agents, {"mcp.json": f'{{"mcpServers": {one}, "mcpServers": {two}}}'}) / "mcp.json"
    world.add_server("three", fake())
    assert list(json.loads(file.read_text())["mcpServers"]) == ["one", "two", "three"]


@pytest.fixture
def scope(world):
    suite = {
        ".claude-plugin/plugin.json": {"name": "kit"},
        ".mcp.json": {"db": fake()},
        "commands/ship.md": "Ship",
        "skills/deploy/SKILL.md": skill("deploy"),
    }
    world.start()
    world.post("sources/add", location=str(write(world.root / "kit", suite)))
    world.install("kit")
    world.settled("db")
    return world.workspace / ".dsh-scope.json"


def sent(world):
    loadout = world.json("explain")
    return {*loadout["skills"], *loadout["commands"], *loadout["tools"]}


def test_a_blacklist_switches_off_what_it_names_in_any_spelling(world, scope):
    everything = sent(world)
    tools = {name for name in everything if name.startswith("mcp__")}
    cases = [
        *(({"mcps": [name]}, tools) for name in ("db", "kit", "plugin:kit:db", "kit:db", "mcp__kit__db", "Kit__DB")),
        ({"mcps": ["mcp__kit__db__die"]}, {"mcp__kit__db__die"}),
        *(({"tools": {key: ["die"]}}, {"mcp__kit__db__die"}) for key in ("kit__db", "kit", "db")),
        ({"tools": {"db": ["mcp__plugin_kit_db__die"]}}, {"mcp__kit__db__die"}),
        ({"skills": ["kit:deploy"], "commands": ["/ship"]}, {"deploy", "ship"}),
        ({"suites": ["kit"]}, everything),
        ({"mcps": ["other"], "skills": ["other:deploy"]}, set()),
    ]
    for lists, off in cases:
        scope.write_text(json.dumps({"mode": "blacklist", **lists}))
        assert everything - sent(world) == off, lists


def test_a_whitelist_turns_nothing_on_by_a_guess(world, scope):
    scope.write_text('{"mode": "whitelist", "mcps": ["db"], "commands": ["/ship"]}')
    assert sent(world) == set()


def test_what_a_scope_switched_off_in_its_own_words_can_be_switched_on(world, scope):
    everything = sent(world)
    scope.write_text('{\n"mode": "blacklist", // Ours\n"skill": ["kit:deploy"],\n"tools": {"db": ["die", "pid"]}\n}')
    world.cli("enable", "tools", "mcp__kit__db__die", "--workspace", world.workspace)
    world.cli("enable", "skills", "deploy", "--workspace", world.workspace)
    assert everything - sent(world) == {"mcp__kit__db__pid"}
    assert "// Ours" in scope.read_text()


def test_a_scope_with_a_section_twice_is_still_understood_after_a_change(world, scope):
    section = '"default": {"mode": "blacklist", "skills": ["deploy"]}'
    scope.write_text(f"{{{section}, {section}}}")
    world.cli("enable", "skills", "deploy", "--workspace", world.workspace)
    assert "deploy" in sent(world)


def test_a_scope_that_is_only_a_comment_is_never_overwritten(world, scope):
    scope.write_text("// Later")
    assert world.run("enable", "skills", "deploy", "--workspace", world.workspace).returncode == 1
    assert scope.read_text() == "// Later"


def test_what_the_first_release_misread_does_not_count_as_good_content(world):
    path = write(world.workspace, {".dsh-scope.json": "// Later"}) / ".dsh-scope.json"
    world.home.sessions_file.parent.mkdir(parents=True)
    store = SessionStore(world.home)
    store.keep_as_good(str(path), Selection(names={"skills": [], "mcp": []}))
    found = Scopes(store).nearest(str(world.workspace), str(world.workspace))
    store.close()
    assert found.problem.code == "scope-shut"
