"""Carries MCP over Streamable HTTP and over the older SSE transport."""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from typing import Any

import anyio
import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import LAST_EVENT_ID, MCP_SESSION_ID, streamable_http_client

from dsh_loadout.services.mcp.bodies import BodyKind, BoundedBody
from dsh_loadout.services.mcp.diagnosis import Evidence
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.services.mcp.resending import FOLLOWED_REDIRECTS, ResendGuard
from dsh_loadout.services.mcp.stdio import Lost, Streams, lose_on_death
from dsh_loadout.system.environment import proxy_for
from dsh_loadout.wire.base import Transport

_EVENTS = "text/event-stream"
_MCP_TYPES = ("application/json", _EVENTS)
_STREAMING = {"http": ("GET", "POST"), "sse": ("GET",)}

# The SDK turns an HTTP error into a vague protocol error. It sends in the caller's context, so the status can go here.
statuses: ContextVar[list[int]] = ContextVar("statuses")


class _Client(httpx2.AsyncClient):
    """Calls `post_failed` when a POST has failed for good, which is after any renewal of its token."""

    post_failed: Callable[[], None] | None = None

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        failed = self.post_failed if request.method == "POST" else None
        try:
            response = await super().send(request, **options)
        except httpx2.HTTPError:
            if failed:
                failed()
            raise
        if (
            failed
            and response.status_code >= 300
            and not (response.next_request and response.status_code in FOLLOWED_REDIRECTS)
        ):
            failed()
        return response


def http_client(launch: Launch, **options: Any) -> _Client:
    """Returns an HTTP client with the caller's proxy and certificates, not the daemon's."""
    environment = launch.environment
    authorities = environment.get("SSL_CERT_FILE")
    return _Client(
        trust_env=False,
        proxy=proxy_for(httpx2.URL(launch.declaration.url).host, environment),
        verify=ssl.create_default_context(cafile=authorities) if authorities else True,
        **options,
    )


@contextlib.asynccontextmanager
async def remote_streams(
    launch: Launch, transport: Transport, auth: httpx2.Auth | None, evidence: Evidence, lost: Lost
) -> AsyncIterator[Streams]:
    def doubt_the_session() -> None:
        evidence.is_session_in_doubt = True

    async def note(response: httpx2.Response) -> None:
        request, status = response.request, response.status_code
        if (token := request.headers.get("authorization", "").partition(" ")[2]) and token not in evidence.secrets:
            evidence.secrets.append(token)
        content_type = response.headers.get("content-type", "").lower()
        evidence.has_session |= MCP_SESSION_ID in request.headers
        # The SDK reads a body whole, whatever its type, unless it expects a stream.
        is_events = status == 200 and content_type.startswith(_EVENTS) and request.method in _STREAMING[transport]
        is_reply = request.method == "POST" or LAST_EVENT_ID in request.headers
        kind: BodyKind = "whole" if not is_events else "reply events" if is_reply else "events"
        # The end of the server's own stream is the only sign of its restart.
        response.stream = BoundedBody(response, kind, evidence, doubt_the_session if kind == "events" else None)
        # A Streamable HTTP server need not offer its optional GET stream, nor let a session be deleted.
        if transport == "http" and request.method != "POST":
            return
        is_mcp = status != 200 or content_type.startswith(_MCP_TYPES)
        is_dead_end = status in FOLLOWED_REDIRECTS and not response.has_redirect_location
        failed = status >= 400 or is_dead_end or (not is_mcp and (transport == "http" or request.method == "GET"))
        # A rejection counts no longer once a new token has been accepted.
        statuses.get([])[:] = [status] if failed else []
        if not evidence.was_connected:
            evidence.status = status if failed else None

    def client(**ignored: Any) -> httpx2.AsyncClient:
        # Every wait is bounded by the startup or the call timeout, and a quiet stream is not a fault.
        headers = launch.declaration.headers
        made = http_client(launch, headers=headers, auth=auth, timeout=None)
        guard = ResendGuard(made)
        made.event_hooks = {"request": [guard.check_request], "response": [guard.check_response, note]}
        if transport == "sse":
            # After such a failure the SDK sends nothing more, and tells nobody.
            made.post_failed = lambda: lost(None)
        return made

    url = launch.declaration.url
    async with contextlib.AsyncExitStack() as stack:
        if transport == "sse":
            opening = sse_client(url, httpx_client_factory=client, max_sse_event_size=None)  # type: ignore[arg-type]
        else:
            http = await stack.enter_async_context(client())
            opening = streamable_http_client(url, http_client=http, max_sse_event_size=None)
        arriving, sent = await stack.enter_async_context(opening)
        inbox, received = anyio.create_memory_object_stream[Any]()

        async def relay() -> None:
            """Forwards messages and reports the stream's end, which the SDK does not unless a request is waiting."""
            with contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                async for message in arriving:
                    await inbox.send(message)
                lost(None)
                inbox.close()

        with inbox, received:
            relaying = asyncio.create_task(relay())
            lose_on_death(relaying, lost)
            stack.callback(relaying.cancel)
            yield received, sent
