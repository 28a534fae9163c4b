import re

import httpx2
import pytest

from dsh_loadout.wire.base import API
from tests.fakes.oauth_server import Guarded


def way_back(url):
    return re.search(r'href="(.+?)"', httpx2.get(url, trust_env=False).text)[1]


def begin(world, **more):
    body = {"id": "one", "redirectUri": f"{world.start()}{API}oauth/callback", **more}
    return world.request("POST", "oauth/begin", json=body).json()


@pytest.mark.parametrize("client", ["made-here", "configured"])
def test_signing_in_connects_and_an_expired_token_is_refreshed_and_never_shown(world, client):
    guarded = Guarded(world)
    config = guarded.config | ({"oauth": {"clientId": client}} if client == "configured" else {})
    assert world.add_server("one", config)["problems"][0]["code"] == "sign-in-needed"
    assert "You are signed in to one" in httpx2.get(way_back(begin(world)["url"]), trust_env=False).text
    assert world.settled("one")["problems"] == []
    world.cli("stop")
    guarded.valid.clear()
    assert world.call("one", "whoami") == "You sent Bearer [redacted]"
    assert guarded.grants == [("authorization_code", client), ("refresh_token", client)]
    assert ["refresh_token" in each["grant_types"] for each in guarded.registered] == [True] * (client == "made-here")


def test_a_callback_is_admitted_by_its_state_and_only_once(world):
    world.add_server("one", Guarded(world).config)
    callback = way_back(begin(world)["url"])
    statuses = [httpx2.get(url, trust_env=False).status_code for url in (f"{callback}x", callback, callback)]
    assert statuses == [401, 200, 401]


def test_a_failed_discovery_lists_what_was_tried(world):
    world.add_server("one", Guarded(world, has_metadata=False).config)
    assert "/.well-known/oauth-protected-resource/team/mcp (404)" in begin(world)["error"]


def test_an_authorization_server_that_claims_to_be_another_is_refused(world):
    guarded = Guarded(world, claims_to_be="http://127.0.0.1/other")
    world.add_server("one", guarded.config)
    assert "different issuer" in begin(world)["error"]
    assert guarded.registered == []


def test_login_from_a_shell_waits_for_the_browser_and_asks_before_dropping_a_grant(world):
    world.add_server("one", Guarded(world).config)
    login = world.spawn([world.program, "mcp", "login", "one", "--no-open"])
    httpx2.get(way_back(login.stdout.readline().split()[-1]), trust_env=False)
    assert login.wait() == 0
    assert "with 1 tool." in login.stdout.read()
    assert "Pass --yes." in world.run("mcp", "login", "one", "--no-open").stderr
    begin(world, again=True)
    assert world.settled("one")["problems"][0]["code"] == "sign-in-needed"
