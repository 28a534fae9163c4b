"""Runs the daemon on a socket that is already listening, until it is asked to end or has nothing to do."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import socket
import time
from collections.abc import Callable, Iterator
from logging.handlers import RotatingFileHandler

import uvicorn

from dsh_loadout.daemon.chores import do_chores
from dsh_loadout.daemon.wiring import Daemon
from dsh_loadout.operations.sources import refresh_when_due
from dsh_loadout.system.caches import write_cache
from dsh_loadout.system.home import Home
from dsh_loadout.system.limits import MESSAGE_BYTES, MIB
from dsh_loadout.system.waiting import keep_running
from dsh_loadout.web.app import create_app
from dsh_loadout.web.guard import Guard
from dsh_loadout.web.lifetime import Lifetime

IDLE_SECONDS = 600.0
IDLE_CHECKS = 20
CLOSING_SECONDS = 2
LOG_BYTES = MIB


class _Server(uvicorn.Server):
    """Sleeps until its lifetime is over, where uvicorn would wake ten times a second to look."""

    def __init__(self, config: uvicorn.Config, daemon: Daemon, lifetime: Lifetime) -> None:
        super().__init__(config)
        self._daemon, self._lifetime = daemon, lifetime

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def main_loop(self) -> None:
        await self._lifetime.over.wait()
        if self._lifetime.on_purpose:
            # A busy harness may lose our last message with the socket, and would then start another daemon.
            write_cache(self._daemon.home.stopped_file, os.getpid())
        for operation in self._daemon.activity.running.values():
            operation.cancel()
        # Bridges are told why before their sockets close.
        await self._daemon.bridges.wait(lambda: not self._daemon.bridges.connections)
        await self._daemon.stop_servers()


def run(home: Home, listener: socket.socket, *, on_demand: bool, ready: Callable[[], None]) -> None:
    handler = RotatingFileHandler(home.log_file, maxBytes=LOG_BYTES, backupCount=1, delay=True)
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s %(message)s")
    # The SDK logs addresses and a server's own words, unredacted. What went wrong reaches the page instead.
    for name in ("mcp", "client"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)

    async def until_signalled() -> None:
        lifetime, loop = Lifetime(), asyncio.get_running_loop()
        signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(lifetime.end, True))
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(lifetime.end, False))
        await serve(home, listener, lifetime, IDLE_SECONDS if on_demand else None, settled)

    def settled() -> None:
        # What is loaded by now lives as long as the daemon, and walking it would stall every later collection.
        gc.freeze()
        gc.enable()
        ready()

    asyncio.run(until_signalled())


async def serve(
    home: Home, listener: socket.socket, lifetime: Lifetime, idle_seconds: float | None, ready: Callable[[], None]
) -> None:
    daemon = Daemon(home)
    with daemon.watches.armed():
        async with daemon.opened():
            guard = Guard(create_app(daemon, lifetime), home, listener.getsockname()[1], daemon.sign_ins.expects)
            config = uvicorn.Config(
                guard,
                interface="asgi3",
                lifespan="off",
                ws="websockets-sansio",
                ws_max_size=MESSAGE_BYTES,
                # On loopback, compressing costs more than it saves.
                ws_per_message_deflate=False,
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=CLOSING_SECONDS,
            )
            refreshing = keep_running("refreshing the sources", lambda: refresh_when_due(daemon.writer))
            work = [daemon.watches.run(), do_chores(daemon), refreshing]
            work += [_end_when_idle(daemon, guard, lifetime, idle_seconds)] if idle_seconds else []
            tasks = list(map(asyncio.create_task, work))
            try:
                ready()
                await _Server(config, daemon, lifetime).serve([listener])
            finally:
                for task in tasks:
                    task.cancel()


async def _end_when_idle(daemon: Daemon, guard: Guard, lifetime: Lifetime, idle_seconds: float) -> None:
    last_busy = time.monotonic()
    while True:
        await asyncio.sleep(idle_seconds / IDLE_CHECKS)
        if daemon.pages.followers or daemon.shared_plan.followers or daemon.activity.running:
            last_busy = time.monotonic()
        # With its home deleted, its lock means nothing and no client can find it.
        if time.monotonic() - max(last_busy, guard.last_admitted) > idle_seconds or not daemon.home.root.exists():
            lifetime.end(on_purpose=False)
