"""Keeps the running servers in step with what is declared and switched on, and launches them for callers."""

import asyncio
import contextlib
import time
from functools import partial

from dsh_loadout.formats.names import digest
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.services.mcp.model import Launch, Listing, Unreachable
from dsh_loadout.services.mcp.pool import Pool, Slot
from dsh_loadout.state.bridges import Bridges, Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import Caller, Launcher, commanding_environment
from dsh_loadout.state.server_cache import ServerCache
from dsh_loadout.state.signals import Signal
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Diagnosis, Json

CHECKS_AT_ONCE = 8
# A server that has never worked is tried again when a harness connects, but not for each of a burst of short runs.
RECHECK_SECONDS = 60
# These fail at once, and may not fail with the next caller's variables.
DEPENDS_ON_CALLER = (Fault.MISSING_SECRET, Fault.PROGRAM_MISSING)


class McpServers:
    """Owns each server's processes and cache. `changed` is sent the id of a server whose state has changed."""

    def __init__(self, home: Home, inventory: Inventory, launcher: Launcher, bridges: Bridges) -> None:
        self.pool = Pool(home.grants)
        self.caches: dict[str, ServerCache] = {}
        self.changed: Signal[str] = Signal()
        self._home, self._inventory, self._launcher = home, inventory, launcher
        # The servers that the daemon is to connect.
        self._wanted: dict[str, Entry] = {}
        # Everything about each server whose change must end its process.
        self._signatures: dict[str, object] = {}
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._awaited: set[str] = set()
        self._turns = asyncio.Semaphore(CHECKS_AT_ONCE)
        inventory.entries_replaced.connect(self._follow_all)
        inventory.switched.connect(lambda entries, _: self._follow(entries))
        self.changed.connect(lambda _: bridges.wake_waiters())

    def prune_cache_files(self, before: float) -> None:
        """Deletes the cached listings of servers that are gone, if they were last written before that time."""
        wanted = {cache.file for cache in self.caches.values()}
        for file in set(self._home.listings.glob("*.json")) - wanted:
            with contextlib.suppress(OSError):
                if file.stat().st_mtime < before:
                    file.unlink()

    def recheck(self, key: str, environment: Environment | None) -> None:
        """Ends its processes and connects it afresh, because something that it was launched with has changed."""
        self._end(key)
        if key in self._wanted:
            self._check_soon(self._wanted[key], environment, is_awaited=False)
        if key in self.caches:
            self.caches[key].changed()

    def retry_failed(self, environment: Environment) -> None:
        for key, entry in self._wanted.items():
            known = self.caches[key].known
            if known.diagnosis and not known.listing and key not in self._checks:
                is_quick = known.diagnosis.problem.code in DEPENDS_ON_CALLER
                if is_quick or time.time() - (known.checked_at or 0) > RECHECK_SECONDS:
                    self._check_soon(entry, environment, is_awaited=is_quick)
                    self.caches[key].changed()

    def is_checking(self, key: str) -> bool:
        return key in self._checks

    def is_awaited(self, key: str) -> bool:
        return key in self._awaited

    def launch_or_note(self, entry: Entry, caller: Caller) -> Launch:
        """Prepares a launch. A launch that cannot be filled in is recorded as the server's failure, like any other."""
        try:
            return self._launcher.launch(entry, caller)
        except Refusal as refusal:
            diagnosis = Diagnosis(refusal.problem, "", None)
            self.caches[entry.id].failed(diagnosis)
            raise Unreachable(diagnosis) from refusal

    def slot(self, entry: Entry, caller: Caller) -> Slot:
        # Filling in a launch costs more than all the rest of a call, and a session's next call has the same one.
        for slot in self.pool.slots(entry.id):
            if caller.session in slot.sessions and not (entry.server and entry.server.needs_project):
                return slot
        return self.pool.slot(entry.id, self.launch_or_note(entry, caller), self.caches[entry.id])

    async def check(self, entry: Entry, caller: Caller) -> Listing:
        return await self.slot(entry, caller).check()

    async def request(self, entry: Entry, caller: Caller, method: str, params: Json) -> Json:
        assert entry.server
        seconds = entry.server.call_timeout.effective / 1000
        return await self.pool.request(partial(self.slot, entry, caller), caller.session, method, params, seconds)

    async def close(self) -> None:
        for key in list(self._checks):
            self._end(key)
        await self.pool.close()

    def _follow_all(self) -> None:
        for key in self.caches.keys() - {entry.id for entry in self._inventory.servers}:
            self._end(key)
            del self.caches[key], self._signatures[key]
            self._wanted.pop(key, None)
        self._follow(self._inventory.servers)

    def _follow(self, entries: list[Entry]) -> None:
        """Stops each server that has changed or is off, and checks each that has never been checked."""
        may_start, switches = self._inventory.is_state_known, self._inventory.state.switches
        for entry in entries:
            if entry.server is None:
                continue
            key = entry.id
            if key not in self.caches:
                self.caches[key] = ServerCache(
                    self._home.listings / f"{digest(key)}.json", partial(self.changed.send, key)
                )
            is_wanted = may_start and entry.is_connected_by_us and is_usable(entry, switches)
            self._wanted.pop(key, None)
            if is_wanted:
                self._wanted[key] = entry
            if self._signatures.get(key) != (signature := (entry.server.revision, is_wanted)):
                self._signatures[key] = signature
                self._end(key)
                self.caches[key].expect(entry.server.revision)
                if is_wanted and self.caches[key].known.checked_at is None:
                    self._check_soon(entry, commanding_environment(), is_awaited=True)

    def _end(self, key: str) -> None:
        self.pool.stop(key)
        self._awaited.discard(key)
        if task := self._checks.pop(key, None):
            task.cancel()

    def _check_soon(self, entry: Entry, environment: Environment | None, *, is_awaited: bool) -> None:
        async def check() -> None:
            with contextlib.suppress(Refusal):
                async with self._turns:
                    await self.check(entry, Caller(environment))
            del self._checks[entry.id]
            self._awaited.discard(entry.id)
            self.caches[entry.id].changed()

        self._checks[entry.id] = asyncio.create_task(check())
        if is_awaited:
            self._awaited.add(entry.id)
