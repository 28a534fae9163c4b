"""What a daemon leaves running when it is killed, or has no more use for it."""

import asyncio
import contextlib
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from dsh_loadout.calls.tools import run_tool_trial
from dsh_loadout.operations import mcp_servers
from dsh_loadout.services.mcp import pool
from dsh_loadout.state.launcher import Caller
from dsh_loadout.wire.servers import AddServer, TryTool
from tests.faults import machine as m
from tests.rig.files import write
from tests.rig.mcp import fake, is_alive
from tests.rig.waiting import eventually

DIES_AS_IT_STARTS = """
import asyncio, json, os, subprocess, sys
from dsh_loadout.system.processes import child

def start_and_die(process, command, start=subprocess.Popen.__init__, **options):
    start(process, command, **options)
    if "sleep" in str(command):
        print(process.pid, flush=True)
        os.kill(os.getpid(), 9)

subprocess.Popen.__init__ = start_and_die
asyncio.run(child(json.loads(sys.argv[1]), os.environ, ".").__aenter__())
"""


@pytest.mark.real_program
def test_a_hook_a_language_server_and_a_draft_end_with_their_children_when_the_daemon_is_killed(world):
    def script(name):
        # Reading first makes sure that the daemon has got as far as talking to it.
        return f"read -r _; trap '' TERM HUP; sleep 600 & echo $$ $! > '{world.root}/{name}'; wait"

    def post(route, body):
        with contextlib.suppress(httpx2.TransportError):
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
    with ThreadPoolExecutor() as threads:
        threads.map(post, requests, requests.values())
        started = [pid for name in ("hook", "language", "draft") for pid in eventually(lambda name=name: pids(name))]
        assert all(map(is_alive, started))
        world.kill_daemon()
    eventually(lambda: not any(map(is_alive, started)))


@pytest.mark.parametrize("command", ["exec sleep 600", ["sleep", "600"]], ids=["a script", "a program"])
def test_a_child_ends_when_the_daemon_is_killed_before_it_has_learned_the_childs_pid(command):
    daemon = subprocess.run([sys.executable, "-c", DIES_AS_IT_STARTS, json.dumps(command)], stdout=subprocess.PIPE)
    assert daemon.returncode == -signal.SIGKILL
    eventually(lambda: not is_alive(int(daemon.stdout)))


def test_a_server_that_nobody_uses_is_stopped_without_an_error(tmp_path, monkeypatch, caplog):
    async def run():
        async with m.started(tmp_path) as daemon:
            await mcp_servers.add_server(daemon.writer, AddServer("idle", fake()))
            trial = await run_tool_trial(
                daemon.views, daemon.servers, daemon.bridges, TryTool(id="idle", tool="pid", confirmed=True), Caller()
            )
            await asyncio.to_thread(eventually, lambda: not is_alive(trial.result["content"][0]["text"]))

    monkeypatch.setattr(pool, "LINGER_SECONDS", 0.05)
    (tmp_path / "home").mkdir()
    # As the daemon does. Under anyio's own runner, a timer's callback may use anyio too.
    asyncio.run(run())
    assert [record.message for record in caplog.records if record.exc_info] == []
