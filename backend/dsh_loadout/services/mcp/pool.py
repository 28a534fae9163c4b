"""Starts a server when it is first needed, shares it, brings it back when it dies, and stops it when nobody needs it.

A server is never stopped for idleness while a session that has used it lives: it may be holding that session's state.
"""

import asyncio
import contextlib
import itertools
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Literal

from dsh_loadout.formats.redaction import redact
from dsh_loadout.services.mcp import sdk
from dsh_loadout.services.mcp.model import ConnectionMode, Launch, Listing, SessionForgotten, Unreachable
from dsh_loadout.services.mcp.results import masked_result
from dsh_loadout.system.waiting import report_death
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Diagnosis, Json

if TYPE_CHECKING:
    from mcp.client.oauth import OAuthStore

    from dsh_loadout.services.mcp.connection import Connection
    from dsh_loadout.services.mcp.oauth import Grants

FIRST_RETRY_SECONDS = 0.5
LONGEST_RETRY_SECONDS = 30.0
MOST_RETRIES = 10
# A connection that lasted this long starts its count of retries afresh.
STEADY_SECONDS = 30.0
# A server stays up this long after a call, so that the next short run or trial finds the server still there.
LINGER_SECONDS = 60.0
_NEEDS_THE_USER = (Fault.SIGN_IN_NEEDED, Fault.HTTP_401, Fault.HTTP_403, Fault.PROGRAM_MISSING, Fault.ONLY_NOISE)

Phase = Literal["connecting", "connected", "reconnecting"]


class Observer:
    """Receives one server's events. This base class ignores them."""

    def known_mode(self) -> ConnectionMode | None:
        return None

    def listed(self, listing: Listing, launch: Launch) -> None: ...
    def failed(self, diagnosis: Diagnosis, project: str | None) -> None: ...
    def changed(self) -> None: ...


class Slot:
    """Keeps one launch of a server connected, through all its reconnections."""

    def __init__(self, launch: Launch, observer: Observer, pool: "Pool", after: list[asyncio.Task[None]]) -> None:
        self.launch = launch
        self.sessions: set[tuple[str, str]] = set()
        self.phase: Phase = "connecting"
        self.retries = 0
        self.is_stopped = False
        self.connection: Connection | None = None
        self._observer = observer
        self._users = 0
        self._kept_until = 0.0
        self._waiting: list[asyncio.Future[Listing]] = []
        self._hurry = asyncio.Event()
        self._linger: asyncio.TimerHandle | None = None
        self.task = asyncio.create_task(self._run(pool, after))

    async def request(self, method: str, params: Json, seconds: float) -> Json:
        async with self._in_use(LINGER_SECONDS):
            while not (self.connection and self.connection.is_open):
                await self._next_listing()
            connection = self.connection
            result = await connection.request(method, params, seconds)
            given = connection.given()
            return masked_result(result, given) if given else result

    async def check(self) -> Listing:
        """Lists afresh, over the open connection if there is one."""
        async with self._in_use(0):
            if self.connection and self.connection.is_open:
                self.connection.list_again()
            return await self._next_listing()

    def secrets(self) -> list[str]:
        """Returns the launch's secrets, and any access token that the connection has sent."""
        return self.connection.evidence.secrets if self.connection else self.launch.secrets

    def stop(self) -> None:
        self.is_stopped = True
        self._hurry.set()
        if self._linger:
            self._linger.cancel()
        if self.connection:
            self.connection.stop()

    def stop_when_idle(self, seconds: float) -> None:
        if self._linger:
            self._linger.cancel()
        self._kept_until = max(self._kept_until, time.monotonic() + seconds)
        if not (self._users or self.sessions or self.is_stopped):
            remaining = self._kept_until - time.monotonic()
            if remaining > 0:
                self._linger = asyncio.get_running_loop().call_later(remaining, self.stop_when_idle, 0)
            else:
                self.stop()

    @contextlib.asynccontextmanager
    async def _in_use(self, linger: float) -> AsyncIterator[None]:
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            self.stop_when_idle(linger if self.phase == "connected" else 0)

    async def _next_listing(self) -> Listing:
        if self.is_stopped:
            raise Unreachable(self._stopped())
        self._waiting.append(asyncio.get_running_loop().create_future())
        self._hurry.set()
        return await self._waiting[-1]

    async def _run(self, pool: "Pool", after: list[asyncio.Task[None]]) -> None:
        """Runs the connections. However it ends, everyone who waits is answered and the next caller starts afresh."""
        ending = self._stopped()
        try:
            if after:
                await asyncio.wait(after)
            await self._keep_connected(await pool.grants())
        except Exception as error:
            masked = partial(redact, known=self.launch.secrets)
            problem = error.problem if isinstance(error, Refusal) else report_death(self.launch.name, error, masked)
            ending = Diagnosis(problem, "", None)
            self.is_stopped = True
            self._observer.failed(ending, self.launch.project)
        finally:
            self.is_stopped = True
            self._answer(Unreachable(ending))

    async def _keep_connected(self, grants: "Grants") -> None:
        from dsh_loadout.services.mcp.connection import Connection

        has_worked = False
        while not self.is_stopped:
            started = time.monotonic()
            self.connection = Connection(self.launch, grants, self._observer.known_mode(), self._listed)
            diagnosis = await self.connection.run()
            if diagnosis is None:
                break
            was_connected = self.connection.evidence.was_connected
            has_worked |= was_connected
            self.retries = 1 if was_connected and time.monotonic() - started > STEADY_SECONDS else self.retries + 1
            # Whoever came while a working connection was ending has not had an attempt of their own yet.
            is_awaited = was_connected and any(not waiter.done() for waiter in self._waiting) and self.retries == 1
            is_wanted = has_worked and bool(self.sessions) and diagnosis.problem.code not in _NEEDS_THE_USER
            self.is_stopped |= not (is_awaited or (is_wanted and self.retries <= MOST_RETRIES))
            self.phase = "reconnecting"
            self._observer.failed(diagnosis, self.launch.project)
            if not is_awaited:
                self._answer(Unreachable(diagnosis))
                self._hurry.clear()
                delay = min(FIRST_RETRY_SECONDS * 2 ** (self.retries - 1), LONGEST_RETRY_SECONDS)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._hurry.wait(), 0 if self.is_stopped else delay)

    def _listed(self, listing: Listing) -> None:
        if self.is_stopped:
            return
        self.phase = "connected"
        self._observer.listed(listing, self.launch)
        self._answer(listing)

    def _answer(self, outcome: Listing | Unreachable) -> None:
        waiting, self._waiting = self._waiting, []
        for waiter in (each for each in waiting if not each.done()):
            if isinstance(outcome, Unreachable):
                waiter.set_exception(outcome)
            else:
                waiter.set_result(outcome)

    def _stopped(self) -> Diagnosis:
        return Diagnosis(Fault.CONNECTION_LOST.at(self.launch.name), "", None)


