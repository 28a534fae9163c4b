"""The official client scenarios of the MCP conformance suite. The daemon is the client, and the test its user."""

import json
import shlex
import socket
import sys

import pytest

from dsh_loadout.wire.base import API
from tests.rig.mcp import NODE_ON_LOOPBACK, PACKAGES, TESTS
from tests.rig.waiting import PATIENCE_SECONDS

AUTH = """metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd scope-from-www-authenticate
scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit token-endpoint-auth-basic
token-endpoint-auth-post token-endpoint-auth-none pre-registration 2025-03-26-oauth-metadata-backcompat
2025-03-26-oauth-endpoint-fallback"""
SUITE = [*NODE_ON_LOOPBACK, PACKAGES / "@modelcontextprotocol/conformance/dist/index.js", "client"]
CLIENT = [sys.executable, "-S", str(TESTS / "fakes" / "conformance_client.py")]
MOST_SIGN_INS = 3


def use(world):
    """Returns the code of what stands in the way, if anything does."""
    if problems := [item for item in world.settled("tested")["problems"] if item["severity"] == "error"]:
        return problems[0]["code"]
    tools = world.get("mcp-server", id="tested")["tools"]
    return tools and world.call("tested", tools[0]["name"], a=2, b=3)


def play_the_user(world, scenario, url, context):
    oauth = {"clientId": context.get("client_id", ""), "clientSecret": context.get("client_secret", "")}
    if "cimd" in scenario:
        oauth["clientMetadataUrl"] = "https://conformance-test.local/client-metadata.json"
    world.add_server("tested", {"type": "http", "url": url, "oauth": oauth})
    for _ in range(MOST_SIGN_INS):
        outcome = use(world)
        print(outcome)
        if outcome != "sign-in-needed":
            break
        page = world.post("oauth/begin", id="tested", redirectUri=f"{world.start()}{API}oauth/callback")
        print(world.http.get(page["url"], follow_redirects=True).text)
    world.kill_daemon()


@pytest.mark.parametrize(
    "scenario", ["initialize", "tools_call", "sse-retry", *(f"auth/{name}" for name in AUTH.split())]
)
def test_the_daemon_passes(world, scenario):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        client = shlex.join([*CLIENT, str(listener.getsockname()[1])])
        suite = world.spawn(
            [*SUITE, "--command", client, "--scenario", scenario], env=world.environment | {"NO_COLOR": "1"}
        )
        with listener.accept()[0] as connection, connection.makefile() as handed:
            url, context = handed.readline().split(" ", 1)
            play_the_user(world, scenario, url, json.loads(context))
    output = suite.stdout.read()
    assert suite.wait() == 0, output
