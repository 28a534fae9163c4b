"""Scope files and presets, through the command line and HTTP."""

import json

import pytest

from tests.rig.files import skill, write
from tests.rig.mcp import fake
from tests.rig.waiting import eventually

HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}


@pytest.fixture
def file(world):
    write(world.home.agents, {"skills/mine.md": skill("mine"), "skills/other.md": skill("other"), "hooks.json": HOOKS})
    world.install("site-kit")
    return world.workspace / ".dsh-scope.json"


def here(world, verb, kind, *names):
    return world.cli(verb, kind, *names, "--workspace", world.workspace)


def skills(world, *options):
    return world.json("explain", *options)["skills"]


def reasons(world):
    return {item["name"]: item["standing"] for item in world.json("explain")["excluded"]}


def test_the_first_switch_saves_a_whitelist_so_that_new_installs_stay_off(world, file):
    assert "Nothing to change" in here(world, "enable", "skills", "mine")
    assert "applies to sessions that have not started" in here(world, "disable", "skills", "other")
    assert json.loads(file.read_text())["default"] == {"mode": "whitelist", "skills": ["deploy", "mine"], "mcps": []}
    world.install("release-kit")
    assert skills(world) == ["deploy", "mine"]
    assert reasons(world)["other"] == "left-out"
    here(world, "enable", "skills", "changelog")
    assert skills(world) == ["changelog", "deploy", "mine"]
    for _ in range(3):
        world.cli("undo")
    assert not file.exists()


def test_a_new_suite_comes_on_whole_and_going_off_and_on_keeps_the_choices_in_it(world, file):
    here(world, "disable", "skills", "other")
    world.install("release-kit")
    here(world, "enable", "suites", "release-kit")
    whole = world.json("explain")
    assert "changelog" in whole["skills"]
    assert "ship" in whole["commands"]
    here(world, "disable", "skills", "changelog")
    here(world, "disable", "suites", "release-kit")
    assert reasons(world)["ship"] == "suite-left-out"
    here(world, "enable", "suites", "release-kit")
    assert reasons(world)["changelog"] == "left-out"
    assert "ship" not in reasons(world)


def test_choosing_that_new_installs_turn_on_changes_nothing_that_is_here(world, file):
    world.add_server("one", fake())
    here(world, "disable", "skills", "other")
    here(world, "disable", "tools", "mcp__one__die")
    before = world.json("explain")
    world.cli("workspace", "new-installs", world.workspace, "on")
    assert world.json("explain") == before
    assert json.loads(file.read_text()) == {
        "default": {"mode": "blacklist", "skills": ["other"], "mcps": []},
        "loadout": {"tools": {"one": ["mcp__one__die"]}},
    }
    world.install("release-kit")
    here(world, "disable", "skills", "mine")
    assert "changelog" in skills(world)
    assert json.loads(file.read_text())["default"]["mode"] == "blacklist"


def test_an_edit_keeps_comments_other_keys_and_names_that_are_not_installed(world, file):
    lines = [
        "\ufeff{",
        '  "theirs": 1, // kept',
        '  "default": {"mode": "blacklist", "x": 2, "mcps": [], "skills": [',
        '    "other", // noisy',
        '    "elsewhere", // a teammate has it',
        "  ]},",
        "}",
        "",
    ]
    file.write_bytes("\r\n".join(lines).encode())
    here(world, "enable", "skills", "other")
    assert file.read_bytes() == "\r\n".join(line for line in lines if "noisy" not in line).encode()


def test_another_tools_file_governs_only_what_it_lists_and_may_name_a_suites_servers_by_the_suite(world, file):
    suite = {
        ".claude-plugin/plugin.json": {"name": "kit"},
        ".mcp.json": {"x": fake(), "y": fake()},
        "commands/go.md": "Go",
    }
    world.post("sources/add", location=str(write(world.root / "kit", suite)))
    world.install("kit")
    assert [world.settled(name)["service"]["tools"] for name in "xy"] == [9, 9]
    write(world.workspace, {file.name: {"default": {"mode": "whitelist", "skills": [7, "mine"], "mcps": ["kit"]}}})
    loadout = world.json("explain")
    assert loadout["skills"] == ["mine"]
    assert "go" in loadout["commands"]
    assert len(loadout["tools"]) == 18
    here(world, "disable", "mcp", "kit__x")
    assert json.loads(file.read_text())["default"]["mcps"] == ["kit__y"]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "{",
        "[]",
        '{"default": {"mode": "allow"}}',
        '{"default": {"skills": ["mine"]}}',
        '{"default": {"mode": "blacklist", "skills": "mine"}}',
    ],
)
def test_a_scope_that_cannot_be_understood_allows_nothing_and_is_never_overwritten(world, file, content):
    file.write_text(content)
    loadout = world.json("explain")
    assert loadout["skills"] == []
    assert loadout["problems"][0]["code"] == "scope-shut"
    assert world.run("enable", "skills", "mine", "--workspace", world.workspace).returncode == 1
    assert file.read_text() == content


def test_a_link_out_of_the_workspace_is_never_written_through(world, file):
    target = write(world.root, {"precious.json": {}}) / "precious.json"
    file.symlink_to(target)
    assert "leads outside" in world.run("enable", "skills", "mine", "--workspace", world.workspace).stderr
    assert target.read_text() == "{}"


