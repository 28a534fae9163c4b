"""Carries MCP over Streamable HTTP and over the older SSE transport."""

import asyncio
import contextlib
import math
import ssl
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from typing import Any

import anyio
import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from dsh_loadout.services.mcp.diagnosis import Evidence
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.services.mcp.stdio import Streams
from dsh_loadout.system.environment import proxy_for
from dsh_loadout.system.limits import MESSAGE_BYTES
from dsh_loadout.wire.base import Transport

_EVENTS = "text/event-stream"
_MCP_TYPES = ("application/json", _EVENTS)
_STREAMING = {"http": ("GET", "POST"), "sse": ("GET",)}

# The SDK turns an HTTP error into a vague protocol error. It sends in the caller's context, so the status can go here.
statuses: ContextVar[list[int]] = ContextVar("statuses")


class _BoundedBody(httpx2.AsyncByteStream):
    """Wraps a response's body and decompresses it, so that the limit applies to the decompressed size."""

    def __init__(self, response: httpx2.Response, limit: float, evidence: Evidence) -> None:
        self._codings = response.headers.pop("content-encoding", "")
        self._coded = httpx2.Response(200, headers={"content-encoding": self._codings}, stream=response.stream)
        self._limit, self._evidence = limit, evidence

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # One compression inside another can be worked at for hours without giving a byte to count.
        if "," in self._codings:
            raise httpx2.DecodingError("The body is compressed more than once")
        size = 0
        async with contextlib.aclosing(self._coded.aiter_bytes()) as chunks:
            async for chunk in chunks:
                size += len(chunk)
                if max(size, self._coded.num_bytes_downloaded) > self._limit:
                    self._evidence.oversized = True
                    raise httpx2.ReadError("The body is too large")
                yield chunk
                if self._codings:
                    # One read from the network can expand to many chunks, with no wait between them.
                    await asyncio.sleep(0)

    async def aclose(self) -> None:
        await self._coded.aclose()


def http_client(launch: Launch, **options: Any) -> httpx2.AsyncClient:
    """Returns an HTTP client with the caller's proxy and certificates, not the daemon's."""
    environment = launch.environment
    authorities = environment.get("SSL_CERT_FILE")
    return httpx2.AsyncClient(
        trust_env=False,
        proxy=proxy_for(httpx2.URL(launch.declaration.url).host, environment),
        verify=ssl.create_default_context(cafile=authorities) if authorities else True,
        **options,
    )


@contextlib.asynccontextmanager
async def remote_streams(
    launch: Launch, transport: Transport, auth: httpx2.Auth | None, evidence: Evidence, lost: Callable[[], None]
) -> AsyncIterator[Streams]:
    async def note(response: httpx2.Response) -> None:
        request, status = response.request, response.status_code
        if (token := request.headers.get("authorization", "").partition(" ")[2]) and token not in evidence.secrets:
            evidence.secrets.append(token)
        content_type = response.headers.get("content-type", "").lower()
        # The SDK bounds each event of a stream that it expects, but reads any other body whole, whatever its type.
        is_events = status == 200 and content_type.startswith(_EVENTS) and request.method in _STREAMING[transport]
        response.stream = _BoundedBody(response, math.inf if is_events else MESSAGE_BYTES, evidence)
        # A Streamable HTTP server need not offer its optional GET stream, nor let a session be deleted.
        if transport == "http" and request.method != "POST":
            return
        is_mcp = status != 200 or content_type.startswith(_MCP_TYPES)
        failed = status >= 400 or (not is_mcp and (transport == "http" or request.method == "GET"))
        if failed:
            statuses.get([]).append(status)
        if not evidence.was_connected:
            evidence.status = status if failed else None

    def client(**ignored: Any) -> httpx2.AsyncClient:
        # Every wait is bounded by the startup or the call timeout, and a quiet stream is not a fault.
        headers = launch.declaration.headers
        return http_client(launch, headers=headers, auth=auth, timeout=None, event_hooks={"response": [note]})

    url = launch.declaration.url
    async with contextlib.AsyncExitStack() as stack:
        if transport == "sse":
            opening = sse_client(url, httpx_client_factory=client, max_sse_event_size=MESSAGE_BYTES)  # type: ignore[arg-type]
        else:
            http = await stack.enter_async_context(client())
            opening = streamable_http_client(url, http_client=http, max_sse_event_size=MESSAGE_BYTES)
        arriving, sent = await stack.enter_async_context(opening)
        inbox, received = anyio.create_memory_object_stream[Any]()

        async def relay() -> None:
            """Forwards messages and reports the stream's end, which the SDK does not unless a request is waiting."""
            with contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                async for message in arriving:
                    await inbox.send(message)
                lost()
                inbox.close()

        with inbox, received:
            stack.callback(asyncio.create_task(relay()).cancel)
            yield received, sent
