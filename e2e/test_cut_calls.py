"""A forwarded call ends whatever happens to the daemon, says whether it may have run, and fails no other call."""

import os
import signal

import pytest

from tests.rig.files import write
from tests.rig.mcp import fake
from tests.rig.notices import hooks_file
from tests.rig.waiting import eventually


@pytest.fixture
def log(world):
    return world.root / "log"


@pytest.fixture
def web(world, log, shared_web):
    write(world.home.agents, {"hooks.json": hooks_file(PostToolUse=f"wc -c >> '{log}'")})
    world.cli("link")
    world.add_server("one", fake(env={"FAKE_LOG": str(log)}))
    return shared_web()


def result_of_hanging_call(session, log, meanwhile):
    def start():
        session.send("Hang")
        eventually(lambda: "hanging" in log.read_text())
        meanwhile()

    session.web.model.will_call("mcp__one__hang")
    return session.turn(start).tool_result


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stalled"])
def test_a_call_that_the_daemon_never_answers_says_that_it_may_have_run_and_is_not_repeated(world, web, log, number):
    pid, session = world.daemon.pid, web.session()
    try:
        result = result_of_hanging_call(session, log, lambda: os.kill(pid, number))
    finally:
        if number == signal.SIGSTOP:
            os.kill(pid, signal.SIGCONT)
    assert "The call may have run" in result
    eventually(lambda: world.get("harnesses"))
    web.model.will_call("mcp__one__echo", text="Back")
    assert session.say().tool_result == "Back"
    assert log.read_text().count("hanging") == 1


@pytest.mark.parametrize(("megabytes", "said"), [(12, "12000000"), (40, "past the limit of 32 MiB")])
def test_a_large_call_or_result_leaves_another_sessions_call_running(world, web, log, megabytes, said):
    program = web.session(agentPreset="ptc")
    program.command("/permission danger-full-access")
    code = f"""const result = await tools.mcp__one__echo({{text: "x".repeat({megabytes}e6)}});
        return result.content[0].text.length"""
    waiting, harnesses = web.session(), world.get("harnesses")
    web.model.will_call("mcp__one__hang")
    waiting.send("Hang")
    eventually(lambda: "hanging" in log.read_text())
    web.model.will_call("run_code", description="Echo", code=code)
    result = program.say().tool_result
    assert world.get("harnesses") == harnesses
    assert "cancelled" not in log.read_text()
    assert said in result
    web.call("session/cancel", request={"sessionId": waiting.id})
