"""What the official conformance suite runs as its client: a real daemon, with this script as its user."""

import json
import os
import sys
import tempfile
from pathlib import Path

import httpx

from dsh_loadout.wire.base import API
from tests.rig.world import World

MOST_SIGN_INS = 3
context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
oauth = {"clientId": context.get("client_id", ""), "clientSecret": context.get("client_secret", "")}
if "cimd" in os.environ["MCP_CONFORMANCE_SCENARIO"]:
    oauth["clientMetadataUrl"] = "https://conformance-test.local/client-metadata.json"


def use(world):
    """Returns the code of what stands in the way, if anything does."""
    if problems := [item for item in world.settled("tested")["problems"] if item["severity"] == "error"]:
        return problems[0]["code"]
    tools = world.get("mcp-server", id="tested")["tools"]
    return tools and world.call("tested", tools[0]["name"], a=2, b=3)


with tempfile.TemporaryDirectory() as root:
    world = World(Path(root))
    with world.cleanup:
        world.add_server("tested", {"type": "http", "url": sys.argv[1], "oauth": oauth})
        for _ in range(MOST_SIGN_INS):
            outcome = use(world)
            print(outcome)
            if outcome != "sign-in-needed":
                break
            page = world.post("oauth/begin", id="tested", redirectUri=f"{world.start()}{API}oauth/callback")
            print(httpx.get(page["url"], follow_redirects=True, trust_env=False).text)
