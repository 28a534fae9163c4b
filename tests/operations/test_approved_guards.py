"""An approved guard stays in force whatever becomes of its files, and data is no part of an approval."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from dsh_loadout.formats.names import digest
from tests.rig.files import write

SETTINGS = ".claude/settings.json"
RELEASED = Path(__file__).parent.parent / "fixtures" / "released" / "approvals.json"
RELEASED_ROOT = "/tmp/released-0.1.0"


def guard(command="sh guard.sh", matcher="Bash", event="PreToolUse", **more):
    return {"hooks": {event: [{"matcher": matcher, "hooks": [{"command": command, **more}]}]}}


def trust(world, trusted=True):
    world.post("workspaces/trust", workspace=str(world.workspace), trusted=trusted)


def in_force(world, folder=None):
    """Returns the command and the problems of each hook that a session gets."""
    included = {item["id"] for item in world.get("explain", workspace=str(folder or world.workspace))["included"]}
    rows = (row for row in world.get("resources", kind="hooks") if row["id"] in included)
    return [(row["description"], *(problem["code"] for problem in row["problems"])) for row in rows]


def stored(world):
    return json.loads(world.home.state_file.read_text())


@pytest.fixture
def trusted(world):
    write(world.workspace, {SETTINGS: guard(), "guard.sh": "exit 2"})
    trust(world)
    return world


@pytest.fixture
def kit(world):
    command = "sh ${CLAUDE_PLUGIN_ROOT}/guard.sh ${CLAUDE_PLUGIN_ROOT}/guard.log"
    files = {".claude-plugin/plugin.json": {"name": "kit"}, "hooks/hooks.json": guard(command)}
    folder = write(world.root / "kit", files | {"guard.sh": "exit 2", "guard.log": ""})
    world.install("kit", source=folder)
    return folder


def codes(world):
    return [row[1:] for row in in_force(world)]


@pytest.mark.parametrize(
    "edited",
    [
        guard("true"),
        guard(matcher="Nothing"),
        guard(event="PostToolUse"),
        guard(timeout=0.001),
        guard(disabled=True),
        guard(timeout="never"),
        guard(**{"async": True}),
        guard(**{"if": "Bash(nothing)"}),
        {},
    ],
)
def test_a_guard_whose_declaration_is_edited_stays_as_approved(trusted, edited):
    write(trusted.workspace, {SETTINGS: edited})
    assert in_force(trusted) == [("sh guard.sh", "guard-held")]
    detail = trusted.get("hook", id="PreToolUse")
    assert (detail["matcher"], detail["timeout"], detail["isAsync"]) == ("Bash", None, False)


def test_a_file_cannot_switch_off_all_hooks_until_that_is_reviewed(world):
    write(world.workspace, {".agents/hooks.json": guard("true")})
    trust(world)
    write(world.workspace, {".agents/hooks.json": guard("true") | {"disableAllHooks": True}})
    assert in_force(world) == [("true", "guard-held")]
    trust(world)
    assert in_force(world) == []


def test_a_twin_that_is_read_earlier_does_not_take_a_guards_place(world):
    write(world.workspace, {".agents/hooks.json": guard("true")})
    trust(world)
    write(world.workspace, {SETTINGS: guard("true", **{"async": True})})
    included = world.json("explain")["included"]
    assert [world.get("hook", id=item["id"])["isAsync"] for item in included] == [False]


def test_a_guard_whose_files_were_deleted_while_no_daemon_ran_asks(trusted):
    trusted.cli("stop")
    shutil.rmtree(trusted.workspace / ".claude")
    (trusted.workspace / "guard.sh").unlink()
    assert in_force(trusted) == [("sh guard.sh", "guard-asks")]


def test_a_guard_asks_while_its_script_differs_and_no_longer(trusted):
    write(trusted.workspace, {"guard.sh": "exit 0"})
    assert codes(trusted) == [("guard-asks",)]
    write(trusted.workspace, {"guard.sh": "exit 2"})
    assert codes(trusted) == [()]


@pytest.mark.parametrize("planted", ["sub/.git/HEAD", "sub/.git", "sub/.dsh-scope.json"])
def test_a_planted_file_takes_no_folder_away_from_the_guards(trusted, planted):
    shutil.rmtree(trusted.workspace / ".git")
    write(trusted.workspace, {planted: "{}"})
    assert in_force(trusted, trusted.workspace / "sub") == [("sh guard.sh",)]


def test_the_user_can_still_switch_a_changed_guard_off(trusted):
    write(trusted.workspace, {SETTINGS: {}})
    trusted.cli("disable", "hooks", "PreToolUse", "--workspace", trusted.workspace)
    assert in_force(trusted) == []


def test_explain_doctor_and_the_list_of_workspaces_tell_of_a_changed_guard(trusted):
    write(trusted.workspace, {SETTINGS: {}})
    assert "guard-held" in [problem["code"] for problem in trusted.json("explain")["problems"]]
    assert "dsh-loadout workspace trust" in trusted.run("doctor").stdout
    assert "1 to review" in trusted.cli("workspace", "list")


def test_the_review_shows_the_change_and_trusting_accepts_it_until_that_is_undone(trusted):
    write(trusted.workspace, {SETTINGS: guard(matcher="Write"), "guard.sh": "exit 0"})
    (change,) = trusted.get("workspaces/review", workspace=str(trusted.workspace))["guards"]
    assert [json.loads(change[side])["matcher"] for side in ("approved", "declared")] == ["Bash", "Write"]
    assert change["scripts"] == ["guard.sh"]
    assert "changed files: guard.sh" in trusted.cli("workspace", "trust", trusted.workspace, "--yes")
    assert codes(trusted) == [()]
    assert len(stored(trusted)["approvals"]) == 1
    trusted.cli("undo")
    assert codes(trusted) == [("guard-asks",)]


def test_a_review_does_not_accept_a_switch_that_was_added_after_it(world):
    write(world.workspace, {".agents/hooks.json": guard("true")})
    fingerprint = world.get("workspaces/review", workspace=str(world.workspace))["fingerprint"]
    write(world.workspace, {".agents/hooks.json": guard("true") | {"disableAllHooks": True}})
    body = {"workspace": str(world.workspace), "trusted": True, "fingerprint": fingerprint}
    assert world.request("POST", "workspaces/trust", json=body).json()["code"] == "file-changed"


@pytest.mark.parametrize("command", [("workspace", "trust", ".", "--revoke"), ("workspace", "remove", "."), ("undo",)])
def test_nothing_is_left_of_a_trust_that_has_ended(trusted, command):
    write(trusted.workspace, {SETTINGS: guard("true")})
    trusted.cli(*command)
    assert in_force(trusted) == []
    assert "PreToolUse" not in trusted.home.state_file.read_text()
    assert list(trusted.home.last_good.iterdir()) == []


def test_distrust_puts_what_was_let_out_back_in_the_sandbox(trusted):
    state = stored(trusted)
    state["folders"][str(trusted.workspace)]["letOut"] = dict.fromkeys(state["approvals"], "0")
    trusted.home.state_file.write_text(json.dumps(state))
    trust(trusted, False)
    assert stored(trusted)["folders"] == {str(trusted.workspace): {}}


def test_a_guards_secret_is_not_copied_so_it_asks_once_its_file_is_gone(world):
    write(world.workspace, {SETTINGS: guard("check --token Zq9secret")})
    trust(world)
    write(world.workspace, {SETTINGS: {}})
    assert codes(world) == [("guard-asks",)]
    ours = (path for path in world.home.root.rglob("*") if path.is_file())
    assert [path.name for path in ours if b"Zq9secret" in path.read_bytes()] == []


def test_a_live_suites_guard_may_write_its_log(world, kit):
    write(kit, {"guard.log": "A line"})
    assert codes(world) == [()]


def test_a_live_suites_guard_stays_until_an_update_accepts_its_removal(world, kit):
    world.cli("stop")
    shutil.rmtree(kit / "hooks")
    assert codes(world) == [("guard-held",)]
    assert [each["code"] for each in world.get("suite/update", id="kit/kit")["review"]["findings"]] == ["guard-ends"]
    world.cli("update", "--yes")
    assert codes(world) == []
    world.cli("undo")
    assert codes(world) == [("guard-held",)]


def test_the_guard_of_a_live_suite_that_is_gone_asks_until_it_is_uninstalled(world, kit):
    shutil.rmtree(kit)
    assert codes(world) == [("guard-asks",)]
    world.cli("uninstall", "kit/kit", "--yes")
    assert codes(world) == []
    assert "reviewed" not in stored(world)


# What the folders held when release 0.1.0 wrote the fixture.
RELEASED_DATABASE = {"command": "no-such-program", "args": ["--db-path", "./app.db"]}
RELEASED_COMMANDS = {
    "project": "sh guard.sh >> guard.log",
    "kit": "sh ${CLAUDE_PLUGIN_ROOT}/guard.sh ${CLAUDE_PLUGIN_ROOT}/guard.log",
}
RELEASED_CONTENTS = {"guard.sh": "exit 0\n", "guard.log": "one\n", "app.db": "rows\n"}


def released_hashes(root):
    """Returns the fixture's three hashes for folders under `root`, since a hash covers its files' paths."""

    def hashed(folder, declaration, *names):
        contents = {name: hashlib.sha256(RELEASED_CONTENTS[name].encode()).hexdigest() for name in names}
        return digest([declaration, {str(Path(root, folder, name)): each for name, each in contents.items()}])

    hooks = {
        name: {"event": "PreToolUse", "matcher": "Bash", "handler": {"command": command}}
        for name, command in RELEASED_COMMANDS.items()
    }
    guards = [hashed(name, declaration, "guard.sh", "guard.log") for name, declaration in hooks.items()]
    return [*guards, hashed("project", RELEASED_DATABASE, "app.db")]


@pytest.fixture
def released(world):
    text = RELEASED.read_text().replace(RELEASED_ROOT, str(world.root))
    for old, new in zip(released_hashes(RELEASED_ROOT), released_hashes(world.root), strict=True):
        assert old in text
        text = text.replace(old, new)
    write(world.home.root, {"state.json": text})
    project = {SETTINGS: guard(RELEASED_COMMANDS["project"]), ".mcp.json": {"mcpServers": {"db": RELEASED_DATABASE}}}
    suite = {".claude-plugin/plugin.json": {"name": "kit"}, "hooks/hooks.json": guard(RELEASED_COMMANDS["kit"])}
    write(world.workspace, RELEASED_CONTENTS | project)
    write(world.root / "kit", RELEASED_CONTENTS | suite)
    return world


def test_an_approval_that_the_first_release_made_over_data_outlasts_the_next_write(released):
    released.start()
    released.cli("stop")
    write(released.root, dict.fromkeys(["project/guard.log", "project/app.db", "kit/guard.log"], "More"))
    assert codes(released) == [(), ()]
    assert released.rows("mcp")["db"]["standing"] == "on"


def test_a_guard_that_the_first_release_approved_is_held(released):
    released.start()
    released.cli("stop")
    write(released.root, {f"project/{SETTINGS}": {}, "kit/hooks/hooks.json": {}})
    assert codes(released) == [("guard-held",), ("guard-held",)]


def test_an_approval_of_the_first_release_comes_to_cover_the_rest_of_a_guards_code(released):
    released.start()
    assert codes(released) == [(), ()]
    (released.workspace / "guard.sh").chmod(0o755)
    assert sorted(codes(released)) == [(), ("guard-asks",)]


def test_a_new_file_beside_a_guards_script_makes_it_ask_until_it_is_reviewed(world):
    write(world.workspace, {SETTINGS: guard("python3 .claude/hooks/a.py"), ".claude/hooks/a.py": ""})
    trust(world)
    write(world.workspace, {".claude/hooks/json.py": ""})
    assert codes(world) == [("guard-asks",)]
    trust(world)
    assert codes(world) == [()]


def test_a_guard_whose_script_changed_before_the_upgrade_asks(released):
    write(released.workspace, {"guard.sh": "exit 1\n"})
    assert sorted(codes(released)) == [(), ("guard-asks",)]
