"""Keeps the running servers in step with what is declared and switched on, and launches them for callers."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import secrets_in
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.formats.stored_state import State
from dsh_loadout.formats.variables import secret_references
from dsh_loadout.harness.conventions import project_root
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.services.mcp.launch_variables import fill_in, in_project
from dsh_loadout.services.mcp.model import Launch, Listing, Unreachable
from dsh_loadout.services.mcp.pool import Pool, Slot
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.server_cache import ServerCache
from dsh_loadout.system.environment import scrub
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Diagnosis, Json

CHECKS_AT_ONCE = 8
# A server that has never worked is tried again when a harness connects, but not for each of a burst of short runs.
RECHECK_SECONDS = 60
# These fail at once, and may not fail with the next caller's variables.
DEPENDS_ON_CALLER = (Fault.MISSING_SECRET, Fault.PROGRAM_MISSING)

Environment = Mapping[str, str]
_commanding: ContextVar[Environment | None] = ContextVar("commanding", default=None)


class Caller(NamedTuple):
    """`session` is a harness and one of its sessions. `cwd` is where that session or command runs."""

    environment: Environment | None = None
    cwd: str | None = None
    session: tuple[str, str] | None = None


@contextlib.contextmanager
def on_behalf_of(environment: Environment | None) -> Iterator[None]:
    """Servers that a change made in here causes to be checked get these variables."""
    token = _commanding.set(environment)
    try:
        yield
    finally:
        _commanding.reset(token)


class McpServers:
    """`changed` is told the id of each server whose state has changed."""

    def __init__(self, home: Home, bridges: Bridges, changed: Callable[[str], None]) -> None:
        self.secrets = Secrets(home.secrets_file)
        self.pool = Pool(home.grants)
        self.caches: dict[str, ServerCache] = {}
        self._home, self._bridges, self._changed = home, bridges, changed
        # The servers that the daemon is to connect, and everything about each whose change must end its process.
        self._wanted: dict[str, Entry] = {}
        self._terms: dict[str, object] = {}
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._awaited: set[str] = set()
        self._turns = asyncio.Semaphore(CHECKS_AT_ONCE)

    def follow(self, entries: list[Entry], state: State, *, is_whole: bool, may_start: bool) -> None:
        """With `is_whole`, a server that is not among `entries` is gone. Without `may_start`, none is wanted."""
        servers = {entry.id: entry for entry in entries if entry.server}
        for key in self.caches.keys() - servers.keys() if is_whole else ():
            self._end(key)
            del self.caches[key], self._terms[key]
            self._wanted.pop(key, None)
        for key, entry in servers.items():
            assert entry.server
            if key not in self.caches:
                self.caches[key] = ServerCache(self._home.listings / f"{digest(key)}.json", partial(self._changed, key))
            is_wanted = may_start and entry.is_connected_by_us and is_usable(entry, state.switches)
            self._wanted.pop(key, None)
            if is_wanted:
                self._wanted[key] = entry
            if self._terms.get(key) != (terms := (entry.server.revision, is_wanted)):
                self._terms[key] = terms
                self._end(key)
                self.caches[key].expect(entry.server.revision)
                if is_wanted and self.caches[key].known.checked_at is None:
                    self._check_soon(entry, _commanding.get(), is_awaited=True)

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

    def environment(self, given: Environment | None) -> Environment:
        """The caller's own. For the page, that of a connected harness, or else the daemon's."""
        if given is not None:
            return given
        return link.hello.environment if (link := self._bridges.preferred()) else os.environ

    def data_folder(self, entry: Entry) -> str | None:
        if entry.root is None:
            return None
        data = self._home.data / entry.holder
        with contextlib.suppress(OSError):
            data.mkdir(parents=True, exist_ok=True)
        return str(data)

    def launch(self, entry: Entry, caller: Caller) -> Launch:
        server = entry.server
        assert server
        project = str(project_root(caller.cwd)) if server.needs_project and caller.cwd else os.path.expanduser("~")
        launch = self.launch_process(entry, server.declaration, server.config, caller, project)
        return replace(launch, startup_seconds=server.startup_timeout.effective / 1000)

    def launch_process(
        self, entry: Entry, declaration: Declaration, config: Json, caller: Caller, project: str
    ) -> Launch:
        """Of an MCP server or a language server."""
        if not entry.is_unchanged_since_read():
            raise Fault.UNAPPROVED.refusal(entry.name)
        if entry.project:
            project, declaration = entry.project, in_project(declaration)
        environment, folders = self.environment(caller.environment), (entry.root, self.data_folder(entry), project)
        filled, values = fill_in(entry.name, declaration, folders, [self.secrets.values, environment])
        secrets = [*values, *self.secrets.values.values(), *secrets_in(config)]
        return Launch(entry.name, digest(filled), filled, scrub(environment), secrets, 0)

    def sources_of_secrets(self, entry: Entry) -> dict[str, str | None]:
        assert entry.server
        sources = {"store": self.secrets.values, "environment": self.environment(None)}
        return {
            name: next(
                (label for label, values in sources.items() if values.get(name)), "default" if use.optional else None
            )
            for name, use in secret_references(entry.server.declaration).items()
        }

    def launch_or_note(self, entry: Entry, caller: Caller) -> Launch:
        """A launch that cannot even be filled in is the server's failure like any other."""
        try:
            return self.launch(entry, caller)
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
