"""Stands in for a user's machine, with private folders, the command line and the daemon's API."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import httpx2
from websockets.sync.client import connect

from dsh_loadout.system import tokens
from dsh_loadout.system.daemon_discovery import find_daemon
from dsh_loadout.system.home import Home
from dsh_loadout.wire.base import API
from tests.rig.files import MARKET
from tests.rig.waiting import PATIENCE_SECONDS, eventually

PROGRAMS = Path(sys.executable).parent
NO_KEYCHAIN = "keyring.backends.fail.Keyring"


class World:
    """Runs the installed program for each command, unless it is given a `ForkServer` to run them."""

    def __init__(self, root, fork_server=None):
        self.root, self.fork_server = root, fork_server
        self._run = fork_server.run if fork_server else partial(subprocess.run, capture_output=True, text=True)
        self.home = Home(root / "dsh home", root / "agents")
        self.workspace = root / "project"
        self.program = PROGRAMS / "dsh-loadout"
        for folder in (root / "home", self.workspace / ".git"):
            folder.mkdir(parents=True)
        self.environment = {
            "PATH": os.pathsep.join([str(PROGRAMS), os.environ["PATH"]]),
            "HOME": str(root / "home"),
            "LANG": "C.UTF-8",
            "DSH_TELEMETRY_DISABLED": "1",
            "PYTHON_KEYRING_BACKEND": NO_KEYCHAIN,
            **self.home.as_environment(),
        }
        # The ids of plugins that this world's harnesses do not load.
        self.spared_plugins = []
        self.cleanup = contextlib.ExitStack()
        self.cleanup.callback(self.kill_daemon)
        self.http = self.cleanup.enter_context(httpx2.Client(trust_env=False, timeout=PATIENCE_SECONDS, verify=False))
        self._token = None

    def run(self, *arguments, **options):
        options = {"env": self.environment, "cwd": self.workspace, "stdin": subprocess.DEVNULL} | options
        return self._run([self.program, *map(str, arguments)], **options)

    def cli(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self.cli(*arguments, "--json"))

    def spawn(self, command, **options):
        """Starts a process whose output is read line by line, and which ends with the world."""
        defaults = {
            "env": self.environment,
            "cwd": self.workspace,
            "stdin": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **defaults | options)
        self.cleanup.enter_context(process)
        self.cleanup.callback(end, process)
        return process

    @property
    def daemon(self):
        return find_daemon(self.home)

    @property
    def log(self):
        return self.home.log_file.read_text() if self.home.log_file.exists() else ""

    @property
    def token(self):
        self._token = self._token or tokens.issue(self.home, tokens.DAY_SECONDS)
        return self._token

    def start(self):
        if not self.daemon:
            self.cli("history")
        return self.daemon.url

    def kill_daemon(self):
        if record := self.daemon:
            os.kill(record.pid, signal.SIGKILL)
            eventually(lambda: self.daemon != record)

    def request(self, method, route, headers=None, **options):
        headers = {"authorization": f"Bearer {self.token}"} | (headers or {})
        sent = {name: value for name, value in headers.items() if value is not None}
        return self.http.request(method, self.start() + API + route, headers=sent, **options)

    def get(self, route, **query):
        return self.request("GET", route, params=query).raise_for_status().json()

    def post(self, route, /, **body):
        response = self.request("POST", route, json=body)
        assert response.is_success, response.text
        return response.json()

    def socket(self, route="live", **options):
        options = {"subprotocols": ["loadout", f"bearer.{self.token}"], "proxy": None, "max_size": None} | options
        return connect(self.start().replace("http", "ws") + API + route, **options)

    def rows(self, kind):
        return {row["name"]: row for row in self.get("resources", kind=kind)}

    def install(self, *suites, source=MARKET):
        if not self.get("sources"):
            self.post("sources/add", location=str(source))
        if suites:
            self.post("install", suites=[{"id": suite} for suite in suites])

    def switch(self, kind, name, enabled):
        return self.post("set-enabled", kind=kind, names=[name], enabled=enabled)

    def add_server(self, name, config, **more):
        """Adds an MCP server, and returns its row once it has been checked."""
        self.post("mcp-servers/add", name=name, config=config, **more)
        return self.settled(name)

    def settled(self, name):
        def row():
            found = self.rows("mcp").get(name)
            return found and found["service"]["health"] not in ("connecting", "unchecked") and found

        return eventually(row)

    def call(self, server, tool, /, **arguments):
        """Tries a tool, and returns what it says or the code of the refusal."""
        body = {"id": server, "tool": tool, "arguments": arguments, "confirmed": True}
        reply = self.request("POST", "mcp-servers/call", json=body).json()
        return reply["code"] if "code" in reply else reply["result"]["content"][0]["text"]

    def page_address(self):
        return f"{self.start()}/#code={tokens.issue(self.home, PATIENCE_SECONDS, once=True)}"


def end(process):
    process.terminate()
    try:
        process.wait(PATIENCE_SECONDS)
    finally:
        process.kill()
