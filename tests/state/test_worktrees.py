"""What a git worktree, a submodule and a nested repository get from the trusted project that they belong to."""

import json

import pytest

from tests.rig.files import commit, git, skill, write

GUARD = {"hooks": {"PreToolUse": [{"command": "sh guard.sh"}]}}
LOCAL = {"hooks": {"UserPromptSubmit": [{"command": "sh local.sh"}]}}
SERVER = {"mcpServers": {"own": {"command": "no-such-program", "args": ["server.py"]}}}


@pytest.fixture
def main(world):
    write(world.home.agents, {"skills/mine.md": skill("mine")})
    git(world.workspace, "init")
    tracked = {".claude/settings.json": GUARD, "guard.sh": "exit 2", ".mcp.json": SERVER, "server.py": ""}
    commit(write(world.workspace, tracked))
    scope = {"default": {"mode": "blacklist", "skills": ["mine"]}}
    write(world.workspace, {".claude/settings.local.json": LOCAL, "local.sh": "exit 2", ".dsh-scope.json": scope})
    world.cli("workspace", "trust", ".", "--yes")
    return world.workspace


@pytest.fixture(params=["../beside", ".worktrees/inside"])
def worktree(request, main):
    git(main, "worktree", "add", request.param)
    return (main / request.param).resolve()


def gets(world, folder):
    return sorted(item["name"] for item in world.get("explain", workspace=str(folder))["included"])


def test_a_worktree_gets_the_projects_guards_servers_and_scope(world, worktree):
    assert gets(world, worktree) == ["PreToolUse", "UserPromptSubmit", "own"]


def test_what_differs_in_a_worktree_is_not_approved(world, worktree):
    write(worktree, {"server.py": "print()", "guard.sh": "exit 0", ".agents/hooks.json": {"Stop": [{"command": "x"}]}})
    assert gets(world, worktree) == ["PreToolUse", "UserPromptSubmit"]
    (change,) = world.get("workspaces/review", workspace=str(worktree))["guards"]
    assert change["scripts"] == ["guard.sh"]


def test_trusting_a_worktree_by_itself_keeps_the_guards_that_it_lacks(world, worktree):
    world.cli("workspace", "trust", worktree, "--yes")
    assert gets(world, worktree) == ["PreToolUse", "UserPromptSubmit", "own"]


def test_a_hook_switch_holds_in_a_worktree_and_can_be_moved_from_there(world, main, worktree):
    for name in ("PreToolUse", "UserPromptSubmit"):
        world.cli("disable", "hooks", name, "--workspace", main)
    assert gets(world, worktree) == ["own"]
    world.cli("enable", "hooks", "PreToolUse", "--workspace", worktree)
    assert gets(world, worktree) == ["PreToolUse", "own"]


def test_a_worktree_loses_the_trust_with_its_project(world, main, worktree):
    assert "has the trust of" in world.run("workspace", "trust", worktree, "--revoke").stderr
    world.cli("workspace", "trust", main, "--revoke")
    assert {"PreToolUse", "UserPromptSubmit", "own"}.isdisjoint(gets(world, worktree))


def test_a_worktree_whose_link_is_deleted_keeps_the_guards(world, worktree):
    (worktree / ".git").unlink()
    assert {"PreToolUse", "UserPromptSubmit"} <= set(gets(world, worktree))


def test_a_copy_of_a_worktrees_link_gains_nothing(world, worktree):
    files = {".git": (worktree / ".git").read_text(), ".mcp.json": SERVER, "server.py": ""}
    assert gets(world, write(world.root / "planted", files)) == ["mine"]


def test_a_worktrees_defaults_are_kept_for_a_harness_without_the_daemon(world, main, worktree):
    world.cli("workspace", "defaults", main, "--permission-preset", "read-only")
    assert json.loads(world.home.rules_file.read_text())[str(worktree)]["permissionPreset"] == "read-only"


def test_a_submodule_gets_the_guards_and_the_scope_but_its_own_servers_wait(world, main):
    library = write(world.root / "library", {".mcp.json": SERVER, "server.py": ""})
    commit(library)
    git(main, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "vendor/library")
    assert gets(world, main / "vendor/library") == ["PreToolUse", "UserPromptSubmit"]
    world.cli("disable", "hooks", "PreToolUse", "--workspace", main)
    assert gets(world, main / "vendor/library") == ["UserPromptSubmit"]


def test_another_repository_inside_gets_only_the_guards(world, main):
    nested = write(main / "nested", {".git/HEAD": "", ".mcp.json": SERVER, "server.py": ""})
    assert gets(world, nested) == ["PreToolUse", "UserPromptSubmit", "mine"]


def test_a_server_that_was_approved_in_a_worktree_goes_with_the_projects_trust(world, main, worktree):
    write(worktree, {"server.py": "print()"})
    (waiting,) = world.get("workspaces/review", workspace=str(worktree))["resources"]
    world.post("mcp-servers/approve", id=waiting["id"], revision=world.get("mcp-server", id=waiting["id"])["revision"])
    assert "own" in gets(world, worktree)
    world.cli("workspace", "trust", main, "--revoke")
    assert json.loads(world.home.state_file.read_text())["approvals"] == {}
