"""Declares the MCP servers that tests use: real ones from npm and PyPI, and fakes that misbehave on request."""

import socket
import subprocess
import sys
from pathlib import Path

from tests.rig.waiting import eventually
from tests.rig.world import PROGRAMS

TESTS = Path(__file__).parent.parent
PACKAGES = TESTS / "servers" / "node_modules"
NODE_ON_LOOPBACK = ["node", "--import", (TESTS / "servers" / "loopback.mjs").as_uri()]

EVERYTHING = {"command": "node", "args": [str(PACKAGES / "@modelcontextprotocol/server-everything/dist/index.js")]}
OLD_EVERYTHING = {"command": "node", "args": [str(PACKAGES / "old-everything/dist/index.js")]}
FILESYSTEM = {"command": "node", "args": [str(PACKAGES / "@modelcontextprotocol/server-filesystem/dist/index.js"), "."]}
PROJECT_SERVER = TESTS / "fakes" / "project_server.py"
TIME = {"command": str(PROGRAMS / "mcp-server-time")}
MODERN = {"command": sys.executable, "args": [str(TESTS / "fakes" / "modern_server.py")]}


def fake(*habits, **more):
    """Declares a fake server with some of the bad habits in `tests/fakes/stdio_server.py`."""
    return {"command": sys.executable, "args": ["-S", str(TESTS / "fakes" / "stdio_server.py"), *habits], **more}


def project_server(*arguments, **more):
    return {"command": sys.executable, "args": ["-S", str(PROJECT_SERVER), *arguments], **more}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def remote_everything(world, transport, port=None):
    """Starts the "everything" server on loopback, and returns its declaration and its process."""
    port = port or free_port()
    mode, path = ("sse", "sse") if transport == "sse" else ("streamableHttp", "mcp")
    process = world.spawn([*NODE_ON_LOOPBACK, *EVERYTHING["args"], mode], env=world.environment | {"PORT": str(port)})

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(is_listening)
    return {"type": transport, "url": f"http://127.0.0.1:{port}/{path}"}, process


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")
