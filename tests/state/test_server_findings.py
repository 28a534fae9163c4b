"""What is remembered of a server, and what becomes of those who wait for one that cannot be started."""

import asyncio
import shutil
from pathlib import Path

import pytest

from dsh_loadout.services.mcp import sdk
from dsh_loadout.services.mcp.model import Unreachable
from dsh_loadout.state.launcher import Caller
from dsh_loadout.state.lookup import find_server
from tests.faults.machine import started
from tests.rig.files import write
from tests.rig.mcp import fake
from tests.rig.waiting import PATIENCE_SECONDS

RELEASED = Path(__file__).parents[1] / "fixtures/released/listings"


def test_a_listing_that_an_earlier_release_cached_is_kept_unless_it_was_taken_in_a_project(world):
    """Commit febe705 wrote these, with `each` last started in a project that gave it the tool `payroll`."""
    shutil.copytree(RELEASED, world.home.listings)
    servers = {
        "plain": {"command": "local-server"},
        "each": {"command": "local-server", "cwd": "${CLAUDE_PROJECT_DIR}"},
    }
    write(world.home.agents, {"mcp.json": {"mcpServers": servers}})
    assert world.json("explain")["tools"] == ["mcp__plain__facts", "mcp__plain__write"]


def test_a_connection_whose_task_dies_fails_its_callers_and_its_card_and_can_be_tried_again(tmp_path, monkeypatch):
    async def broken():
        raise ImportError("No module named 'mcp'")

    async def run():
        write(tmp_path, {"agents/mcp.json": {"mcpServers": {"one": fake()}}})
        async with started(tmp_path) as daemon:
            entry = find_server(daemon.inventory, "one")
            await daemon.bridges.wait(lambda: daemon.views.of(entry).service().health == "ready", PATIENCE_SECONDS)
            with monkeypatch.context() as patch:
                patch.setattr(sdk, "loaded", broken)
                with pytest.raises(Unreachable, match="ImportError"):
                    await daemon.servers.request(entry, Caller(), "tools/call", {"name": "pid"})
            assert daemon.views.of(entry).service().health == "failed"
            await daemon.servers.request(entry, Caller(), "tools/call", {"name": "pid"})
            assert daemon.views.of(entry).service().health == "connected"

    asyncio.run(run())
