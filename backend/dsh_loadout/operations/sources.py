"""Adds, edits, refreshes and removes sources."""

import asyncio
import contextlib
import itertools
import time

from msgspec import UNSET
from msgspec.structs import replace

from dsh_loadout.catalog.model import Market
from dsh_loadout.formats.ids import holder_of, source_of
from dsh_loadout.formats.locations import base_name, classify
from dsh_loadout.formats.names import digest, slug
from dsh_loadout.formats.redaction import redact, redact_problem
from dsh_loadout.formats.stored_state import Fetched, Source, State, without
from dsh_loadout.operations.checkouts import fetch_entry, fetch_source
from dsh_loadout.operations.tracking import tracked
from dsh_loadout.operations.writer import Change, commit
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.console import Console
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import AddSource, EditSource, Named, RefreshSource, Tracked
from dsh_loadout.wire.rows import Action

DUE_CHECK_SECONDS = 5


async def add_source(console: Console, request: AddSource) -> Outcome:
    source = _described(request.location, request.branch, request.sha256)
    location = source.location
    chosen = request.id and slug(request.id)
    if request.id and not chosen:
        raise Refusal(Fault.BAD_NAME.at("id", name=request.id), "id")
    _require_new(console.state, source, chosen)
    async with tracked(console, "add-source", [location], request) as operation:
        source, name = await _fetch_and_read(console, source, request, operation)

        def plan(state: State) -> Change:
            _require_new(state, source, chosen)
            source_id = chosen or _free_id(state, name, slug(base_name(location)))
            operation.concerns([source_id])
            return Change(replace(state, sources=state.sources | {source_id: source}))

        return await commit(console, operation, plan)


async def edit_source(console: Console, request: EditSource) -> Outcome:
    old = _existing(console.state, request.id)
    # The page shows a location with its password masked.
    location = old.location if request.location in (UNSET, redact(old.location)) else str(request.location)
    branch = old.branch if request.branch is UNSET else request.branch
    source = _described(location, branch, old.sha256 if request.sha256 is UNSET else request.sha256)
    return await _renew(console, "edit-source", request.id, source, request)


async def refresh_source(console: Console, request: RefreshSource) -> Outcome:
    """It finds updates, also of the remote entries that are installed, and takes none."""
    try:
        return await _renew(console, "refresh-source", request.id, _existing(console.state, request.id), request)
    except Refusal as refusal:
        if refusal.problem.code is not Fault.CANCELLED and request.id in console.state.sources:
            console.refresh_problems[request.id] = [redact_problem(refusal.problem)]
            console.publish_catalog()
        raise


async def refresh_when_due(console: Console) -> None:
    """The time of the last round is on disk, because a daemon may never live for a whole interval."""
    mark = console.home.refreshed_file
    while True:
        await asyncio.sleep(DUE_CHECK_SECONDS)
        with contextlib.suppress(OSError):
            hours = console.state.chosen.refresh_hours
            if hours and (not mark.exists() or time.time() - mark.stat().st_mtime > hours * 3600):
                mark.touch()
                await _refresh_all(console)


async def _refresh_all(console: Console) -> None:
    for source_id, source in console.state.sources.items():
        # Each failure is in the history and on its source's row.
        with contextlib.suppress(Refusal):
            if source.kind != "folder" or any(source_of(key) == source_id for key in console.state.fetched):
                await refresh_source(console, RefreshSource(source_id))


async def remove_source(console: Console, request: Named) -> Outcome:
    """Its suites are uninstalled with it. A folder or archive of the user's is never deleted."""
    operation = console.activity.begin("remove-source", [request.id])

    def is_its(key: str) -> bool:
        return source_of(holder_of(key)) == request.id

    def plan(state: State) -> Change:
        _existing(state, request.id)
        return Change(
            without(state, ("sources", "installs", "fetched", "switches", "policies", "approvals", "routes"), is_its)
        )

    return await commit(console, operation, plan)


