"""Makes this machine as a workspace's lock file says, after one review. The file itself approves nothing."""

import asyncio
import os
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.catalog.contents import content_of
from dsh_loadout.catalog.model import Resource
from dsh_loadout.catalog.options import option_values, with_options
from dsh_loadout.catalog.review import hook_secrets
from dsh_loadout.formats.ids import parse_id, source_of
from dsh_loadout.formats.language_servers import parse_declaration
from dsh_loadout.formats.locations import classify
from dsh_loadout.formats.lockfile import Lock, server_kind, server_label
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import redact
from dsh_loadout.formats.stored_state import EMPTY, Installation, Source, State, without
from dsh_loadout.loadout.entries import resource_id
from dsh_loadout.operations.installs import Staged, copy_suites, stage, with_installs
from dsh_loadout.operations.json_files import edit_server_files
from dsh_loadout.operations.mcp_servers import with_policy
from dsh_loadout.operations.outcomes import reported
from dsh_loadout.operations.plain_values import with_marks
from dsh_loadout.operations.tracking import tracked
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.lock_file import drift_from, load_lock, lock_path, options_here, server_here
from dsh_loadout.queries.sharing import marks_after_sync
from dsh_loadout.queries.suites import review_for
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.system.home import Home
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json, Policy
from dsh_loadout.wire.sharing import Drift, Reported, Sync, SyncReview


class _Ready(NamedTuple):
    """Holds all that differs, fetched and checked.

    `declarations` has the user's servers and overrides, by id. They and the `options` have the user's own values in
    place of the lock's variables, so a review shows the lock's form instead.
    """

    lock: Lock
    drift: Drift
    sources: dict[str, Source]
    staged: dict[str, Staged]
    options: dict[str, dict[str, str]]
    declarations: dict[str, Json]


async def sync_review(writer: Writer, request: Sync) -> SyncReview:
    with writer.activity.track("fetch-suite", [], request.ticket) as operation:
        ready = await _prepare(writer, request, operation)
    root, servers = os.path.dirname(lock_path(writer.inventory, request.workspace)), ready.lock.servers()
    options = {key: options_here(EMPTY, key, ready.lock.suites[key].options, root) for key in ready.staged}
    resources = {
        resource_id(key, resource): replace(
            resource,
            declaration=with_options(resource.declaration, option_values(key, item.suite.options, options[key])),
        )
        for key, item in ready.staged.items()
        for resource in item.suite.resources
    }
    for key in ready.declarations:
        resources[key] = Resource(
            kind=server_kind(key),
            name=parse_id(key).name,
            description="",
            path=ready.drift.file,
            declaration=servers[key],
        )
    sources = sorted({redact(source.location) for source in ready.sources.values()})
    found = await review_for(writer.bridges, resources, request.environment, writer.secrets.known)
    given = [
        title for item in ready.staged.values() for title in hook_secrets(item.suite.options, item.suite.resources)
    ]
    return SyncReview(ready.drift, sources, replace(found, hook_secrets=given), digest(ready.lock))


async def sync_workspace(writer: Writer, request: Sync) -> Reported:
    async with tracked(writer, "sync", [os.path.basename(request.workspace)], request) as operation:
        ready = await _prepare(writer, request, operation)
        copies = await copy_suites(writer.home, ready.staged, operation)
        outcome = await writer.commit(operation, lambda state: _plan(writer.home, state, ready, copies))
    after = await drift_from(
        writer.inventory,
        writer.secrets,
        writer.bridges,
        ready.lock,
        lock_path(writer.inventory, request.workspace),
        request.environment,
    )
    missing = [Fault.MISSING_SECRET.at(after.file, names=name, first=name) for name in after.missing_secrets]
    return reported(outcome, missing)


def _plan(home: Home, state: State, ready: _Ready, copies: dict[str, Installation]) -> Change:
    lock, installs = ready.lock, {key: replace(copy, options=ready.options[key]) for key, copy in copies.items()}
    state = with_installs(replace(state, sources=ready.sources | state.sources), ready.staged, installs)
    servers: dict[Kind, Json] = {"mcp": {}, "lsp": {}}
    for key, config in ready.declarations.items():
        if key not in lock.overrides:
            servers[server_kind(key)][parse_id(key).name] = config
        state = with_policy(state, key, Policy(None, None), override=config if key in lock.overrides else None)
    shared = {key: lock.servers()[key] for key in ready.declarations} | {
        key: lock.suites[key].options for key in copies
    }
    state = with_marks(state, {key: marks for key in shared if (marks := marks_after_sync(state, key, shared[key]))})
    switches = without(state, ["switches"], lock.governs).switches
    switches |= {key: position for key, position in lock.switches.items() if lock.governs(key)}
    return Change(replace(state, switches=switches), tuple(edit_server_files(home, servers)))


async def _prepare(writer: Writer, request: Sync, operation: Operation) -> _Ready:
    path = lock_path(writer.inventory, request.workspace)
    lock, root = load_lock(path), os.path.dirname(path)
    if request.fingerprint not in (None, digest(lock)):
        raise Fault.SOURCE_CHANGED.refusal(path)
    drift = await drift_from(writer.inventory, writer.secrets, writer.bridges, lock, path, request.environment)
    differing = {(item.kind, item.name) for item in drift.differences}
    declarations = {}
    for key, config in lock.servers().items():
        parse_declaration(server_kind(key), config, server_label(key))
        if (server_kind(key), server_label(key)) in differing:
            declarations[key] = server_here(writer.inventory, key, config, root)
    fetcher = writer.fetcher(operation, request.environment)
    sources, staged, options = {}, {}, {}
    for key, locked in sorted(lock.suites.items(), key=lambda item: item[1].order):
        if ("suites", key) not in differing:
            continue
        source = await fetcher.fetch_source(_source(writer.inventory, lock, source_of(key), root), locked.commit or "")
        sources[source_of(key)] = source
        staged[key] = await stage(writer.inventory.library, fetcher, key, source, locked.remote or "")
        if await asyncio.to_thread(content_of, staged[key].suite) != locked.content:
            raise Fault.LOCK_MISMATCH.refusal(key)
        options[key] = options_here(writer.inventory.state, key, locked.options, root)
    return _Ready(lock=lock, drift=drift, sources=sources, staged=staged, options=options, declarations=declarations)


def _source(inventory: Inventory, lock: Lock, key: str, root: str) -> Source:
    """Returns the user's source of that id if there is one, since it may have their credentials or mirror.

    The content's hash then says whether it is the same.
    """
    locked, mine = lock.sources[key], inventory.state.sources.get(key)
    if mine and mine.kind != locked.kind:
        raise Fault.SOURCE_EXISTS.refusal(key, id=key)
    if mine:
        return mine
    written = os.path.join(root, locked.location) if locked.location.startswith("./") else locked.location
    return Source(kind=locked.kind, location=classify(written)[1], branch=locked.branch)
