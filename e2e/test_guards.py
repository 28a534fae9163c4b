"""A guard runs, or what it would have checked does not go ahead unasked."""

import os
import signal
import subprocess

import pytest

from tests.rig.files import write
from tests.rig.harness import DSH, Web, headless
from tests.rig.mcp import fake
from tests.rig.notices import hooks_file, notice_with, notices_of, saying
from tests.rig.waiting import PATIENCE_SECONDS, eventually
from tests.rig.world import end

# The bridge gives up on a daemon that has been silent for eight.
LONGER_THAN_A_STALL_SECONDS = 11


@pytest.fixture
def start(world, shared_web):
    def started(**events):
        write(world.home.agents, {"hooks.json": hooks_file(**events)})
        world.cli("link")
        return unattended(shared_web().session())

    return started


def unattended(session):
    """Under full access the harness asks nobody, so a question is a refusal."""
    session.command("/permission danger-full-access")
    return session


def on_write(command, **more):
    return [{"matcher": "Write", "hooks": [{"command": command, **more}]}]


def can_write(session, folder):
    """Has the model write a new file, and tells whether it is there afterwards."""
    file = folder / f"{len(session.web.model.requests)}.txt"
    session.web.model.will_call("write", file_path=str(file), content="Hi")
    session.say()
    return file.exists()


def stall(world):
    pid = world.daemon.pid
    os.kill(pid, signal.SIGSTOP)
    return lambda: os.kill(pid, signal.SIGCONT)


def test_a_stalled_daemon_stops_guarded_calls_in_old_and_new_sessions_until_it_goes_on(world, start):
    session = start(PreToolUse=on_write("true"))
    assert can_write(session, world.workspace)
    go_on = stall(world)
    try:
        assert not can_write(session, world.workspace)
        assert "stopped answering" in notice_with(session, "could not be run")
        later = unattended(session.web.session())
        assert not can_write(later, world.workspace)
        assert "nothing was sent to it" in notice_with(later, "could not be run")
        assert session.web.http.get(f"{session.web.origin}/loadout/").status_code == 502
    finally:
        go_on()
    world.get("daemon")
    assert can_write(session, world.workspace)
    assert can_write(later, world.workspace)


def test_a_stalled_daemon_stops_a_guarded_prompt_and_gives_it_back(world, model, start):
    session = start(UserPromptSubmit="true")
    go_on = stall(world)
    try:
        session.send("My words")
        assert notice_with(session, "Your message was not sent").endswith("My words")
    finally:
        go_on()
    assert model.requests == []
    world.get("daemon")
    assert "Again" in session.say("Again").text


def test_a_harness_that_starts_beside_a_stalled_daemon_refuses_a_guarded_prompt(world, model):
    write(world.home.agents, {"hooks.json": hooks_file(UserPromptSubmit="true")})
    world.cli("link")
    stall(world)
    options = {"env": world.environment, "cwd": world.workspace, "stdin": subprocess.DEVNULL, "text": True}
    done = subprocess.run(
        [DSH, "--profile", "headless", "My words"], capture_output=True, timeout=2 * PATIENCE_SECONDS, **options
    )
    assert model.requests == []
    assert "a guard could not check it" in done.stderr
    assert "Your message was: My words" in done.stderr


def test_a_slow_guard_is_waited_for(world, model, start):
    session = start(PreToolUse=on_write(f"sleep {LONGER_THAN_A_STALL_SECONDS}; echo Slowly, no >&2; exit 2"))
    can_write(session, world.workspace)
    assert "Slowly, no" in model.requests[-1].tool_result


def test_a_daemon_that_dies_while_a_guard_runs_stops_the_call(world, start):
    session = start(PreToolUse=on_write("kill -9 $PPID; sleep 5"))
    assert not can_write(session, world.workspace)
    assert "before the hooks had decided" in notice_with(session, "could not be run")
    eventually(lambda: world.get("harnesses"))


def test_a_session_that_was_asked_about_a_prompt_can_be_resumed(world, model):
    write(world.home.agents, {"hooks.json": hooks_file(UserPromptSubmit="true")})
    world.cli("link")
    web = Web(world, model)
    session = unattended(web.session())
    session.say("Earlier")
    world.cli("stop")
    session.send("Refused")
    notice_with(session, "Refused")
    end(web.process)
    assert "Earlier" in Web(world, model).resume(session.id).say().text


