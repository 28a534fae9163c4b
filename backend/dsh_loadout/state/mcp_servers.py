"""Keeps the running servers in step with what is declared and switched on, and launches them for callers."""

import asyncio
import contextlib
import os
import shutil
from collections.abc import Iterable, Mapping
from functools import partial

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.stored_state import KnownFolder
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.services.mcp.model import Launch, Listing, Unreachable
from dsh_loadout.services.mcp.pool import Pool, Slot
from dsh_loadout.state.bridges import Bridges, Environment
from dsh_loadout.state.grant_store import GrantStore
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import Caller, Launcher, commanding_environment
from dsh_loadout.state.sandboxes import is_trusted
from dsh_loadout.state.server_cache import ServerCache
from dsh_loadout.state.server_checks import ServerChecks, offers_nothing
from dsh_loadout.state.signals import Signal
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Diagnosis, Json


class McpServers:
    """Owns each server's processes and cache. `changed` is sent the id of a server whose state has changed."""

    def __init__(
        self, home: Home, inventory: Inventory, launcher: Launcher, bridges: Bridges, grants: GrantStore
    ) -> None:
        self.pool, self.grants = Pool(grants), grants
        self.caches: dict[str, ServerCache] = {}
        self.checks = ServerChecks(inventory, self.caches, self.check)
        self.changed: Signal[str] = Signal()
        self._home, self._inventory, self._launcher = home, inventory, launcher
        # The servers that the daemon is to connect.
        self._wanted: dict[str, Entry] = {}
        # Everything about each server whose change must end its process.
        self._signatures: dict[str, object] = {}
        self._folders: Mapping[str, KnownFolder] = {}
        inventory.entries_replaced.connect(self._follow_all)
        inventory.switched.connect(lambda entries, _: self._follow(entries))
        self.changed.connect(lambda _: bridges.wake_waiters())

    def prune_files(self, before: float) -> None:
        """Deletes the listings and the empty folders of servers that are gone, if last written before that time."""
        wanted = {path for key, cache in self.caches.items() for path in (cache.file, self._launcher.folder_of(key))}
        for path in {*self._home.listings.glob("*.json"), *self._launcher.folder_of("").parent.glob("*/")} - wanted:
            with contextlib.suppress(OSError):
                if path.stat().st_mtime < before:
                    (shutil.rmtree if path.is_dir() else os.unlink)(path)

    def recheck(self, key: str, environment: Environment | None) -> None:
        """Ends its processes and connects it afresh, because something that it was launched with has changed."""
        self._end(key)
        if key in self.caches:
            self.caches[key].forget_failures()
        if key in self._wanted:
            self.checks.start(self._wanted[key], Caller(environment), is_awaited=False)
        if key in self.caches:
            self.caches[key].changed()

    def retry_failed(self, environment: Environment) -> None:
        for entry in self._wanted.values():
            self.checks.retry_if_worthwhile(entry, environment)

    def unlisted(self, project: str, entries: Iterable[Entry]) -> list[Entry]:
        """Returns the servers that a session should have listed in its project before it calls them."""
        return [entry for entry in entries if entry.id in self._wanted and self.checks.is_due(entry, project)]

    async def launch_or_note(self, entry: Entry, caller: Caller) -> Launch:
        """Prepares a launch. A launch that cannot be filled in is recorded as the server's failure, like any other."""
        try:
            return await self._launcher.confined_launch(entry, caller)
        except Refusal as refusal:
            diagnosis = Diagnosis(refusal.problem, "", None)
            # Nothing is wrong with a server that has only been asked for in the wrong place.
            if entry.id in self.caches and refusal.problem.code not in (Fault.NEEDS_TRUST, Fault.NEEDS_WORKSPACE):
                self.caches[entry.id].failed(diagnosis, caller.project)
            raise Unreachable(diagnosis) from refusal

    async def slot(self, entry: Entry, caller: Caller) -> Slot:
        # Filling in a launch costs more than all the rest of a call. Only a session's sandbox can change.
        for slot in self.pool.slots(entry.id):
            if caller.session in slot.sessions and not slot.launch.exposed:
                return slot
        signature = self._signatures.get(entry.id)
        launch = await self.launch_or_note(entry, caller)
        if self._signatures.get(entry.id) != signature:
            raise Unreachable(Diagnosis(Fault.CONNECTION_LOST.at(entry.name), "", None))
        slot = self.pool.slot(entry.id, launch, self.caches[entry.id])
        if caller.session:
            self.pool.leave_others(entry.id, slot, caller.session)
        return slot

    async def check(self, entry: Entry, caller: Caller) -> Listing:
        return await (await self.slot(entry, caller)).check()

    async def probe(self, entry: Entry, caller: Caller) -> Listing:
        """Lists a server for the user. With no project named, a server that is connected is asked where it runs."""
        cache = self.caches[entry.id]
        running = [slot for slot in self.pool.slots(entry.id) if slot.phase == "connected" and not caller.project]
        if not caller.project and offers_nothing(cache.known):
            caller = caller._replace(project=cache.latest_project())
        before = cache.known.listing
        listings = await asyncio.gather(*(slot.check() for slot in running or [await self.slot(entry, caller)]))
        # The server itself may have changed, and then other projects are to get its new tools too.
        if cache.known.listing is before is not None and cache.has_own_listing(cache.latest_project() or ""):
            with contextlib.suppress(Refusal):
                await self.check(entry, Caller(caller.environment))
        return listings[-1]

    async def request(self, entry: Entry, caller: Caller, method: str, params: Json) -> Json:
        assert entry.server
        seconds = entry.server.call_timeout.effective / 1000
        return await self.pool.request(partial(self.slot, entry, caller), caller.session, method, params, seconds)

    async def close(self) -> None:
        for key in self.caches:
            self._end(key)
        await self.pool.close()

    def _follow_all(self) -> None:
        for key in self.caches.keys() - {entry.id for entry in self._inventory.servers}:
            self._end(key)
            del self.caches[key], self._signatures[key]
            self._wanted.pop(key, None)
        self._follow(self._inventory.servers)
        self._stop_those_no_longer_allowed()

    def _stop_those_no_longer_allowed(self) -> None:
        """Stops each process that runs a project's files, once the trust or the letting out that it had has changed."""
        folders, before = self._inventory.state.folders, self._folders
        if folders == before:
            return
        self._folders = folders
        for key, entry in self._wanted.items():
            changed = {
                path
                for path in folders.keys() | before.keys()
                if _permissions(folders, path, key) != _permissions(before, path, key)
            }
            for slot in self.pool.slots(key):
                exposed = slot.launch.exposed
                if exposed and (exposed in changed or not is_trusted(self._inventory, exposed)):
                    slot.stop()
            if changed and entry.server and entry.server.runs_project_code:
                self.caches[key].forget_failures()
            elif entry.project in changed and self.caches[key].known.diagnosis:
                self.recheck(key, commanding_environment())

    def _follow(self, entries: list[Entry]) -> None:
        """Stops each server that has changed or is off, and checks each that has never been checked."""
        may_start, switches = self._inventory.is_state_known, self._inventory.state.switches
        for entry in entries:
            if entry.server is None:
                continue
            key = entry.id
            if key not in self.caches:
                self.caches[key] = ServerCache(
                    self._home.listings / f"{digest(key)}.json", entry.project, partial(self.changed.send, key)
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
                    self.checks.start(entry, Caller(commanding_environment()), is_awaited=True)

    def _end(self, key: str) -> None:
        self.pool.stop(key)
        self.checks.cancel(key)


def _permissions(folders: Mapping[str, KnownFolder], project: str, server_id: str) -> tuple[bool, str | None]:
    folder = folders.get(project, KnownFolder())
    return folder.trusted, folder.let_out.get(server_id)
