"""Serves the two WebSockets: one for pages and one for bridges."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncGenerator, Coroutine
from functools import partial
from typing import Any

import msgspec
from litestar import WebSocket, websocket
from litestar.exceptions import WebSocketDisconnect

from dsh_loadout.web.bridge_messages import converse
from dsh_loadout.web.routing import TheDaemon, TheLifetime
from dsh_loadout.wire import json_text
from dsh_loadout.wire.bridge import Bye, Hello

PROTOCOL = "loadout"
HELLO_SECONDS = 10

Socket = WebSocket[Any, Any, Any]

_hellos = msgspec.json.Decoder(Hello)

log = logging.getLogger(__name__)


@websocket("live")
async def live(socket: Socket, daemon: TheDaemon, lifetime: TheLifetime) -> None:
    tables = socket.query_params.get("tables")
    await _accept(socket)
    messages = daemon.pages.follow(frozenset(tables.split(",")) if tables else None)
    await _until_first(_forward(messages, socket), _drain(socket), lifetime.over.wait())


@websocket("bridge")
async def bridge_socket(socket: Socket, daemon: TheDaemon, lifetime: TheLifetime) -> None:
    await _accept(socket)
    with contextlib.suppress(WebSocketDisconnect, TimeoutError):
        try:
            hello = json_text.decode(await asyncio.wait_for(socket.receive_text(), HELLO_SECONDS), _hellos)
        except msgspec.DecodeError as error:
            log.warning("A bridge's hello could not be read: %s", error)
            await _send(socket, Bye("protocol"))
            return
        with daemon.bridges.connected(hello, partial(_send, socket)) as bridge:
            # Before the first plan, so that it can say which servers are worth waiting for.
            daemon.servers.retry_failed(hello.environment)
            plans = _forward(daemon.shared_plan.follow(), socket)
            await _until_first(plans, converse(daemon, bridge, socket.receive_text), lifetime.over.wait())
            if lifetime.on_purpose:
                await _send(socket, Bye("stopped"))


async def _accept(socket: Socket) -> None:
    await socket.accept(PROTOCOL if PROTOCOL in socket.scope["subprotocols"] else None)


async def _send(socket: Socket, message: object) -> None:
    # Whoever is receiving from the socket learns that it has closed.
    with contextlib.suppress(WebSocketDisconnect, OSError):
        await socket.send_text(json_text.encode(message).decode())


async def _forward(messages: AsyncGenerator[bytes, None], socket: Socket) -> None:
    async with contextlib.aclosing(messages):
        async for message in messages:
            await socket.send_text(message.decode())


async def _drain(socket: Socket) -> None:
    while True:
        await socket.receive_text()


async def _until_first(*work: Coroutine[Any, Any, object]) -> None:
    tasks = [asyncio.create_task(item) for item in work]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        results = await asyncio.gather(*tasks, return_exceptions=True)
    for result in results:
        # The server reports a send to a closed socket as an OSError.
        if isinstance(result, Exception) and not isinstance(result, WebSocketDisconnect | OSError):
            raise result
