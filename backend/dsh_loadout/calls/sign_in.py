"""Carries out an OAuth sign-in, from the user's click to the callback. A callback is admitted once, by its `state`."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from dsh_loadout.services.mcp.callback_ports import CallbackPorts, callback_address
from dsh_loadout.state.activity import Activity
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import Caller, Launcher
from dsh_loadout.state.lookup import find_server, require_not_harness_owned, require_server
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.wire.base import API
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import SignIn, SignInPage

CALLBACK = f"{API}oauth/callback"
SIGN_IN_SECONDS = 600


class _Pending(NamedTuple):
    expires: float
    finish: Callable[[str], Awaitable[str]]
    server: str
    callback: str
    port: int | None


class SignIns:
    def __init__(self, inventory: Inventory, servers: McpServers, launcher: Launcher, activity: Activity) -> None:
        self._inventory, self._servers, self._launcher, self._activity = inventory, servers, launcher, activity
        self._pending: dict[str, _Pending] = {}
        self._ports = CallbackPorts(lambda state: self._pending[state].callback if self.expects(state) else None)

    def expects(self, state: str) -> bool:
        return state in self._pending and self._pending[state].expires > time.monotonic()

    async def begin(self, request: SignIn) -> SignInPage:
        entry, server = require_server(require_not_harness_owned(find_server(self._inventory, request.id)))
        if not (request.redirect_uri.startswith(("http://", "https://")) and request.redirect_uri.endswith(CALLBACK)):
            raise Refusal(Fault.BAD_URL.at(CALLBACK, field="redirectUri"), "redirectUri")
        if not server.declaration.uses_oauth():
            raise Fault.SIGN_IN_FAILED.refusal(entry.name, reason=Phrase.NO_OAUTH)
        launch = await self._launcher.launch(entry, Caller(request.environment))
        grants = await self._servers.pool.grants()
        port = server.declaration.oauth.callback_port or None
        redirect_uri = callback_address(port) if port else request.redirect_uri
        if port:
            # A port that is taken must be found before the old grant is dropped.
            await self._ports.open(port)
        try:
            url, state, auth = await grants.begin(launch, redirect_uri, again=request.again)
        finally:
            self._prune()
            if request.again:
                self._servers.recheck(entry.id, request.environment)

        async def finish(rest: str) -> str:
            with self._activity.track("sign-in", [entry.name], request.ticket) as operation:
                await grants.finish(launch, auth, redirect_uri + rest)
                self._servers.recheck(entry.id, request.environment)
                self._activity.record(operation)
            return entry.name

        self._pending[state] = _Pending(
            time.monotonic() + SIGN_IN_SECONDS, finish, entry.id, request.redirect_uri, port
        )
        if port:
            await self._ports.open(port)
            asyncio.get_running_loop().call_later(SIGN_IN_SECONDS + 1, self._prune)
        return SignInPage(url)

    async def finish(self, state: str, rest: str) -> str:
        """Completes a sign-in and returns the server's name. `rest` is the address after the callback's own path."""
        if not self.expects(state):
            raise Fault.UNAUTHORIZED.refusal(CALLBACK)
        pending = self._pending.pop(state)
        # Other programs use the same port, so an abandoned try at this server must not keep it.
        if pending.port:
            self._pending = {key: other for key, other in self._pending.items() if other.server != pending.server}
        self._prune()
        return await pending.finish(rest)

    def _prune(self) -> None:
        """Forgets the sign-ins that have expired, and closes each port that none is waiting on."""
        self._pending = {key: pending for key, pending in self._pending.items() if self.expects(key)}
        self._ports.keep_only({pending.port for pending in self._pending.values()})
