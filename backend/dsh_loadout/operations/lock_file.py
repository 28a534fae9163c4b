"""Writes a workspace's lock file."""

import os
import re

from msgspec.structs import replace

from dsh_loadout.catalog.options import secret_name
from dsh_loadout.formats.ids import source_of
from dsh_loadout.formats.lockfile import (
    LOCK_FILE,
    Lock,
    LockedSource,
    LockedSuite,
    lock_bytes,
    with_variables,
)
from dsh_loadout.formats.redaction import redact
from dsh_loadout.formats.stored_state import Source, State
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import IN_SESSIONS
from dsh_loadout.operations.outcomes import reported
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.export import secret_names
from dsh_loadout.queries.lock_file import content_digests, lock_path, shared_declaration
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.loadouts import Loadouts
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import is_inside, read_if_present
from dsh_loadout.wire.kinds import is_server
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import Reported


async def write_lock(writer: Writer, loadouts: Loadouts, workspace: str) -> Reported:
    path, before = lock_path(writer.inventory, workspace), writer.inventory.state
    root = os.path.dirname(path)
    operation = writer.activity.begin("lock", [shorten(root)])
    context = loadouts.context_of(root, None)
    if context.scope and context.scope.problem:
        raise Refusal(context.scope.problem)
    resolver = loadouts.resolver(context.selection, context.location)
    used = [entry for entry, status in resolver.judge() if status in IN_SESSIONS]
    suites = sorted(
        {entry.holder for entry in used if entry.owner == "suite" and resolver.lists.admits("suites", entry.holder)},
        key=lambda key: before.installs[key].order,
    )
    lock = await _lock_of(writer.inventory, writer.secrets, root, suites, used)

    def plan(state: State) -> Change:
        if state is not before:
            raise Fault.FILE_CHANGED.refusal(writer.state_file.path)
        return Change(state, (FileEdit(path, read_if_present(path), lock_bytes(lock)),))

    outcome = await writer.commit(operation, plan)
    personal = [entry.name for entry in used if entry.owner == "user" and not is_server(entry.resource.kind)]
    personal += [key for key, source in lock.sources.items() if source.location.startswith(("/", "~", "file:"))]
    problems = [Fault.NOT_SHARED.at(LOCK_FILE, names=", ".join(personal))] if personal else []
    return reported(outcome, problems)


async def _lock_of(inventory: Inventory, secrets: Secrets, root: str, ids: list[str], used: list[Entry]) -> Lock:
    state, contents = inventory.state, await content_digests(inventory, ids)
    sources = {key: _shared(key, state.sources[key], root) for key in map(source_of, ids)}
    suites = {key: _locked(state, key, contents[key], order, root) for order, key in enumerate(ids, 1)}
    user_servers: dict[str, Json] = {"mcp": {}, "lsp": {}}
    overrides, shipped = {}, []
    for entry in (each for each in used if each.resource.kind in user_servers):
        if entry.owner == "user":
            user_servers[entry.resource.kind][entry.name] = shared_declaration(inventory, secrets, entry, root)
        elif entry.holder in suites and (policy := state.policies.get(entry.id)) and policy.override:
            overrides[entry.id] = shared_declaration(inventory, secrets, entry, root)
        elif entry.holder in suites:
            shipped.append(entry.resource.declaration)
    asked = {
        secret_name(key, option.key)
        for key in ids
        for option in inventory.suites[key].options
        if option.sensitive and option.required
    }
    lock = Lock(
        format=1,
        sources=sources,
        suites=suites,
        mcp_servers=user_servers["mcp"],
        lsp_servers=user_servers["lsp"],
        overrides=overrides,
    )
    switches = {key: position for key, position in state.switches.items() if lock.governs(key)}
    return replace(
        lock, switches=switches, secrets=sorted(asked.union(secret_names([user_servers, overrides, shipped])))
    )


def _locked(state: State, key: str, content: str, order: int, root: str) -> LockedSuite:
    install = state.installs[key]
    if install.copy and content != install.content:
        raise Fault.EDITED_COPY.refusal(key)
    suite = LockedSuite(content, order, install.revision, None, with_variables(install.options, root))
    if key in state.fetched:
        return replace(suite, commit=state.sources[source_of(key)].revision, remote=install.revision)
    return suite


def _shared(key: str, source: Source, root: str) -> LockedSource:
    location = re.sub(r"^(https?://)[^/@]+@", r"\1", source.location)
    if redact(location) != location:
        raise Fault.SECRET_ADDRESS.refusal(key)
    if os.path.isabs(path := location.removeprefix("file://")):
        location = f"./{os.path.relpath(path, root).replace(os.sep, '/')}" if is_inside(path, root) else shorten(path)
    return LockedSource(source.kind, location, source.branch)
