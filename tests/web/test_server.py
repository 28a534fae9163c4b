import asyncio
import glob
import json
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.asyncio.client import connect

from dsh_loadout.web.lifetime import Lifetime
from dsh_loadout.web.server import serve
from dsh_loadout.wire.base import API
from tests.rig.waiting import eventually

pytestmark = pytest.mark.real_program


def test_commands_that_start_at_once_share_one_daemon(world):
    with ThreadPoolExecutor() as pool:
        addresses = set(pool.map(lambda _: world.run("token").stderr, range(4)))
    assert addresses == {f"The API is at {world.daemon.url}{API}\n"}
    # The others give up. One that was still starting would take over when the test ends the first.
    mark = world.home.root / str(uuid.uuid4())
    mark.touch()
    eventually(lambda: len(glob.glob(f"/proc/[0-9]*/cwd/{mark.name}")) <= 1)


def test_the_daemon_keeps_its_port_across_a_stop_and_a_kill(world):
    url = world.start()
    world.cli("stop")
    assert world.daemon is None
    assert world.start() == url
    world.kill_daemon()
    assert world.start() == url


@pytest.mark.parametrize(("version", "is_replaced"), [("0.0.9", True), ("99.0.0", False)])
def test_only_an_older_daemon_is_replaced(world, version, is_replaced):
    world.start()
    record = json.loads(world.home.daemon_file.read_text())
    world.home.daemon_file.write_text(json.dumps(record | {"version": version}))
    world.cli("history")
    assert (world.daemon.pid != record["pid"]) == is_replaced


def test_a_workspace_cannot_supply_the_daemons_code(world):
    (world.workspace / "litestar.py").write_text("raise SystemExit(9)")
    assert world.run("history", env=world.environment | {"PYTHONPATH": str(world.workspace)}).returncode == 0


@pytest.mark.anyio
async def test_an_idle_daemon_ends_but_not_while_a_page_is_open(world):
    world.home.create()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"ws://127.0.0.1:{listener.getsockname()[1]}{API}live"
        daemon = asyncio.create_task(serve(world.home, listener, Lifetime(), 0.5, lambda: None))
        async with connect(address, subprotocols=["loadout", f"bearer.{world.token}"], proxy=None):
            assert not (await asyncio.wait([daemon], timeout=1))[0]
        await daemon
