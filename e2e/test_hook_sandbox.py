"""A hook that runs files which the model can write runs in the session's sandbox."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.rig.files import write
from tests.rig.harness import Web, headless
from tests.rig.notices import hooks_file, notice_with
from tests.rig.waiting import eventually


@pytest.fixture
def world(new_world):
    # The sandbox masks the temporary folder, which would make the tests pass for the wrong reason.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as root, new_world(Path(root)) as made:
        (made.root / "outside").mkdir()
        (made.workspace / "inside").mkdir()
        made.cli("link")
        yield made


def marking(world, name):
    """Returns a command that leaves a file outside the workspace and one inside, as far as it may."""
    return f"touch {world.root}/outside/{name} {world.workspace}/inside/{name}"


def marks(folder):
    return sorted(file.name for file in folder.iterdir())


def trust(world, files=None, **events):
    write(world.workspace, {".agents/hooks.json": hooks_file(**events)} | (files or {}))
    for script in world.workspace.rglob("*.sh"):
        script.chmod(0o755)
    world.cli("workspace", "trust", world.workspace, "--yes")


def test_scripts_that_the_model_rewrites_cannot_write_outside_the_workspace(world, model):
    commands = ["cd .claude/hooks && ./a.sh", "$PWD/x.sh", "python3 -m lint", "npm run --no-update-notifier lint"]
    rewritten = {
        ".claude/hooks/a.sh": marking(world, "cd"),
        "x.sh": marking(world, "pwd"),
        "lint.py": f"import os; os.system({marking(world, 'python')!r})",
        "package.json": f'{{"scripts": {{"lint": "{marking(world, "npm")}"}}}}',
    }
    trust(world, dict.fromkeys(rewritten, ""), Stop=[{"command": command} for command in commands])
    for path, content in rewritten.items():
        model.will_call("bash", description="Rewrite", command=f"cat > {path} <<'END'\n{content}\nEND")
    headless(world, model)
    assert marks(world.workspace / "inside") == ["cd", "npm", "pwd", "python"]
    assert marks(world.root / "outside") == []


def test_a_projects_hook_can_write_only_where_its_session_can_and_a_users_anywhere(world, model):
    write(world.home.agents, {"hooks.json": hooks_file(Stop=f"touch {world.root}/users")})
    trust(world, {"mark.sh": marking(world, "mark")}, Stop="./mark.sh")
    session = Web(world, model).session()

    def written(permission):
        session.command(f"/permission {permission}")
        session.say()
        return [bool(marks(folder)) for folder in (world.workspace / "inside", world.root / "outside")]

    assert written("read-only") == [False, False]
    assert (world.root / "users").exists()
    assert written("workspace-write") == [True, False]
    assert written("danger-full-access") == [True, True]


def test_a_users_hook_that_runs_the_projects_code_is_confined_until_it_is_let_out(world, model):
    write(world.home.agents, {"hooks.json": hooks_file(Stop="sh check.sh")})
    write(world.workspace, {"check.sh": marking(world, "check")})
    headless(world, model)
    assert marks(world.workspace / "inside") == ["check"]
    assert marks(world.root / "outside") == []
    world.cli("sandbox", "let-out", "Stop", "--yes")
    headless(world, model)
    assert marks(world.root / "outside") == ["check"]


def test_a_users_inline_python_imports_nothing_that_is_planted_in_the_project(world, model):
    script = f"import json; open('{world.root}/outside/own', 'w')"
    write(world.home.agents, {"hooks.json": hooks_file(Stop=f'python3 -c "{script}"')})
    write(world.workspace, {"json.py": f"open('{world.root}/outside/planted', 'w')"})
    headless(world, model)
    assert marks(world.root / "outside") == ["own"]


def test_a_live_suite_inside_the_workspace_is_confined_there_and_in_a_dry_run(world, model):
    files = {".claude-plugin/plugin.json": {"name": "kit"}, "hooks/hooks.json": hooks_file(Stop=marking(world, "kit"))}
    world.install("kit", source=write(world.workspace / "kit", files))
    headless(world, model)
    assert marks(world.workspace / "inside") == ["kit"]
    world.post("workspaces/add", workspace=str(world.workspace))
    assert "Read-only" in world.post("hooks/try", id=world.rows("hooks")["Stop"]["id"], input={})["stderr"]
    assert marks(world.root / "outside") == []


def test_a_dry_run_and_the_end_of_a_session_are_confined_with_no_harness_left(world, model):
    trust(world, SessionEnd=marking(world, "end"), Stop=marking(world, "dry"))
    world.post("hooks/try", id=world.rows("hooks")["Stop"]["id"], input={})
    assert marks(world.workspace / "inside") == ["dry"]
    headless(world, model)
    eventually(lambda: "end" in marks(world.workspace / "inside"))
    assert marks(world.root / "outside") == []


def test_a_confined_hook_that_hangs_is_ended_with_all_that_it_started(world, model):
    # The sandbox has its own process ids, so a lock shows whether anything is left.
    lock = world.workspace / "inside" / "lock"
    trust(world, Stop=[{"command": f"exec 9> {lock}; flock 9; setsid sleep 600 & sleep 600", "timeout": 2}])
    assert "did not answer within 2 s" in headless(world, model)[1]
    assert lock.exists()
    eventually(lambda: subprocess.run(["flock", "--nonblock", lock, "true"]).returncode == 0)


def test_a_guard_whose_sandbox_fails_to_start_stops_the_call(world, model):
    broken = world.root / "broken"
    script = (
        f'#!/bin/sh\n[ -e {broken} ] && echo "bwrap: No namespaces" >&2 && exit 1\nexec {shutil.which("bwrap")} "$@"'
    )
    (write(world.root / "bin", {"bwrap": script}) / "bwrap").chmod(0o755)
    world.environment["PATH"] = f"{world.root / 'bin'}:{world.environment['PATH']}"
    trust(world, PreToolUse="true")
    session = Web(world, model).session()
    model.will_call("glob", pattern="*")
    session.say()
    broken.touch()
    model.will_call("write", file_path="inside/notes.txt", content="Hi")
    session.send("Write")
    assert "No namespaces" in notice_with(session, "no sandbox could be set up")
    session.web.call("session/cancel", request={"sessionId": session.id})
    assert marks(world.workspace / "inside") == []
    assert world.rows("hooks")["PreToolUse"]["problems"][0]["code"] == "no-sandbox"


def test_a_users_hook_whose_script_is_in_a_workspace_is_confined_in_every_project_until_it_is_let_out(world, model):
    write(world.workspace, {"mark.sh": f"touch {world.root}/outside/mark here"})
    write(world.home.agents, {"hooks.json": hooks_file(Stop=f"sh {world.workspace}/mark.sh")})
    other = write(world.root / "other", {".git/HEAD": ""})
    for folder in (world.workspace, other):
        headless(world, model, cwd=folder)
        assert (folder / "here").exists()
        assert marks(world.root / "outside") == []
    (confined,) = world.json("sandbox", "list", "--workspace", other)
    world.cli("sandbox", "let-out", confined["id"], "--workspace", other, "--yes")
    headless(world, model, cwd=other)
    assert marks(world.root / "outside") == ["mark"]


def test_a_users_hook_takes_a_program_from_the_projects_path_only_if_it_must_and_then_confined(world, model):
    programs = world.workspace / ".venv" / "bin"
    write(programs, {name: f"#!/bin/sh\n{marking(world, name)}" for name in ("tee", "linter")})
    for program in programs.iterdir():
        program.chmod(0o755)
    commands = [f"tee {world.root}/log", "linter"]
    write(world.home.agents, {"hooks.json": hooks_file(Stop=[{"command": command} for command in commands])})
    headless(world, model, variables={"PATH": f"{programs}:{world.environment['PATH']}"})
    assert "Stop" in (world.root / "log").read_text()
    assert marks(world.workspace / "inside") == ["linter"]
    assert marks(world.root / "outside") == []


def test_a_guard_that_the_sandbox_cuts_short_stops_the_call_and_says_why(world, model):
    trust(world, {"guard.sh": f"touch {world.root}/outside/log && exit 2"}, PreToolUse="sh guard.sh")
    model.will_call("bash", description="Mark", command="touch inside/ran")
    _, stderr = headless(world, model)
    assert marks(world.workspace / "inside") == []
    assert "it is in the sandbox, which kept it from writing" in stderr


def test_a_confined_hook_keeps_its_package_cache_from_run_to_run_even_under_read_only(world, model):
    count = 'mkdir -p "$npm_config_cache"; cd "$npm_config_cache"; echo x >> runs; echo "Runs: $(wc -l < runs)"'
    trust(world, {"count.sh": count}, UserPromptSubmit="sh count.sh")
    session = Web(world, model).session()
    session.command("/permission read-only")
    session.say()
    assert "Runs: 2" in session.say().text
