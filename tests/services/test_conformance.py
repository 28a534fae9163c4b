"""The official client scenarios of the MCP conformance suite."""

import os
import shlex
import subprocess
import sys

import pytest

from tests.rig.mcp import NODE_ON_LOOPBACK, PACKAGES, TESTS

AUTH = """metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd scope-from-www-authenticate
scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit token-endpoint-auth-basic
token-endpoint-auth-post token-endpoint-auth-none pre-registration 2025-03-26-oauth-metadata-backcompat
2025-03-26-oauth-endpoint-fallback"""


@pytest.mark.parametrize(
    "scenario", ["initialize", "tools_call", "sse-retry", *(f"auth/{name}" for name in AUTH.split())]
)
def test_the_daemon_passes(scenario, tmp_path):
    client = shlex.join([sys.executable, "-m", "tests.fakes.conformance_client"])
    suite = [*NODE_ON_LOOPBACK, PACKAGES / "@modelcontextprotocol/conformance/dist/index.js", "client"]
    done = subprocess.run(
        [*suite, "--command", client, "--scenario", scenario],
        env=os.environ | {"PYTHONPATH": str(TESTS.parent), "NO_COLOR": "1"},
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