def test_the_nearest_file_counts_and_none_above_the_workspaces_root(world, file):
    only = {name: {file.name: {"default": {"mode": "whitelist", "skills": [name]}}} for name in ("mine", "other")}
    write(world.root, only["other"])
    deep = write(world.workspace / "a" / "b", {"file": ""})
    assert skills(world, deep) == ["deploy", "mine", "other"]
    write(world.workspace, only["mine"])
    world.cli("workspace", "defaults", deep, "--permission-preset", "read-only")
    assert skills(world, deep) == ["mine"]
    write(deep.parent, only["other"])
    assert skills(world, deep) == ["other"]


def test_only_our_own_state_switches_a_hook_off(world, file):
    write(world.workspace, {file.name: {"default": {"mode": "whitelist"}, "loadout": {"hooks": [], "suites": []}}})
    before = file.read_bytes()
    assert "Stop" not in reasons(world)
    here(world, "disable", "hooks", "Stop")
    assert reasons(world)["Stop"] == "left-out"
    assert file.read_bytes() == before


def test_a_preset_is_saved_from_a_scope_copied_as_text_and_used_as_another_scope(world, file):
    here(world, "disable", "skills", "other")
    world.cli("preset", "create", "评审", "--workspace", world.workspace)
    text = world.cli("preset", "copy", "评审")
    assert "also called" in world.run("preset", "paste", input=text, stdin=None).stderr
    assert "line 1" in world.run("preset", "paste", "x", input="{", stdin=None).stderr
    world.cli("preset", "rename", "评审", "First")
    assert world.run("preset", "paste", input=f"\ufeff{text}", stdin=None).returncode == 0
    world.cli("preset", "duplicate", "评审", "Third")
    world.cli("disable", "skills", "mine", "--preset", "Third")
    assert [item["name"] for item in world.json("preset", "list")] == ["First", "Third", "评审"]
    assert skills(world, "--preset", "评审") == ["deploy", "mine"]
    assert skills(world, "--preset", "Third") == ["deploy"]
    elsewhere = write(world.root / "elsewhere", {"sub/file": ""})
    world.cli("preset", "use", "Third", elsewhere)
    assert skills(world, elsewhere / "sub") == ["deploy"]


def test_full_access_must_be_confirmed_and_a_rule_is_never_in_the_workspace(world):
    command = ["workspace", "defaults", world.workspace, "--permission-preset", "danger-full-access"]
    assert "--yes" in world.run(*command).stderr
    world.cli(*command, "--yes")
    assert world.json("workspace", "list")[0]["rule"]["permissionPreset"] == "danger-full-access"
    assert [path.name for path in world.workspace.iterdir()] == [".git"]
    world.cli("workspace", "defaults", world.workspace, "--clear")
    assert world.json("workspace", "list") == []


def test_a_projects_files_are_listed_and_followed_and_nothing_in_them_runs_before_trust(world):
    log = world.root / "log"
    codex = f"[mcp_servers.two]\ncommand = {json.dumps(fake()['command'])}\nargs = {json.dumps(fake()['args'])}\n"
    settings = {
        "permissions": {},
        "hooks": {"Stop": [{"hooks": [{"command": '"$CLAUDE_PROJECT_DIR"/check.sh; true'}]}]},
    }
    files = {".mcp.json": {"one": fake(env={"FAKE_LOG": str(log)})}, ".codex/config.toml": codex, "check.sh": ""}
    files |= {
        ".claude/settings.json": settings,
        ".claude/commands/go.md": "See !`git status`",
        ".github/agents/helper.md": skill("helper"),
    }
    write(
        world.workspace, files | {".lsp.json": {"py": {"command": "pylsp", "extensionToLanguage": {".py": "python"}}}}
    )
    assert reasons(world) == dict.fromkeys(["one", "two", "Stop", "go", "helper", "py"], "untrusted")
    assert world.rows("mcp")["one"]["owner"] == "project"
    assert world.call("one", "pid") == "untrusted"
    assert world.run("mcp", "probe", "one").returncode == 1
    assert not log.exists()

    reviewed = world.get("workspaces/review", workspace=world.workspace)
    write(world.workspace, {"check.sh": "changed"})
    body = {"workspace": str(world.workspace), "trusted": True, "fingerprint": reviewed["fingerprint"]}
    assert reviewed["scripts"] == ["check.sh"]
    assert world.request("POST", "workspaces/trust", json=body).json()["code"] == "file-changed"
    world.cli("workspace", "trust", world.workspace, "--yes")
    assert world.call("two", "cwd") == str(world.workspace)

    write(
        world.workspace,
        {"check.sh": "again", ".claude/commands/go.md": "See !`git push`", ".cursor/commands/new.md": "New"},
    )
    eventually(lambda: world.rows("commands").get("new", {}).get("standing") == "on")
    assert {name for name, standing in reasons(world).items() if standing == "unapproved"} == {"Stop", "go"}
    nested = write(world.workspace / "cloned", {".git/HEAD": "", ".claude/commands/theirs.md": "Theirs"})
    assert world.json("explain", nested)["commands"] == []
