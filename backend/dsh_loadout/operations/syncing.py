"""Makes this machine as a workspace's lock file says, after one review. The file itself approves nothing."""

import asyncio
import os
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.catalog.contents import content_of
from dsh_loadout.catalog.model import Resource
from dsh_loadout.catalog.options import option_values, with_options
from dsh_loadout.catalog.review import review
from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.locations import classify
from dsh_loadout.formats.lockfile import Lock
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import redact
from dsh_loadout.formats.servers import parse_server
from dsh_loadout.operations.commit import Change, commit
from dsh_loadout.operations.declaring import with_policy
from dsh_loadout.operations.editing import editing_servers
from dsh_loadout.operations.fetching import fetch_source
from dsh_loadout.operations.locking import drift_from, governed_by, load_lock, lock_path, server_kind, servers_of
from dsh_loadout.operations.pruning import prune
from dsh_loadout.operations.staging import Staged, copied, stage, with_installs
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.console import Console
from dsh_loadout.state.entries import USER, resource_id
from dsh_loadout.state.servers import on_behalf_of
from dsh_loadout.state.stored import Source, State, source_of, without
from dsh_loadout.wire.base import Kind
from dsh_loadout.wire.moving import Drift, Reported, Sync, SyncReview
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json, Policy

_PARSERS = {"mcp": parse_server, "lsp": parse_language_server}


class _Ready(NamedTuple):
    """All that differs, fetched and checked. `declarations` are of the user's servers and of overrides, by id."""

    lock: Lock
    drift: Drift
    sources: dict[str, Source]
    staged: dict[str, Staged]
    options: dict[str, dict[str, str]]
    declarations: dict[str, Json]


async def review_sync(console: Console, request: Sync) -> SyncReview:
    with console.activity.track("fetch-suite", [], request.ticket) as operation:
        ready = await _prepare(console, request, operation)
    resources = {
        resource_id(key, resource): replace(
            resource,
            declaration=with_options(resource.declaration, option_values(key, item.suite.options, ready.options[key])),
        )
        for key, item in ready.staged.items()
        for resource in item.suite.resources
    }
    for key, config in ready.declarations.items():
        resources[key] = Resource(server_kind(key), key.rpartition("/")[2], "", ready.drift.file, declaration=config)
    found = await asyncio.to_thread(
        review, resources, console.servers.environment(request.environment).get("PATH", os.defpath)
    )
    return SyncReview(
        ready.drift, sorted({redact(source.location) for source in ready.sources.values()}), found, digest(ready.lock)
    )


async def sync(console: Console, request: Sync) -> Reported:
    try:
        with (
            console.activity.track("sync", [os.path.basename(request.workspace)], request.ticket) as operation,
            on_behalf_of(request.environment),
        ):
            ready = await _prepare(console, request, operation)
            copies = await copied(console, ready.staged, operation)
            installs = {key: replace(copy, options=ready.options[key]) for key, copy in copies.items()}

            def plan(state: State) -> Change:
                is_governed = governed_by(ready.lock)
                servers: dict[Kind, Json] = {"mcp": {}, "lsp": {}}
                state = with_installs(replace(state, sources=ready.sources | state.sources), ready.staged, installs)
                for key, config in ready.declarations.items():
                    is_own = key.partition(":")[2].startswith(f"{USER}/")
                    if is_own:
                        servers[server_kind(key)][key.partition("/")[2]] = config
                    state = with_policy(state, key, Policy(None, None), override=None if is_own else config)
                switches = without(state, ["switches"], is_governed).switches | {
                    key: at for key, at in ready.lock.switches.items() if is_governed(key)
                }
                return Change(replace(state, switches=switches), tuple(editing_servers(console.home, servers)))

            outcome = await commit(console, operation, plan)
    finally:
        await prune(console)
    missing = (
        await drift_from(console, ready.lock, lock_path(console, request.workspace), request.environment)
    ).missing_secrets
    return Reported(
        True,
        outcome.effect,
        outcome.operation,
        [Fault.MISSING_SECRET.at(ready.drift.file, names=name, first=name) for name in missing],
    )


async def _prepare(console: Console, request: Sync, operation: Operation) -> _Ready:
    path = lock_path(console, request.workspace)
    lock, root = load_lock(path), os.path.dirname(path)
    if request.fingerprint not in (None, digest(lock)):
        raise Fault.SOURCE_CHANGED.refusal(path)
    drift = await drift_from(console, lock, path, request.environment)
    differing = {(item.kind, item.name) for item in drift.differences}
    declarations = {}
    for kind, name, config in servers_of(lock):
        _PARSERS[kind](config, name)
        if (kind, name) in differing:
            declarations[f"{kind}:{USER}/{name}"] = config
    for key, config in lock.overrides.items():
        if key.partition(":")[2].rpartition("/")[0] not in lock.suites or key.partition(":")[0] not in _PARSERS:
            raise Fault.BAD_LOCK.refusal(path, reason=f"{key} is no server of its suites")
        _PARSERS[server_kind(key)](config, key)
        if (server_kind(key), key.partition(":")[2]) in differing:
            declarations[key] = config
    sources, staged, options = {}, {}, {}
    for key, locked in sorted(lock.suites.items(), key=lambda item: item[1].order):
        if ("suites", key) not in differing:
            continue
        source = await fetch_source(
            console, _source(console, lock, source_of(key), root), request.environment, operation, locked.commit or ""
        )
        sources[source_of(key)] = source
        staged[key] = await stage(console, key, source, request.environment, operation, locked.remote or "")
        if await asyncio.to_thread(content_of, staged[key].suite) != locked.content:
            raise Fault.LOCK_MISMATCH.refusal(key)
        options[key] = {
            name: text.replace("${workspaceFolder}", root).replace("${HOME}", os.path.expanduser("~"))
            for name, text in locked.options.items()
        }
    return _Ready(lock, drift, sources, staged, options, declarations)


def _source(console: Console, lock: Lock, key: str, root: str) -> Source:
    """One of that id that the user has already is used, since it may have their own credentials or mirror.
    The content's hash says whether it is the same.
    """
    locked, mine = lock.sources[key], console.state.sources.get(key)
    if mine and mine.kind != locked.kind:
        raise Fault.SOURCE_EXISTS.refusal(key, id=key)
    if mine:
        return mine
    written = os.path.join(root, locked.location) if locked.location.startswith("./") else locked.location
    return Source(locked.kind, classify(written)[1], locked.branch)
