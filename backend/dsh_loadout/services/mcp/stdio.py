"""Carries MCP over a child's standard streams.

Unlike the SDK's transport, it keeps evidence for a diagnosis and ends the whole process tree.
"""

import asyncio
import contextlib
import os
import shutil
from collections.abc import AsyncIterator, Callable
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter
from pydantic import ValidationError

from dsh_loadout.services.mcp.diagnosis import Evidence
from dsh_loadout.services.mcp.envelopes import TOO_LARGE, UNREADABLE, PendingMessage, envelope_of, stand_in
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.services.stderr_tail import FINAL_OUTPUT_SECONDS, follow_stderr
from dsh_loadout.system.limits import MIB
from dsh_loadout.system.processes import Child, child, login_path

CHUNK_BYTES = 256 * 1024
NOISE_CHARACTERS = 4096
# This much on stdout with no message between is a flood, and ends the server.
FLOOD_BYTES = 2 * MIB
# A server that pours out lines is made to wait, so that it slows nobody but itself.
BURST_LINES = 32
SECONDS_PER_LINE = 0.0005
LONGEST_PAUSE_SECONDS = 0.1

Streams = tuple[Any, Any]
# Is called when the streams can carry no more, with the error of a task of ours if its death is why.
Lost = Callable[[BaseException | None], None]


@contextlib.asynccontextmanager
async def stdio_streams(launch: Launch, evidence: Evidence, lost: Lost) -> AsyncIterator[Streams]:
    declaration = launch.declaration
    environment = {**launch.environment, **declaration.env}
    path = environment.get("PATH", os.defpath)
    is_bare = not os.path.dirname(declaration.command)
    if is_bare and "PATH" not in declaration.env and not shutil.which(declaration.command, path=path):
        folders = [*path.split(os.pathsep), *(await login_path(environment)).split(os.pathsep)]
        environment["PATH"] = os.pathsep.join(filter(None, dict.fromkeys(folders)))
    inbox, received = anyio.create_memory_object_stream[SessionMessage | Exception]()
    sent, outbox = anyio.create_memory_object_stream[SessionMessage]()
    command = [declaration.command, *declaration.args]
    with inbox, received, sent, outbox:
        async with child(command, environment, declaration.cwd, takes_input=True, sandbox=launch.sandbox) as process:
            stdout = asyncio.create_task(_read_messages(process, inbox, evidence))
            stderr = asyncio.create_task(follow_stderr(process.stderr, evidence.keep_stderr))

            async def notice_the_end() -> None:
                ends: list[asyncio.Future[Any]] = [stdout, process.exited]
                await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.wait([*ends, stderr], timeout=FINAL_OUTPUT_SECONDS)
                evidence.exit_code = process.exited.result() if process.exited.done() else None
                lost(None)
                inbox.close()

            helpers = [asyncio.create_task(notice_the_end()), asyncio.create_task(_write_messages(process, outbox))]
            for task in (*helpers, stdout, stderr):
                lose_on_death(task, lost)
            try:
                yield received, sent
            finally:
                for task in (*helpers, stdout, stderr):
                    task.cancel()


def lose_on_death(task: asyncio.Task[None], lost: Lost) -> None:
    def ended(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():
            lost(task.exception())

    task.add_done_callback(ended)


async def _read_messages(
    process: Child, inbox: MemoryObjectSendStream[SessionMessage | Exception], evidence: Evidence
) -> None:
    pending, noise_bytes = PendingMessage(), 0
    while chunk := await process.stdout.read(CHUNK_BYTES):
        *lines, rest = chunk.split(b"\n")
        for end in lines:
            pending.add(end)
            line, is_oversized, pending = pending.content, pending.is_oversized, PendingMessage()
            if is_oversized:
                envelope = envelope_of(line)
                if not evidence.was_connected or (envelope.call is None and not envelope.is_request_or_notification):
                    # Any of the calls may be waiting for it.
                    evidence.oversized = True
                    return
                if envelope.call is None:
                    continue
                line = bytearray(stand_in(envelope.call, TOO_LARGE))
            # A banner with no line break runs straight into the first reply.
            start = 0 if line.startswith(b"{") else line.find(b'{"')
            message = _parse(line[start:]) if start >= 0 else None
            noise = line[:start] if message else line
            if noise.strip() and not evidence.noise:
                evidence.noise = noise[:NOISE_CHARACTERS].decode(errors="replace").strip()
            noise_bytes = 0 if message else noise_bytes + len(line) + 1
            if message:
                with contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                    await inbox.send(message)
        pending.add(rest)
        if pending.is_endless or (pending.is_oversized and not evidence.was_connected):
            evidence.oversized = True
            return
        if noise_bytes > FLOOD_BYTES:
            evidence.flooded = True
            return
        if len(lines) > BURST_LINES:
            await asyncio.sleep(min(len(lines) * SECONDS_PER_LINE, LONGEST_PAUSE_SECONDS))


def _parse(line: bytearray) -> SessionMessage | None:
    try:
        return SessionMessage(jsonrpc_message_adapter.validate_json(line, by_name=False))
    except ValidationError:
        call = envelope_of(line).call
        return (
            None if call is None else SessionMessage(jsonrpc_message_adapter.validate_json(stand_in(call, UNREADABLE)))
        )


async def _write_messages(process: Child, outbox: MemoryObjectReceiveStream[SessionMessage]) -> None:
    with contextlib.suppress(anyio.ClosedResourceError):
        async for item in outbox:
            # A closed pipe is reported, with the reason, by whoever notices the end.
            if not process.stdin.is_closing():
                process.stdin.write(item.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
                with contextlib.suppress(ConnectionError):
                    await process.stdin.drain()
