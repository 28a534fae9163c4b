"""Writes a workspace's lock file, and says how this machine differs from one."""

import asyncio
import os
import re

from msgspec.structs import replace

from dsh_loadout.catalog.contents import content_of
from dsh_loadout.catalog.options import secret_name
from dsh_loadout.formats.ids import source_of
from dsh_loadout.formats.lockfile import (
    LOCK_FILE,
    Lock,
    LockedSource,
    LockedSuite,
    lock_bytes,
    read_lock,
    server_kind,
    server_label,
    with_variables,
)
from dsh_loadout.formats.redaction import redact
from dsh_loadout.formats.selection import SelectionFilter
from dsh_loadout.formats.stored_state import Source, State
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import IN_SESSIONS
from dsh_loadout.operations.outcomes import reported
from dsh_loadout.operations.writer import Change, commit
from dsh_loadout.queries.export import secret_names, without_secrets
from dsh_loadout.state.console import Console
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.loadouts import situation_of, verdicts
from dsh_loadout.state.mcp_servers import Environment
from dsh_loadout.state.workspaces import real_folder
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import decode, is_inside, read_bytes, read_if_present
from dsh_loadout.wire.kinds import is_server
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import Difference, Drift, Reported


def lock_path(console: Console, workspace: str) -> str:
    root = console.visit(real_folder(workspace), afresh=False).root
    path = os.path.join(root, LOCK_FILE)
    # The model can make a link here, and we would write through it with the user's rights.
    if not is_inside(os.path.realpath(path), root):
        raise Fault.PATH_ESCAPES.refusal(shorten(path), path=LOCK_FILE)
    return path


def load_lock(path: str) -> Lock:
    if not os.path.exists(path):
        raise Fault.NO_LOCK.refusal(shorten(path))
    return read_lock(decode(read_bytes(path), path), shorten(path))


async def write_lock(console: Console, workspace: str) -> Reported:
    path, before = lock_path(console, workspace), console.state
    root = os.path.dirname(path)
    operation = console.activity.begin("lock", [shorten(root)])
    context = situation_of(console, root, None)
    if context.scope and context.scope.problem:
        raise Refusal(context.scope.problem)
    selection_filter = SelectionFilter(context.selection)
    used = [
        entry
        for entry, status in verdicts(console, context.place, selection_filter, before.switches)
        if status in IN_SESSIONS
    ]
    suites = sorted(
        {entry.holder for entry in used if entry.owner == "suite" and selection_filter.admits("suites", entry.holder)},
        key=lambda key: before.installs[key].order,
    )
    lock = await _lock_of(console, root, suites, used)

    def plan(state: State) -> Change:
        if state is not before:
            raise Fault.FILE_CHANGED.refusal(console.file.path)
        return Change(state, (FileEdit(path, read_if_present(path), lock_bytes(lock)),))

    outcome = await commit(console, operation, plan)
    personal = [entry.name for entry in used if entry.owner == "user" and not is_server(entry.resource.kind)]
    personal += [key for key, source in lock.sources.items() if source.location.startswith(("/", "~", "file:"))]
    problems = [Fault.NOT_SHARED.at(LOCK_FILE, names=", ".join(personal))] if personal else []
    return reported(outcome, problems)


async def drift(console: Console, workspace: str, environment: Environment | None) -> Drift:
    """It fetches nothing and changes nothing. What this machine has besides is no difference."""
    path = lock_path(console, workspace)
    return (
        await drift_from(console, load_lock(path), path, environment) if os.path.exists(path) else Drift(None, [], [])
    )


async def drift_from(console: Console, lock: Lock, path: str, environment: Environment | None) -> Drift:
    state, root = console.state, os.path.dirname(path)
    contents = await _contents(console, [key for key in lock.suites if key in state.installs])
    differences = [
        Difference("suites", key, "different" if key in contents else "missing")
        for key, suite in lock.suites.items()
        if contents.get(key) != suite.content or with_variables(state.installs[key].options, root) != suite.options
    ]
    at_hand = set(console.servers.secrets.values).union(console.servers.environment(environment))
    for key, config in lock.servers().items():
        entry = console.shared_entries.get(key)
        if entry and entry.valid and _declared(console, entry, root) == config:
            # A secret that is written out in the user's own file need not be in the store.
            at_hand |= set(secret_names(config)) - set(secret_names(entry.resource.declaration))
        else:
            differences.append(Difference(server_kind(key), server_label(key), "different" if entry else "missing"))
    for key in sorted(filter(lock.governs, state.switches.keys() | lock.switches.keys())):
        if state.switches.get(key) != lock.switches.get(key):
            differences.append(Difference("switch", key, lock.switches.get(key) or "on"))
    return Drift(shorten(path), differences, [name for name in lock.secrets if name not in at_hand])


async def _lock_of(console: Console, root: str, ids: list[str], used: list[Entry]) -> Lock:
    state, contents = console.state, await _contents(console, ids)
    sources = {key: _shared(key, state.sources[key], root) for key in map(source_of, ids)}
    suites = {key: _locked(state, key, contents[key], order, root) for order, key in enumerate(ids, 1)}
    own: dict[str, Json] = {"mcp": {}, "lsp": {}}
    overrides, shipped = {}, []
    for entry in (each for each in used if each.resource.kind in own):
        if entry.owner == "user":
            own[entry.resource.kind][entry.name] = _declared(console, entry, root)
        elif entry.holder in suites and (policy := state.policies.get(entry.id)) and policy.override:
            overrides[entry.id] = _declared(console, entry, root)
        elif entry.holder in suites:
            shipped.append(entry.resource.declaration)
    asked = {
        secret_name(key, option.key)
        for key in ids
        for option in console.suites[key].options
        if option.sensitive and option.required
    }
    lock = Lock(1, sources, suites, own["mcp"], own["lsp"], overrides)
    switches = {key: position for key, position in state.switches.items() if lock.governs(key)}
    return replace(lock, switches=switches, secrets=sorted(asked.union(secret_names([own, overrides, shipped]))))


def _locked(state: State, key: str, content: str, order: int, root: str) -> LockedSuite:
    install = state.installs[key]
    if install.copy and content != install.content:
        raise Fault.EDITED_COPY.refusal(key)
    suite = LockedSuite(content, order, install.revision, None, with_variables(install.options, root))
    if key in state.fetched:
        return replace(suite, commit=state.sources[source_of(key)].revision, remote=install.revision)
    return suite


async def _contents(console: Console, ids: list[str]) -> dict[str, str]:
    suites = {key: console.suites[key] for key in ids}
    return await asyncio.to_thread(lambda: {key: content_of(suite) for key, suite in suites.items()})


def _declared(console: Console, entry: Entry, root: str) -> Json:
    return with_variables(without_secrets(console, entry), root)


def _shared(key: str, source: Source, root: str) -> LockedSource:
    location = re.sub(r"^(https?://)[^/@]+@", r"\1", source.location)
    if redact(location) != location:
        raise Fault.SECRET_ADDRESS.refusal(key)
    if os.path.isabs(path := location.removeprefix("file://")):
        location = f"./{os.path.relpath(path, root).replace(os.sep, '/')}" if is_inside(path, root) else shorten(path)
    return LockedSource(source.kind, location, source.branch)