class Pool:
    def __init__(self, grant_store: "OAuthStore") -> None:
        self._grant_store = grant_store
        self._grants: Grants | None = None
        self._slots: dict[str, list[Slot]] = {}
        self._drafts = itertools.count()

    async def grants(self) -> "Grants":
        await sdk.loaded()
        from dsh_loadout.services.mcp.oauth import Grants

        self._grants = self._grants or Grants(self._grant_store)
        return self._grants

    def slots(self, server_id: str) -> list[Slot]:
        return [slot for slot in self._slots.get(server_id, ()) if not slot.is_stopped]

    def slot(self, server_id: str, launch: Launch, observer: Observer) -> Slot:
        for slot in self.slots(server_id):
            if slot.launch.key == launch.key:
                return slot
        # Two of the same server at once may fight over a port or a lock.
        earlier = [slot.task for slot in self._slots.get(server_id, ()) if slot.launch.key == launch.key]
        slot = Slot(launch, observer, self, earlier)
        self._slots.setdefault(server_id, []).append(slot)

        def forget(task: object) -> None:
            self._slots[server_id].remove(slot)
            if not self._slots[server_id]:
                del self._slots[server_id]
            observer.changed()

        slot.task.add_done_callback(forget)
        observer.changed()
        return slot

    async def check_draft(self, launch: Launch) -> Listing:
        """Lists what a server offers over a separate connection, which no observer hears of."""
        return await self.slot(f"draft {next(self._drafts)}", launch, Observer()).check()

    async def request(
        self,
        slot_of: Callable[[], Awaitable[Slot]],
        session: tuple[str, str] | None,
        method: str,
        params: Json,
        seconds: float,
    ) -> Json:
        """Sends a request, and once more if the server has forgotten its MCP session.

        `session` is a harness and one of its sessions.
        """

        async def send() -> Json:
            slot = await slot_of()
            if session:
                slot.sessions.add(session)
            return await slot.request(method, params, seconds)

        try:
            return await send()
        except SessionForgotten:
            return await send()

    def release(self, harness: str, session: str | None = None) -> None:
        """Releases the servers that an ended session used. With None, it does so for all of a harness's sessions."""
        for slot in [slot for slots in self._slots.values() for slot in slots]:
            if ended := {held for held in slot.sessions if held[0] == harness and session in (None, held[1])}:
                slot.sessions -= ended
                slot.stop_when_idle(LINGER_SECONDS)

    def leave_others(self, server_id: str, kept: Slot, session: tuple[str, str]) -> None:
        """Releases the processes that a session had of a server before its sandbox changed."""
        for slot in self.slots(server_id):
            if slot is not kept and session in slot.sessions:
                slot.sessions.remove(session)
                slot.stop_when_idle(0)

    def stop(self, server_id: str) -> None:
        for slot in self.slots(server_id):
            slot.stop()

    async def close(self) -> None:
        for server_id in self._slots:
            self.stop(server_id)
        await asyncio.gather(*(slot.task for slots in self._slots.values() for slot in slots), return_exceptions=True)
