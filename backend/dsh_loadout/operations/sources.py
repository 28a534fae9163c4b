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
from dsh_loadout.operations.tracking import tracked
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.state.activity import Operation
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import AddSource, EditSource, Named, RefreshSource, Tracked
from dsh_loadout.wire.rows import Action

DUE_CHECK_SECONDS = 5


async def add_source(writer: Writer, request: AddSource) -> Outcome:
    source = _parse_source(request.location, request.branch, request.sha256)
    location = source.location
    chosen = request.id and slug(request.id)
    if request.id and not chosen:
        raise Refusal(Fault.BAD_NAME.at("id", name=request.id), "id")
    _require_new(writer.inventory.state, source, chosen)
    async with tracked(writer, "add-source", [location], request) as operation:
        source, name = await _fetch_and_read(writer, source, request, operation)

        def plan(state: State) -> Change:
            _require_new(state, source, chosen)
            source_id = chosen or _free_id(state, name, slug(base_name(location)))
            operation.set_subjects([source_id])
            return Change(replace(state, sources=state.sources | {source_id: source}))

        return await writer.commit(operation, plan)


async def edit_source(writer: Writer, request: EditSource) -> Outcome:
    old = _existing(writer.inventory.state, request.id)
    # The page shows a location with its password masked.
    location = old.location if request.location in (UNSET, redact(old.location)) else str(request.location)
    branch = old.branch if request.branch is UNSET else request.branch
    source = _parse_source(location, branch, old.sha256 if request.sha256 is UNSET else request.sha256)
    return await _fetch_again(writer, "edit-source", request.id, source, request)


async def refresh_source(writer: Writer, request: RefreshSource) -> Outcome:
    """Looks for updates, also of the remote entries that are installed, and installs none."""
    source = _existing(writer.inventory.state, request.id)
    try:
        return await _fetch_again(writer, "refresh-source", request.id, source, request)
    except Refusal as refusal:
        if refusal.problem.code is not Fault.CANCELLED and _is_still_there(writer.inventory.state, request.id, source):
            writer.inventory.note_refresh(request.id, [redact_problem(refusal.problem)])
        raise


async def refresh_when_due(writer: Writer) -> None:
    """Refreshes all sources at the chosen interval. The last time is on disk, as a daemon may not live that long."""
    mark = writer.home.refreshed_file
    while True:
        await asyncio.sleep(DUE_CHECK_SECONDS)
        with contextlib.suppress(OSError):
            hours = writer.inventory.state.chosen.refresh_hours
            if hours and (not mark.exists() or time.time() - mark.stat().st_mtime > hours * 3600):
                mark.touch()
                await _refresh_all(writer)


async def _refresh_all(writer: Writer) -> None:
    for source_id, source in writer.inventory.state.sources.items():
        # Each failure is in the history and on its source's row.
        with contextlib.suppress(Refusal):
            if source.kind != "folder" or any(source_of(key) == source_id for key in writer.inventory.state.fetched):
                await refresh_source(writer, RefreshSource(source_id))


async def remove_source(writer: Writer, request: Named) -> Outcome:
    """Removes a source and uninstalls its suites. A folder or archive of the user's is never deleted."""
    operation = writer.activity.begin("remove-source", [request.id])

    def is_its(key: str) -> bool:
        return source_of(holder_of(key)) == request.id

    def plan(state: State) -> Change:
        _existing(state, request.id)
        sections = ("sources", "installs", "fetched", "switches", "policies", "approvals", "reviewed", "routes")
        return Change(without(state, sections, is_its))

    return await writer.commit(operation, plan)


def _parse_source(typed: str, branch: str | None, sha256: str | None) -> Source:
    kind, location = classify(typed)
    branch = branch and branch.strip()
    if branch and kind == "folder":
        # A branch can only be meant of the repository, not of the files checked out in it.
        kind = "git"
    if sha256 and kind != "archive":
        raise Refusal(Fault.BAD_REQUEST.at("sha256", reason=Phrase.DIGEST_NEEDS_ARCHIVE), "sha256")
    return Source(
        kind=kind,
        location=location,
        branch=branch if kind == "git" else None,
        sha256=sha256 and sha256.strip().lower()[-64:],
    )


def _is_still_there(state: State, source_id: str, source: Source) -> bool:
    """Tells whether the id still names this source, at whatever revision."""
    now = state.sources.get(source_id)
    return now is not None and replace(now, revision=source.revision, refused=source.refused) == source


async def _fetch_again(writer: Writer, action: Action, source_id: str, source: Source, request: Tracked) -> Outcome:
    before = writer.inventory.state.sources[source_id]
    async with tracked(writer, action, [source_id], request) as operation:
        fresh, _ = await _fetch_and_read(writer, source, request, operation)
        # Held on to, because the library forgets what the state does not name whenever anything else changes.
        market = await writer.inventory.library.offers(fresh)
        fetched, problems = await _fetch_installed(writer, source_id, fresh, market, request, operation)
        remotes = {f"{source_id}/{name}": suite.remote for name, suite in market.suites.items()}

        def is_outdated(key: str) -> bool:
            return (
                source_of(key) == source_id and digest(remotes.get(key)) != writer.inventory.state.fetched[key].remote
            )

        def plan(state: State) -> Change:
            _existing(state, source_id)
            if not _is_still_there(state, source_id, before):
                raise Fault.SOURCE_CHANGED.refusal(source_id)
            kept = without(state, ["fetched"], is_outdated).fetched
            new = replace(state, sources=state.sources | {source_id: fresh}, fetched=kept | fetched)
            if new == state:
                # The state is as it was, but a folder may not be.
                writer.inventory.rebuild()
            return Change(new)

        outcome = await writer.commit(operation, plan)
        writer.inventory.note_refresh(source_id, problems)
        return outcome


async def _fetch_installed(
    writer: Writer, source_id: str, source: Source, market: Market, request: Tracked, operation: Operation
) -> tuple[dict[str, Fetched], list[Problem]]:
    """Fetches the remote entries that are installed. One that fails gives a problem, and stops no other."""
    fetched, problems = {}, []
    for name, suite in market.suites.items():
        key, remote = f"{source_id}/{name}", suite.remote
        if remote is None or key not in writer.inventory.state.installs:
            continue
        known = writer.inventory.state.fetched.get(key)
        try:
            is_pinned = known and remote.pin and known.remote == digest(remote)
            fetched[key] = (
                known
                if known and is_pinned
                else await writer.fetcher(operation, request.environment).fetch_entry(remote, source)
            )
        except Refusal as refusal:
            operation.raise_if_cancelled()
            problems.append(redact_problem(refusal.problem))
    return fetched, problems


async def _fetch_and_read(writer: Writer, source: Source, request: Tracked, operation: Operation) -> tuple[Source, str]:
    if writer.state_file.problem:
        raise Refusal(writer.state_file.problem)
    try:
        source = await writer.fetcher(operation, request.environment).fetch_source(source)
    except Refusal as refusal:
        raise Refusal(refusal.problem, "location") from refusal
    market = await writer.inventory.library.read_source(source, operation.report)
    if not market.suites:
        problem = market.problems[0]
        location = problem.location.replace(writer.inventory.library.folder_of(source), source.location)
        raise Refusal(replace(problem, location=location), "location")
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
