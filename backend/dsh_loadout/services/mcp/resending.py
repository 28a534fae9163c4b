"""Keeps the SDK from sending a tool call again after a redirect or a new token, unless the first was not acted on.

A server turns a request away at its door whatever the request is. If it lets a ping in, the answer to the call came
from the tool itself, which may have acted first.
"""

import asyncio
import contextlib
import secrets

import httpx2
import msgspec
from mcp.client.oauth import OAuthError

FOLLOWED_REDIRECTS = (307, 308)
PING_SECONDS = 2

_RENEWING = (401, 403)
_MAY_HAVE_ACTED = "loadout_may_have_acted"
# These describe the call's own body.
_NOT_FOR_A_PING = ("content-length", "mcp-method", "mcp-name")


class _Message(msgspec.Struct):
    method: str = ""


class ResendGuard:
    """Gives the two hooks of one HTTP client."""

    def __init__(self, client: httpx2.AsyncClient) -> None:
        self._client = client
        self._moved: set[httpx2.URL] = set()

    async def check_request(self, request: httpx2.Request) -> None:
        # The token has been renewed by now, so the next call has a good one.
        if request.extensions.get(_MAY_HAVE_ACTED):
            raise OAuthError("The call may have run, so it was not sent again", reason="interrupted")

    async def check_response(self, response: httpx2.Response) -> None:
        request, status = response.request, response.status_code
        is_redirect = status in FOLLOWED_REDIRECTS
        if request.method != "POST" or not (is_redirect or (status in _RENEWING and self._client.auth)):
            return
        if is_redirect and request.url in self._moved:
            return
        if msgspec.json.decode(await request.aread(), type=_Message).method != "tools/call":
            self._moved.update([request.url] * is_redirect)
        elif await self._status_of_ping(request) != status:
            request.extensions[_MAY_HAVE_ACTED] = True
            response.headers.pop("location", None)

    async def _status_of_ping(self, call: httpx2.Request) -> int | None:
        headers = {name: value for name, value in call.headers.items() if name not in _NOT_FOR_A_PING}
        ping = {"jsonrpc": "2.0", "id": secrets.token_hex(), "method": "ping"}
        with contextlib.suppress(httpx2.HTTPError, TimeoutError):
            async with (
                asyncio.timeout(PING_SECONDS),
                self._client.stream("POST", call.url, headers=headers, json=ping, auth=None) as response,
            ):
                return response.status_code
        return None
