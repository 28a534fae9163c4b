"""Lists servers' tools in the background: each in an empty folder, and in a project where that will not do."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping

from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.bridges import Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import Caller
from dsh_loadout.state.sandboxes import is_trusted
from dsh_loadout.state.server_cache import Finding, ServerCache
from dsh_loadout.system.waiting import report_death
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Diagnosis

CHECKS_AT_ONCE = 8
# A server that has never worked is tried again for a new harness or request, but not for each of a burst of them.
RECHECK_SECONDS = 60
# These fail at once, and may not fail with the next caller's variables or sandbox.
DEPENDS_ON_CALLER = (
    Fault.MISSING_SECRET,
    Fault.PROGRAM_MISSING,
    Fault.NO_SANDBOX,
    Fault.SANDBOX_NEEDS_HARNESS,
    Fault.KEYCHAIN_FAILED,
    Fault.KEY_LOST,
)


class ServerChecks:
    """Owns the checks under way. An awaited one is worth a short wait to a first request."""

    def __init__(
        self,
        inventory: Inventory,
        caches: Mapping[str, ServerCache],
        check: Callable[[Entry, Caller], Awaitable[object]],
    ) -> None:
        self._inventory, self._caches, self._check = inventory, caches, check
        # These go by a server's id and a project, which is None for the empty folder.
        self._tasks: dict[tuple[str, str | None], asyncio.Task[None]] = {}
        self._awaited: set[tuple[str, str | None]] = set()
        self._turns = asyncio.Semaphore(CHECKS_AT_ONCE)

    def is_running(self, key: str) -> bool:
        return any(checked == key for checked, _ in self._tasks)

    def is_awaited(self, key: str, project: str | None = None) -> bool:
        return (key, project) in self._awaited

    def is_due(self, entry: Entry, project: str) -> bool:
        """Tells whether a server should be listed in a project before any session there has called it."""
        server, known = entry.server, self._caches[entry.id].known
        assert server
        if (entry.id, None) in self._tasks or (entry.id, project) in self._tasks:
            return False
        if own := known if entry.project else known.by_project.get(project):
            return own.listed_at is None and _is_worth_retrying(own)
        if server.runs_project_code:
            return is_trusted(self._inventory, project)
        # A server that offers nothing in an empty folder may be one that looks for a project's files.
        is_idle = bool(server.declaration.command) and offers_nothing(known) and not _depends_on_caller(known)
        return server.needs_project or is_idle

    def start_for_session(self, entry: Entry, caller: Caller) -> None:
        """Lists a server in the caller's project. Only a session that has nothing of it yet is to wait."""
        cache = self._caches[entry.id]
        found = cache.at(caller.project)
        is_retry = bool(entry.project) or caller.project in cache.known.by_project
        is_slow = found.diagnosis is not None and found.diagnosis.problem.code is Fault.TIMED_OUT
        is_promising = _depends_on_caller(found) or not (is_retry or is_slow)
        self.start(entry, caller, is_awaited=offers_nothing(found) and is_promising)
        cache.changed()

    def retry_if_worthwhile(self, entry: Entry, environment: Environment) -> None:
        cache = self._caches[entry.id]
        if _is_worth_retrying(cache.known) and not cache.listings() and (entry.id, None) not in self._tasks:
            self.start(entry, Caller(environment), is_awaited=_depends_on_caller(cache.known))
            cache.changed()

    def start(self, entry: Entry, caller: Caller, *, is_awaited: bool) -> None:
        place = entry.id, caller.project
        if entry.server and entry.server.runs_project_code and not caller.project:
            return

        async def check() -> None:
            try:
                async with self._turns:
                    await self._check(entry, caller)
            except Refusal:
                pass  # The cache has the reason.
            except Exception as error:
                problem = report_death(entry.name, error)
                self._caches[entry.id].failed(Diagnosis(problem, "", None), caller.project)
            del self._tasks[place]
            self._awaited.discard(place)
            self._caches[entry.id].changed()

        self._tasks[place] = asyncio.create_task(check())
        if is_awaited:
            self._awaited.add(place)

    def cancel(self, key: str) -> None:
        for place in [place for place in self._tasks if place[0] == key]:
            self._awaited.discard(place)
            self._tasks.pop(place).cancel()


def offers_nothing(found: Finding) -> bool:
    return not (found.listing and (found.listing.tools or found.listing.prompts or found.listing.has_resources))


def _depends_on_caller(found: Finding) -> bool:
    return found.diagnosis is not None and found.diagnosis.problem.code in DEPENDS_ON_CALLER


def _is_worth_retrying(found: Finding) -> bool:
    is_old = time.time() - (found.checked_at or 0) > RECHECK_SECONDS
    return found.diagnosis is not None and (is_old or _depends_on_caller(found))
