"""A call to a shared server is made once, and what goes wrong with it reaches only the model that made it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fakes.http_server import HttpServer
from tests.rig.harness import headless
from tests.rig.mcp import fake
from tests.rig.waiting import eventually


@pytest.fixture(autouse=True)
def linked(world):
    world.cli("link")


def test_a_result_past_the_limit_leaves_another_harnesss_call_alone(world, model):
    log = world.root / "log"
    world.add_server("one", fake("huge", env={"FAKE_LOG": str(log)}))
    model.will_call("mcp__one__hang")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(headless, world, model)
        eventually(lambda: "hanging" in log.read_text())
        model.will_call("mcp__one__echo", text="odd")
        headless(world, model)
    waiting.result()
    first, second = {request.session: request for request in model.requests}.values()
    assert first.tool_result == "at last"
    assert "The call ran, but its result is past the limit of 32 MiB" in second.tool_result


def test_a_tool_behind_an_empty_cursor_that_acts_and_then_answers_400_is_called_once(world, model, shared_web):
    server = HttpServer(world, pages={None: (["first"], ""), "": (["act"], None)})
    world.add_server("one", server.config)
    model.will_call("mcp__one__act", text="400")
    assert "Server returned an error response" in shared_web().session().say().tool_result
    assert server.acts == ["400"]
