"""A request that is accepted, for each route that a generated one hardly ever gets into.

Each makes what it needs afresh, since generated requests may have changed or removed anything.
"""

import contextlib
import uuid

import httpx2

from dsh_loadout.wire.base import API
from tests.rig.files import pack, skill, write
from tests.rig.waiting import eventually

# The fake that stands for every host never answers for this one.
STALLED_HOST = "localhost:1"


class Openings:
    def __init__(self, world, guarded):
        self._world, self._guarded = world, guarded
        self.by_route = {
            "documents/save": lambda name: {"kind": "skills", "name": name, "text": skill(name)},
            "harness-servers/write": self._harness_change,
            "lsp-servers/add": lambda name: {
                "name": name,
                "config": {"command": "fake", "extensionToLanguage": {f".{name}": "a"}},
            },
            "mcp-servers/approve": lambda name: {"id": self._server(name), "revision": ""},
            "mcp-servers/browse": lambda name: {"id": self._server(name), "method": "resources/list"},
            "mcp-servers/call": lambda name: {"id": self._server(name), "tool": "echo", "confirmed": True},
            "oauth/begin": self._sign_in,
            "operations/cancel": self._running,
            "rollback": self._updated,
            "secrets/remove": self._secret,
            "server-config": lambda name: {"kind": "mcp", "id": self._server(name)},
            "set-enabled": lambda name: {"kind": "skills", "names": [self._skill(name)], "enabled": False},
            "set-on-demand": lambda name: {"kind": "skills", "names": [self._skill(name)]},
            "suite/update": lambda name: {"id": self._outdated(name)},
            "undo": lambda name: {"id": self._world.switch("skills", self._skill(name), False)["operation"]["id"]},
        }

    def request_for(self, route):
        return self.by_route[route](f"a{uuid.uuid4().hex[:8]}")

    def _skill(self, name):
        self._world.post("documents/save", kind="skills", name=name, text=skill(name))
        return name

    def _server(self, name, config=None):
        self._world.post("mcp-servers/add", name=name, config=config or {"command": "fake"})
        return name

    def _secret(self, name):
        self._world.post("secrets/set", name=name, value="a-value")
        return {"id": name}

    def _sign_in(self, name):
        return {
            "id": self._server(name, self._guarded.config),
            "redirectUri": f"{self._world.start()}{API}oauth/callback",
        }

    def _harness_change(self, name):
        change = {"change": "add", "name": name, "config": {"command": "fake"}}
        return change | {"fragment": self._world.post("harness-servers/preview", **change)["fragment"]}

    def _running(self, name):
        body = {"location": f"http://{STALLED_HOST}/{name}.zip", "id": name}
        with contextlib.suppress(httpx2.ReadTimeout):
            self._world.request("POST", "sources/add", json=body, timeout=httpx2.Timeout(None, read=0.01))
        rows = eventually(lambda: [row for row in self._world.get("operations") if name in str(row["subjects"])])
        return {"id": rows[0]["id"]}

    def _outdated(self, name):
        def release(text):
            folder = write(
                self._world.root / name, {".claude-plugin/plugin.json": {"name": name}, "commands/a.md": text}
            )
            return str(pack(folder, folder))

        self._world.post("sources/add", location=release("First."), id=name)
        self._world.post("install", suites=[{"id": f"{name}/{name}"}])
        release("Second.")
        self._world.post("sources/refresh", id=name)
        return f"{name}/{name}"

    def _updated(self, name):
        self._world.post("update", suites=[{"id": self._outdated(name)}])
        return {"suites": [f"{name}/{name}"]}
