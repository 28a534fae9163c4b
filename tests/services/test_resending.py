"""A call is sent again only where the server has certainly not acted on it."""

import re

import httpx2
import pytest

from dsh_loadout.wire.base import API
from tests.fakes.http_server import HttpServer
from tests.fakes.oauth_server import Guarded


def connected(world, *style, **habits):
    server = HttpServer(world, *style, **habits)
    world.add_server("one", server.config)
    world.call("one", "act", text="first")
    server.acts.clear()
    return server


@pytest.mark.parametrize(("style", "has_sessions"), [("json", False), ("json", True), ("sse", False)])
def test_a_server_that_acts_and_then_answers_with_an_error_is_called_once(world, style, has_sessions):
    server = connected(world, style, has_sessions=has_sessions)
    statuses = ["400", "404", "302", "303", "307", "308", "401", "429", "500", "503"]
    answers = {world.call("one", "act", text=status) for status in statuses}
    assert server.acts == statuses
    assert "timed-out" not in answers
    assert world.call("one", "act", text="next") == "next"


@pytest.mark.parametrize("status", ["400", "404"])
def test_an_error_in_a_session_that_the_server_still_knows_leaves_the_session_alone(world, status):
    server = connected(world, has_sessions=True)
    before = server.handshakes
    assert world.call("one", "act", text=status) == "call-failed"
    world.call("one", "act", text="next")
    assert server.handshakes == before


def test_a_call_that_gets_404_for_a_forgotten_session_is_made_in_a_new_one(world):
    server = connected(world, has_sessions=True)
    server.sessions.clear()
    assert world.call("one", "act", text="again") == "again"
    assert server.acts == ["again"]


def test_a_call_that_gets_400_for_a_forgotten_session_fails_and_the_next_works(world):
    server = connected(world, has_sessions=True, forgotten_status=400)
    server.sessions.clear()
    assert world.call("one", "act", text="lost") == "connection-lost"
    assert world.call("one", "act", text="next") == "next"
    assert server.acts == ["next"]


def test_a_reply_that_is_cut_is_resumed_without_a_second_call(world):
    server = connected(world, "events", has_sessions=True)
    assert world.call("one", "act", text="cut") == "cut"
    assert server.acts == ["cut"]


def test_a_call_to_an_address_that_has_moved_is_made_once(world):
    server = HttpServer(world)
    world.add_server("one", server.config | {"url": f"{server.origin}/moved"})
    world.call("one", "act", text="far")
    assert server.acts == ["far"]


@pytest.fixture
def signed_in(world):
    guarded = Guarded(world)
    world.add_server("one", guarded.config)
    page = world.post("oauth/begin", id="one", redirectUri=f"{world.start()}{API}oauth/callback")["url"]
    httpx2.get(re.search(r'href="(.+?)"', httpx2.get(page, trust_env=False).text)[1], trust_env=False)
    world.settled("one")
    world.call("one", "whoami")
    guarded.acts.clear()
    return guarded


def test_a_call_whose_token_is_turned_away_at_the_door_is_made_with_a_new_one(world, signed_in):
    signed_in.valid.clear()
    assert world.call("one", "whoami", text="a") == "You sent Bearer [redacted]"
    assert signed_in.acts == [{"text": "a"}]


def test_a_tool_that_acts_and_then_rejects_its_token_is_called_once_and_the_token_is_renewed(world, signed_in):
    assert world.call("one", "whoami", text="401") == "http-401"
    assert signed_in.acts == [{"text": "401"}]
    assert signed_in.grants[-1][0] == "refresh_token"
    assert world.call("one", "whoami") == "You sent Bearer [redacted]"
