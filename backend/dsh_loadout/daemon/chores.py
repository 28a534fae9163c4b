"""Asks the owner of each table, from time to time, to delete what nothing needs any more."""

import asyncio
import contextlib
import time

from dsh_loadout.daemon.wiring import Daemon
from dsh_loadout.operations.unused_folders import delete_unused_folders
from dsh_loadout.system import tokens
from dsh_loadout.system.tokens import DAY_SECONDS
from dsh_loadout.system.waiting import surviving

TIDY_SECONDS = 300
# What is stored about a session or a resource that is gone stays this long after its last use, in case it comes back.
RETENTION_SECONDS = 90 * DAY_SECONDS


async def do_chores(daemon: Daemon) -> None:
    """Runs for as long as the daemon does. A chore that fails is logged, and keeps no other from being done."""
    with surviving("deleting unused folders"):
        await delete_unused_folders(daemon.writer)
    with surviving("sealing old credentials"):
        await daemon.writer.sealer.seal_old_credentials()
    while True:
        with surviving("forgetting expired tokens"):
            await asyncio.to_thread(tokens.forget_expired, daemon.home)
        with surviving("pruning the stores"):
            prune_stores(daemon, time.time() - RETENTION_SECONDS)
        with surviving("deleting unused caches"):
            await asyncio.to_thread(daemon.sandboxes.prune_caches, time.time() - RETENTION_SECONDS)
        for _ in range(DAY_SECONDS // TIDY_SECONDS):
            await asyncio.sleep(TIDY_SECONDS)
            with surviving("ending the sessions of exited harnesses"):
                daemon.endings.end_those_of_exited_harnesses()
            with surviving("forgetting unused projects"):
                daemon.inventory.update_projects()


def prune_stores(daemon: Daemon, before: float) -> None:
    daemon.session_store.prune(daemon.sessions, before)
    daemon.scopes.prune()
    # A bridge deletes such a file when its session starts, which some never do.
    for file in daemon.home.blank.glob("*"):
        with contextlib.suppress(FileNotFoundError):
            if file.stat().st_mtime < before:
                file.unlink()
    # With a damaged state file, a resource may only seem to be gone.
    if not daemon.writer.state_file.problem:
        daemon.usage.prune(daemon.inventory.entries, before)
        daemon.servers.prune_files(before)
