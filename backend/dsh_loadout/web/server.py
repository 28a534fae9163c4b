"""Runs the daemon on a socket that is already listening, until it is asked to end or has nothing to do."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
import time
from collections.abc import Callable, Iterator
from logging.handlers import RotatingFileHandler

import uvicorn

from dsh_loadout.calls.sign_in import SignIns
from dsh_loadout.daemon.watches import following
from dsh_loadout.operations.sources import refresh_when_due
from dsh_loadout.operations.undo import forget_secrets
from dsh_loadout.operations.unused_folders import prune
from dsh_loadout.operations.writer import recover
from dsh_loadout.state.console import Console
from dsh_loadout.system import tokens
from dsh_loadout.system.home import Home
from dsh_loadout.system.limits import MESSAGE_BYTES, MIB
from dsh_loadout.web.app import create_app
from dsh_loadout.web.guard import Guard
from dsh_loadout.web.lifetime import Lifetime

IDLE_SECONDS = 600.0
IDLE_CHECKS = 20
CLOSING_SECONDS = 2
LOG_BYTES = MIB


class _Server(uvicorn.Server):
    """Sleeps until its lifetime is over, where uvicorn would wake ten times a second to look."""

    def __init__(self, config: uvicorn.Config, console: Console, lifetime: Lifetime) -> None:
        super().__init__(config)
        self._console, self._lifetime = console, lifetime

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def main_loop(self) -> None:
        await self._lifetime.over.wait()
        for operation in self._console.activity.running.values():
            operation.cancel()
        # Bridges are told why before their sockets close.
        await self._console.bridges.wait(lambda: not self._console.bridges.links)
        await asyncio.gather(self._console.servers.close(), self._console.languages.close())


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
    console = Console(home)
    with contextlib.closing(console.history), contextlib.closing(console.sessions), contextlib.closing(console.usage):
        recover(console)
        async with following(console):
            forget_secrets(console)
            sign_ins = SignIns(console)
            guard = Guard(create_app(console, lifetime, sign_ins), home, listener.getsockname()[1], sign_ins.expects)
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
            chores = asyncio.create_task(_do_chores(console, guard, lifetime, idle_seconds))
            refreshing = asyncio.create_task(refresh_when_due(console))
            ready()
            await _Server(config, console, lifetime).serve([listener])
            chores.cancel()
            refreshing.cancel()


async def _do_chores(console: Console, guard: Guard, lifetime: Lifetime, idle_seconds: float | None) -> None:
    await prune(console)
    await asyncio.to_thread(tokens.forget_expired, console.home)
    last_busy = time.monotonic()
    while idle_seconds:
        await asyncio.sleep(idle_seconds / IDLE_CHECKS)
        if console.pages.followers or console.plans.followers or console.activity.running:
            last_busy = time.monotonic()
        # With its home deleted, its lock means nothing and no client can find it.
        if time.monotonic() - max(last_busy, guard.last_admitted) > idle_seconds or not console.home.root.exists():
            lifetime.end(on_purpose=False)