def _described(typed: str, branch: str | None, sha256: str | None) -> Source:
    kind, location = classify(typed)
    branch = branch and branch.strip()
    if branch and kind == "folder":
        # A branch can only be meant of the repository, not of the files checked out in it.
        kind = "git"
    if sha256 and kind != "archive":
        raise Refusal(Fault.BAD_REQUEST.at("sha256", reason="only an archive has a SHA-256"), "sha256")
    return Source(kind, location, branch if kind == "git" else None, sha256=sha256 and sha256.strip().lower()[-64:])


def _as_described(source: Source) -> Source:
    return replace(source, revision=None, refused=[])


async def _renew(console: Console, action: Action, source_id: str, source: Source, request: Tracked) -> Outcome:
    before = _as_described(console.state.sources[source_id])
    async with tracked(console, action, [source_id], request) as operation:
        fresh, _ = await _fetch_and_read(console, source, request, operation)
        # Held on to, because the library forgets what the state does not name whenever anything else changes.
        market = await console.library.offers(fresh)
        fetched = await _fetch_installed(console, source_id, fresh, market, request, operation)
        remotes = {f"{source_id}/{name}": suite.remote for name, suite in market.suites.items()}

        def is_outdated(key: str) -> bool:
            return source_of(key) == source_id and digest(remotes.get(key)) != console.state.fetched[key].remote

        def plan(state: State) -> Change:
            if _as_described(_existing(state, source_id)) != before:
                raise Fault.SOURCE_CHANGED.refusal(source_id)
            kept = without(state, ["fetched"], is_outdated).fetched
            new = replace(state, sources=state.sources | {source_id: fresh}, fetched=kept | fetched)
            if new == state:
                # The state is as it was, but a folder may not be.
                console.publish_catalog()
            return Change(new)

        return await commit(console, operation, plan)


async def _fetch_installed(
    console: Console, source_id: str, source: Source, market: Market, request: Tracked, operation: Operation
) -> dict[str, Fetched]:
    """One that fails is a problem on its source's row, and stops no other."""
    fetched, problems = {}, []
    for name, suite in market.suites.items():
        key, remote = f"{source_id}/{name}", suite.remote
        if remote is None or key not in console.state.installs:
            continue
        known = console.state.fetched.get(key)
        try:
            is_pinned = known and remote.pin and known.remote == digest(remote)
            fetched[key] = (
                known
                if known and is_pinned
                else await fetch_entry(console, remote, source, request.environment, operation)
            )
        except Refusal as refusal:
            operation.raise_if_cancelled()
            problems.append(redact_problem(refusal.problem))
    console.refresh_problems[source_id] = problems
    return fetched


async def _fetch_and_read(
    console: Console, source: Source, request: Tracked, operation: Operation
) -> tuple[Source, str]:
    if console.file.problem:
        raise Refusal(console.file.problem)
    try:
        source = await fetch_source(console, source, request.environment, operation)
    except Refusal as refusal:
        raise Refusal(refusal.problem, "location") from refusal
    market = await console.library.read_source(source, operation.report)
    if not market.suites:
        problem = market.problems[0]
        place = problem.location.replace(console.library.folder_of(source), source.location)
        raise Refusal(replace(problem, location=place), "location")
    return source, market.name


def _existing(state: State, source_id: str) -> Source:
    if source_id not in state.sources:
        raise Fault.NOT_FOUND.refusal(source_id, name=source_id)
    return state.sources[source_id]


def _require_new(state: State, source: Source, chosen: str | None) -> None:
    if chosen in state.sources:
        raise Refusal(Fault.SOURCE_EXISTS.at("id", id=chosen), "id")
    for key, other in state.sources.items():
        if not chosen and (other.location, other.branch) == (source.location, source.branch):
            raise Refusal(Fault.SOURCE_EXISTS.at(source.location, id=key), "location")


def _free_id(state: State, *names: str) -> str:
    stems = [name for name in names if name] or ["source"]
    numbered = (f"{stems[0]}-{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain(stems, numbered) if name not in state.sources)