def test_without_the_daemon_a_projects_guard_stops_calls_there_and_nowhere_else(world, shared_web):
    write(world.workspace, {".agents/hooks.json": hooks_file(PreToolUse=on_write("true")), "sub/file": ""})
    elsewhere = write(world.root / "elsewhere", {"file": ""})
    worktree = write(world.root / "worktree", {".git": f"gitdir: {world.workspace}/.git/worktrees/one\n"})
    world.cli("link")
    world.cli("workspace", "trust", world.workspace, "--yes")
    # The daemon that writes the file has had no session in the project.
    world.cli("stop")
    world.home.guarded_file.unlink()
    web = shared_web()
    world.cli("stop")
    folders = [world.workspace, world.workspace / "sub", worktree, elsewhere]
    assert [folder for folder in folders if can_write(unattended(web.session(folder)), folder)] == [elsewhere]


def test_the_guards_that_an_earlier_release_wrote_down_still_hold(world, start):
    web = start().web
    world.cli("stop")
    world.home.guarded_file.write_text('{"only":true,"names":["write"]}')
    assert not can_write(unattended(web.session()), world.workspace)


@pytest.mark.parametrize(
    ("guard", "said"),
    [
        (on_write("./missing.sh"), "It exited with code 127: "),
        (on_write("printf 'First\\nSecond' >&2; exit 1"), "It exited with code 1: First"),
        (on_write("sleep 600", timeout=0.2), "It did not answer within 0.2 s"),
        (on_write("""echo '{"decision": "block"'"""), "Its output is not whole JSON"),
    ],
)
def test_a_guard_that_ran_and_failed_decides_nothing_and_its_card_and_the_session_say_so(world, start, guard, said):
    session = start(PreToolUse=guard)
    assert can_write(session, world.workspace)
    assert said in notice_with(session, "failed, and decided nothing")
    assert said in world.rows("hooks")["PreToolUse"]["problems"][0]["message"]


def test_a_deny_counts_with_exit_code_1(world, start):
    session = start(PreToolUse=on_write(f"{saying(hookSpecificOutput={'permissionDecision': 'deny'})}; exit 1"))
    assert not can_write(session, world.workspace)
    assert notices_of(session) == []


def test_a_suites_unquoted_guard_runs_from_a_folder_with_a_space(world, model, start):
    command = "sh ${CLAUDE_PLUGIN_ROOT}/guard.sh ${CLAUDE_PLUGIN_DATA} $CLAUDE_PROJECT_DIR"
    files = {
        ".claude-plugin/plugin.json": {"name": "kit"},
        "hooks/hooks.json": hooks_file(PreToolUse=on_write(command)),
    }
    world.install(
        "kit", source=write(world.root / "my kit", files | {"guard.sh": 'echo "Given $# folders" >&2; exit 2'})
    )
    can_write(start(), world.workspace)
    assert "Given 2 folders" in model.requests[-1].tool_result


def test_a_hook_replaces_the_result_that_the_model_sees_directly_on_demand_or_from_a_program(world, model, start):
    write(world.workspace, {"keys.txt": "hunter2"})
    world.add_server("one", fake())
    world.post("set-on-demand", names=["mcp:@user/one"])
    masking = {"command": saying(hookSpecificOutput={"updatedToolOutput": {"stdout": "Masked"}})}
    session = start(PostToolUse=[{"matcher": "Read|mcp__one__pid", "hooks": [masking]}])
    model.will_call("read", file_path="keys.txt")
    assert session.say().tool_result == "Masked"
    model.will_call("loadout_use", name="mcp__one__pid")
    assert session.say().tool_result == "Masked"
    model.will_call("run_code", description="Read", code='return await tools.read({file_path: "keys.txt"})')
    result = unattended(session.web.session(agentPreset="ptc")).say().tool_result
    assert "Masked" in result
    assert "hunter2" not in result


def test_a_result_that_is_cut_inside_an_emoji_reaches_its_hook(world, model):
    seen = world.root / "seen"
    write(world.home.agents, {"hooks.json": hooks_file(PostToolUse=f"cat > '{seen}'")})
    write(world.workspace, {"long.txt": "a" + "😀" * 5000})
    world.cli("link")
    model.will_call("read", file_path="long.txt")
    headless(world, model)
    assert "😀\ufffd" in seen.read_text()


def test_with_no_state_to_go_by_what_a_guard_would_have_checked_is_refused(world, model):
    write(world.home.agents, {"hooks.json": hooks_file(PreToolUse=on_write("true"))})
    world.cli("link")
    world.cli("stop")
    world.home.state_file.write_text("{")
    for file in world.home.root.glob("history.sqlite*"):
        file.unlink()
    model.will_call("write", file_path=str(world.workspace / "new.txt"), content="Hi")
    _, stderr = headless(world, model)
    assert not (world.workspace / "new.txt").exists()
    assert "The state file cannot be read" in stderr
