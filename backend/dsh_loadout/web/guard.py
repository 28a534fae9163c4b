"""Checks the Host, Origin, token and content type of every request and WebSocket.

It wraps the whole application, so a new route is guarded without anyone remembering to. Only the page's own files need
no token, and they are served without ever reaching the application.
"""

import time
from collections.abc import Callable, Mapping
from typing import Any, cast
from urllib.parse import parse_qs

import msgspec
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send

from dsh_loadout.calls.sign_in import CALLBACK
from dsh_loadout.system import tokens
from dsh_loadout.system.home import Home
from dsh_loadout.web.errors import STATUSES, failure
from dsh_loadout.web.page import respond, serve_page
from dsh_loadout.wire.base import API
from dsh_loadout.wire.problems import Fault, Problem

# A browser cannot set a header on a WebSocket, and a URL ends up in logs. So the token travels as a subprotocol.
TOKEN_PROTOCOL = "bearer."
# A page's signature opens only the route that gives it a new token.
RENEWAL = f"{API}tokens/register"


class Guard:
    def __init__(self, api: ASGIApp, home: Home, port: int, expects_sign_in: Callable[[str], bool]) -> None:
        self._expects_sign_in = expects_sign_in
        self.last_admitted = time.monotonic()
        self._api, self._home = api, home
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        is_http = scope["type"] == ScopeType.HTTP
        is_page = is_http and not scope["path"].startswith(API)
        problem = self._check_sender(scope, headers) or (None if is_page else self._check_caller(scope, headers))
        if problem:
            body = msgspec.json.encode(failure(problem))
            if is_http:
                challenge = {"www-authenticate": f'Bearer run="{tokens.run_id()}"'}
                more = challenge if problem.code is Fault.UNAUTHORIZED else {}
                await respond(send, STATUSES[problem.code], {"content-type": "application/json"} | more, body)
            else:
                await send({"type": "websocket.close", "code": 1008, "reason": problem.code})
        elif is_page:
            await serve_page(scope["path"], headers, send)
        else:
            self.last_admitted = time.monotonic()
            await self._api(scope, receive, send)

    def _check_sender(self, scope: Scope, headers: Mapping[str, str]) -> Problem | None:
        host = headers.get("host", "")
        if host not in self._hosts:
            return Fault.FOREIGN_REQUEST.at(scope["path"], header="Host")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return Fault.FOREIGN_REQUEST.at(scope["path"], header="Origin")
        return None

    def _check_caller(self, scope: Scope, headers: Mapping[str, str]) -> Problem | None:
        details = cast("dict[str, Any]", scope)
        if CALLBACK in (scope["path"], scope["path"].rpartition("/")[0]) and details.get("method") == "GET":
            # A browser that an authorization server sends back has no token. It has the `state` that we made up.
            states = parse_qs(scope["query_string"].decode("latin-1")).get("state", [""])
            return None if self._expects_sign_in(states[0]) else Fault.UNAUTHORIZED.at(CALLBACK)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            offered = (name for name in details.get("subprotocols", ()) if name.startswith(TOKEN_PROTOCOL))
            token = next(offered, "").removeprefix(TOKEN_PROTOCOL)
        if not token or not self._admits(token.strip(), scope["path"], headers["host"]):
            return Fault.UNAUTHORIZED.at(scope["path"])
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if details.get("method", "GET") not in ("GET", "HEAD") and media_type != "application/json":
            return Fault.NOT_JSON.at(scope["path"])
        return None

    def _admits(self, token: str, path: str, host: str) -> bool:
        return tokens.admit(self._home, token) or (
            path == RENEWAL and tokens.admit_signature(self._home, token, f"http://{host}")
        )
