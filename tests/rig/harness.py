"""Runs the official harness in each of its profiles, and keeps it offline."""

import json
import subprocess
import threading
import uuid

import httpx2

from tests.rig.files import write
from tests.rig.waiting import PATIENCE_SECONDS, eventually
from tests.rig.world import PROGRAMS

DSH = str(PROGRAMS / "dsh")


def offline_patch(world, model, *more):
    """Returns the options that keep the web profile on loopback and skip its first-run dialogs."""
    account = {"platformOrigin": model.url, "inferenceOrigin": model.url, "allowLoopbackHttp": True}
    rows = [
        {"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}},
        {"id": "ui-plugin-manager", "config": {"registryProbeEnabled": False}},
        {"id": "deepseek-account", "config": account},
        {"id": "workspace-controller", "config": {"documentsDirectory": str(world.root / "documents")}},
        {"id": "session-title-llm", "disabled": True},
        {"id": "office-to-pdf", "disabled": True},
    ]
    return patch_options(world, *rows, *more)


def patch_options(world, *rows):
    """Returns the options that give a harness these rows, and leave out the plugins that the world spares."""
    rows = [*({"id": name, "disabled": True} for name in world.spared_plugins), *rows]
    return ["--patch", str(write(world.root, {"offline.yml": rows}) / "offline.yml")] if rows else []


class Web:
    """Runs the web profile. `launcher` starts it some other way, such as through `up`."""

    def __init__(self, world, model, launcher=(DSH, "web"), rows=()):
        self.world, self.model, self.lines = world, model, []
        self.process = world.spawn([*launcher, *offline_patch(world, model, *rows), "--port", "0", "--no-open"])
        threading.Thread(target=self._read, daemon=True).start()
        self.address = self.printed("dsh web: ")
        self.origin = self.address.partition("/?")[0]
        self.http = world.cleanup.enter_context(httpx2.Client(trust_env=False, timeout=PATIENCE_SECONDS, verify=False))
        self.http.get(self.address)

    def printed(self, prefix):
        def find():
            assert self.process.poll() is None, self.lines
            return next((line.removeprefix(prefix).split()[0] for line in self.lines if line.startswith(prefix)), None)

        return eventually(find)

    def call(self, method, **arguments):
        body = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method, "payload": {"args": arguments}}
        result = self.http.post(f"{self.origin}/api/{method}", json=body).raise_for_status().json()["result"]
        assert result["ok"], result
        return result.get("value")

    def session(self, cwd=None, **options):
        request = {"cwd": str(cwd or self.world.workspace), **options}
        return Session(self, self.call("session/create", request=request)["sessionId"])

    def resume(self, session_id):
        return Session(self, session_id)

    def _read(self):
        try:
            for line in self.process.stdout:
                self.lines.append(line)
        except ValueError:
            pass  # The world has closed the pipe.


class Session:
    def __init__(self, web, session_id):
        self.web, self.id = web, session_id

    def say(self, text="Hello"):
        """Runs one turn and returns its last request to the model."""
        return self.turn(lambda: self.send(text))

    def send(self, text):
        request = {"requestId": str(uuid.uuid4()), "sessionId": self.id, "mode": "queue"}
        self.web.call("session/prompt", request=request | {"content": [{"type": "text", "text": text}]})

    def command(self, line):
        return self.web.call("commands/execute", agentId=self.id, line=line, submittedAttachments=[])

    def commands(self):
        return {command["name"]: command for command in self.web.call("commands/list", agentId=self.id)}

    def menu_skills(self):
        return {skill["name"] for skill in self.web.call("skills/list", request={"sessionId": self.id})["skills"]}

    def turn(self, start):
        before = len(self._requests())
        start()
        eventually(lambda: len(self._requests()) > before)
        eventually(lambda: not self._is_running())
        return self._requests()[-1]

    def _requests(self):
        return [request for request in self.web.model.requests if request.session == self.id]

    def _is_running(self):
        return any(
            row["running"] for row in self.web.call("session/list", _request={})["items"] if row["sessionId"] == self.id
        )


def headless(world, model, task="Hello", options=(), cwd=None, variables=None):
    """Runs one task. Returns its last request to the model, and what the harness wrote to stderr."""
    before = len(model.requests)
    done = subprocess.run(
        [DSH, "--profile", "headless", *patch_options(world), *options, task],
        env=world.environment | (variables or {}),
        cwd=cwd or world.workspace,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE_SECONDS,
    )
    assert done.returncode == 0, done.stderr
    assert len(model.requests) > before, done.stderr
    return model.requests[-1], done.stderr


class Sdk:
    """Runs the SDK profile, which speaks JSON-RPC on its standard streams. Any other line there fails the test."""

    def __init__(self, world, model):
        self.model = model
        self.process = world.spawn([DSH, "--profile", "sdk", *patch_options(world)], stderr=subprocess.DEVNULL)
        self.call("initialize", cwd=str(world.workspace), provider="deepseek-official", model="deepseek-flash")

    def say(self, text="Hello"):
        self.call("session/prompt", sessionId="session", contentBlocks=[{"type": "text", "text": text}])
        self.call("session/wait", sessionId="session")
        return self.model.requests[-1]

    def call(self, method, **parameters):
        call = str(uuid.uuid4())
        print(
            json.dumps({"jsonrpc": "2.0", "id": call, "method": method, "params": parameters}),
            file=self.process.stdin,
            flush=True,
        )
        reply = next(message for message in map(json.loads, self.process.stdout) if message.get("id") == call)
        assert "error" not in reply, reply
        return reply["result"]
