"""A file that cannot be read keeps what it last declared, also across restarts."""

import json

import pytest

from tests.rig.files import write

SECRET = "Zq9secret"
HOOKS = json.dumps({"hooks": {"PreToolUse": [{"command": "exit 2"}, {"command": f"echo --token {SECRET}"}]}})


@pytest.fixture(params=["user", "project", "suite"])
def file(request, world):
    """A hooks file that is in force."""
    if request.param == "user":
        return write(world.home.agents, {"hooks.json": HOOKS}) / "hooks.json"
    if request.param == "project":
        write(world.workspace, {".claude/settings.json": HOOKS})
        world.cli("workspace", "trust", ".", "--yes")
        return world.workspace / ".claude/settings.json"
    kit = write(world.root / "kit", {".claude-plugin/plugin.json": {"name": "kit"}, "hooks/hooks.json": HOOKS})
    world.install("kit", source=kit)
    return kit / "hooks/hooks.json"


def restart_with(world, file, text):
    world.start()
    world.cli("stop")
    file.write_text(text)


def try_hook(world, name):
    return world.request("POST", "hooks/try", json={"id": name, "input": {}}).json()


def test_hooks_outlast_two_restarts_with_a_brace_missing(world, file):
    for _ in range(2):
        restart_with(world, file, HOOKS[:-1])
    assert [(row["standing"], row["problems"]) for row in world.rows("hooks").values()] == [("on", [])] * 2
    assert "line 1" in world.run("doctor").stdout.lower()
    ours = (path for path in world.home.root.rglob("*") if path.is_file())
    assert [path.name for path in ours if SECRET.encode() in path.read_bytes()] == []


def test_a_guard_whose_secret_went_with_its_file_stays_on_and_does_not_run(world, file):
    restart_with(world, file, "{")
    assert world.rows("hooks")["PreToolUse-2"]["standing"] == "on"
    assert try_hook(world, "PreToolUse-2")["code"] == "unapproved"


def test_a_server_gets_its_secrets_back_from_the_broken_file(world):
    server = {"command": "no-such-program", "env": {"KEY": SECRET}, "disabled": True}
    file = write(world.home.agents, {"mcp.json": {"mcpServers": {"mine": server}}}) / "mcp.json"
    revision = world.get("server-config", kind="mcp", id="mine")["revision"]
    restart_with(world, file, file.read_text()[:-1])
    assert world.get("server-config", kind="mcp", id="mine")["revision"] == revision


def test_a_deleted_file_of_the_users_leaves_nothing_to_come_back(world):
    file = write(world.home.agents, {"hooks.json": HOOKS}) / "hooks.json"
    world.start()
    file.unlink()
    assert world.rows("hooks") == {}
    restart_with(world, file, "{")
    assert world.rows("hooks") == {}


def test_a_hooks_file_that_was_never_readable_is_reported(world):
    write(world.root, {"agents/hooks.json": "{", "agents/mcp.json": "{", "project/.claude/settings.json": "{"})
    problems = [*world.get("daemon")["problems"], *world.json("explain")["problems"]]
    assert [problem["location"] for problem in problems if problem["code"] == "hooks-unknown"] == [
        str(world.home.agents / "hooks.json"),
        str(world.workspace / ".claude/settings.json"),
    ]
