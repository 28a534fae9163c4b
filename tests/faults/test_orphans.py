"""What a real daemon leaves running when it is killed."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.rig.files import write
from tests.rig.mcp import is_alive
from tests.rig.waiting import eventually


def test_a_hook_a_language_server_and_a_draft_end_with_their_children_when_the_daemon_is_killed(world):
    def script(name):
        # Reading first makes sure that the daemon has got as far as talking to it.
        return f"read -r _; trap '' TERM HUP; sleep 600 & echo $$ $! > '{world.root}/{name}'; wait"

    def post(route, body):
        with contextlib.suppress(httpx.TransportError):
            world.request("POST", route, json=body)

    def pids(name):
        return (world.root / name).exists() and (world.root / name).read_text().split()

    write(world.home.agents, {"hooks.json": {"hooks": {"Stop": [{"command": script("hook")}]}}})
    language = {"command": "sh", "args": ["-c", script("language")], "extensionToLanguage": {".a": "a"}}
    requests = {
        "hooks/try": {"id": world.get("resources", kind="hooks")[0]["id"], "input": {}},
        "lsp-servers/test": {"config": language},
        "mcp-servers/test": {"config": {"command": "sh", "args": ["-c", script("draft")]}},
    }
    with ThreadPoolExecutor() as pool:
        pool.map(post, requests, requests.values())
        started = [pid for name in ("hook", "language", "draft") for pid in eventually(lambda name=name: pids(name))]
        assert all(map(is_alive, started))
        world.kill_daemon()
    eventually(lambda: not any(map(is_alive, started)))
