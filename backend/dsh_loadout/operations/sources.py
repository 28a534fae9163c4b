"""Adds, refreshes and removes sources."""

import itertools

from msgspec.structs import replace

from dsh_loadout.formats.locations import base_name, classify
from dsh_loadout.formats.names import slug
from dsh_loadout.operations.commit import Change, commit
from dsh_loadout.operations.fetching import fetch
from dsh_loadout.operations.pruning import prune
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.console import Console
from dsh_loadout.state.stored import Source, State, source_of, without
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import AddSource, Named, RefreshSource, Tracked


async def add_source(console: Console, request: AddSource) -> Outcome:
    kind, location = classify(request.location)
    branch = request.branch and request.branch.strip()
    if branch and kind == "folder":
        # A branch can only be meant of the repository, not of the files checked out in it.
        kind = "git"
    source = Source(kind, location, branch if kind == "git" else None)
    chosen = request.id and slug(request.id)
    if request.id and not chosen:
        raise Refusal(Fault.BAD_NAME.at("id", name=request.id), "id")
    _require_new(console.state, source, chosen)
    try:
        with console.activity.track("add-source", [location], request.ticket) as operation:
            source, name = await _fetch_and_read(console, source, request, operation)

            def plan(state: State) -> Change:
                _require_new(state, source, chosen)
                source_id = chosen or _free_id(state, name, slug(base_name(location)))
                operation.concerns([source_id])
                return Change(replace(state, sources=state.sources | {source_id: source}))

            return await commit(console, operation, plan)
    finally:
        await prune(console)


async def refresh_source(console: Console, request: RefreshSource) -> Outcome:
    source = _existing(console.state, request.id)
    try:
        with console.activity.track("refresh-source", [request.id], request.ticket) as operation:
            fresh, _ = await _fetch_and_read(console, source, request, operation)

            def plan(state: State) -> Change:
                if _existing(state, request.id).location != source.location:
                    raise Fault.SOURCE_CHANGED.refusal(request.id)
                if fresh == state.sources[request.id]:
                    # The state is as it was, but a folder may not be.
                    console.publish_catalog()
                return Change(replace(state, sources=state.sources | {request.id: fresh}))

            return await commit(console, operation, plan)
    finally:
        await prune(console)


async def remove_source(console: Console, request: Named) -> Outcome:
    """Its suites are uninstalled with it. A folder or archive of the user's is never deleted."""
    operation = console.activity.begin("remove-source")
    operation.concerns([request.id])

    def is_its(key: str) -> bool:
        return source_of(key).rpartition(":")[2] == request.id

    def plan(state: State) -> Change:
        _existing(state, request.id)
        return Change(without(state, ("sources", "installs", "switches", "policies", "approvals"), is_its))

    return await commit(console, operation, plan)


async def _fetch_and_read(
    console: Console, source: Source, request: Tracked, operation: Operation
) -> tuple[Source, str]:
    if console.file.problem:
        raise Refusal(console.file.problem)
    try:
        source = await fetch(console.home, source, request.environment, operation)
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
