"""Bounds what a server sends over HTTP. A reply past the limit becomes an error for its own call."""

import asyncio
import contextlib
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from typing import Literal

import httpx2

from dsh_loadout.services.mcp.diagnosis import Evidence
from dsh_loadout.services.mcp.envelopes import TOO_LARGE, PendingMessage, envelope_of, stand_in
from dsh_loadout.system.limits import MESSAGE_BYTES

# A body is the events that answer one request, a stream of any events, or anything else.
BodyKind = Literal["reply events", "events", "whole"]

_EVENT_END = re.compile(rb"\n\r?\n|\r\r")


class BoundedBody(httpx2.AsyncByteStream):
    """Wraps a response's body and decompresses it, so that the limit applies to the decompressed size."""

    def __init__(
        self, response: httpx2.Response, kind: BodyKind, evidence: Evidence, closed: Callable[[], None] | None = None
    ) -> None:
        self._codings = response.headers.pop("content-encoding", "")
        self._coded = httpx2.Response(200, headers={"content-encoding": self._codings}, stream=response.stream)
        self._kind, self._evidence, self._closed = kind, evidence, closed

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # One compression inside another can be worked at for hours without giving a byte to count.
        if "," in self._codings:
            raise httpx2.DecodingError("The body is compressed more than once")
        async with contextlib.aclosing(self._whole() if self._kind == "whole" else self._events()) as parts:
            async for part in parts:
                yield part

    async def aclose(self) -> None:
        await self._coded.aclose()
        if self._closed:
            self._closed()

    async def _chunks(self) -> AsyncGenerator[bytes, None]:
        async with contextlib.aclosing(self._coded.aiter_bytes()) as chunks:
            async for chunk in chunks:
                yield chunk
                if self._codings:
                    # One read from the network can expand to many chunks, with no wait between them.
                    await asyncio.sleep(0)

    async def _whole(self) -> AsyncGenerator[bytes, None]:
        body = PendingMessage()
        async with contextlib.aclosing(self._chunks()) as chunks:
            async for chunk in chunks:
                body.add(chunk)
                if body.is_oversized or self._coded.num_bytes_downloaded > MESSAGE_BYTES:
                    if not self._evidence.was_connected:
                        raise self._too_large()
                    yield stand_in(None, TOO_LARGE)
                    return
        yield bytes(body.content)

    async def _events(self) -> AsyncGenerator[bytes, None]:
        event = PendingMessage()
        async with contextlib.aclosing(self._chunks()) as chunks:
            async for chunk in chunks:
                # The blank line that ends an event may have begun in the last chunk.
                text, start = bytes(event.content[-2:]) + chunk, len(event.content[-2:])
                for end in _EVENT_END.finditer(text):
                    event.add(text[start : end.end()])
                    yield self._instead_of(event) if event.is_oversized else bytes(event.content)
                    event, start = PendingMessage(), end.end()
                event.add(text[start:])
                if event.is_endless or (event.is_oversized and not self._evidence.was_connected):
                    yield self._unattributed()
                    return

    def _instead_of(self, event: PendingMessage) -> bytes:
        envelope = envelope_of(event.content)
        if envelope.is_request_or_notification:
            return b""
        return self._unattributed() if envelope.call is None else _error_event(envelope.call)

    def _unattributed(self) -> bytes:
        """Fails the request that the stream answers. On any other stream, all calls may be waiting, so it ends."""
        if self._kind == "events":
            raise self._too_large()
        return _error_event(None)

    def _too_large(self) -> httpx2.ReadError:
        self._evidence.oversized = True
        return httpx2.ReadError("The body is too large")


def _error_event(call: int | str | None) -> bytes:
    return b"data: %s\n\n" % stand_in(call, TOO_LARGE)
