"""Reads and writes language server messages on a pipe: a header with a length, and then JSON."""

import asyncio
import re
from typing import Any

import msgspec

from dsh_loadout.services.mcp.diagnosis import oversized
from dsh_loadout.system.limits import MESSAGE_BYTES
from dsh_loadout.wire.problems import Refusal

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


def framed(message: dict[str, Any]) -> bytes:
    body = msgspec.json.encode({"jsonrpc": "2.0", **message})
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


async def read_message(stream: asyncio.StreamReader, name: str) -> dict[str, Any]:
    length = int(_LENGTH.findall(await stream.readuntil(b"\r\n\r\n"))[-1])
    if length > MESSAGE_BYTES:
        raise Refusal(oversized(name))
    return msgspec.json.decode(await stream.readexactly(length), type=dict[str, Any])
