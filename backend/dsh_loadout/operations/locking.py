"""Writes a workspace's lock file, and says how this machine differs from one."""

import asyncio
import os
import re
from collections.abc import Callable, Iterator
from typing import Any, Literal

from dsh_loadout.catalog.contents import content_of
from dsh_loadout.catalog.options import secret_name
from dsh_loadout.formats.lockfile import LOCK_FILE, Lock, LockedSource, LockedSuite, lock_bytes, read_lock
from dsh_loadout.formats.redaction import redact
from dsh_loadout.formats.selection import Sieve
from dsh_loadout.operations.commit import Change, commit
from dsh_loadout.operations.exporting import secret_names, without_secrets
from dsh_loadout.state.console import Console
from dsh_loadout.state.entries import USER, Entry
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.resolver import IN_SESSIONS
from dsh_loadout.state.servers import Environment
from dsh_loadout.state.situations import situation_of, verdicts
from dsh_loadout.state.stored import Source, State, parse_tool_key, source_of
from dsh_loadout.state.workspaces import real_folder
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import decode, is_inside, read_bytes, read_if_present
from dsh_loadout.wire.base import Kind
from dsh_loadout.wire.moving import Difference, Drift, Reported
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Json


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


def servers_of(lock: Lock) -> Iterator[tuple[Kind, str, Json]]:
    yield from (("mcp", name, config) for name, config in lock.mcp_servers.items())
    yield from (("lsp", name, config) for name, config in lock.lsp_servers.items())


def server_kind(key: str) -> Literal["mcp", "lsp"]:
    return "lsp" if key.startswith("lsp:") else "mcp"


def governed_by(lock: Lock) -> Callable[[str], bool]:
    """Whether a switch or an override is of something that the lock has."""
    servers = {f"{kind}:{USER}/{name}" for kind, name, _ in servers_of(lock)}

    def is_governed(key: str) -> bool:
        key = tool[0] if (tool := parse_tool_key(key)) else key
        return key in servers or "/".join(re.sub(r"^\w+:|#.*", "", key).split("/")[:2]) in lock.suites

    return is_governed


async def write_lock(console: Console, workspace: str) -> Reported:
    operation, path = console.activity.begin("lock"), lock_path(console, workspace)
    root, before = os.path.dirname(path), console.state
    operation.concerns([shorten(root)])
    situation = situation_of(console, root, None)
    if situation.scope and situation.scope.problem:
        raise Refusal(situation.scope.problem)
    sieve = Sieve(situation.selection)
    used = [
        entry
        for entry, standing in verdicts(console, situation.place, sieve, before.switches)
        if standing in IN_SESSIONS
    ]
    suites = sorted(
        {entry.holder for entry in used if entry.owner == "suite" and sieve.admits("suites", entry.holder)},
        key=lambda key: before.installs[key].order,
    )
    lock = await _lock_of(console, root, suites, used)

    def plan(state: State) -> Change:
        if state is not before:
            raise Fault.FILE_CHANGED.refusal(console.file.path)
        return Change(state, (FileEdit(path, read_if_present(path), lock_bytes(lock)),))

    outcome = await commit(console, operation, plan)
    personal = [entry.name for entry in used if entry.owner == "user" and entry.resource.kind not in ("mcp", "lsp")]
    personal += [key for key, source in lock.sources.items() if source.location.startswith(("/", "~", "file:"))]
    problems = [Fault.NOT_SHARED.at(LOCK_FILE, names=", ".join(personal))] if personal else []
    return Reported(True, outcome.effect, outcome.operation, problems)


async def drift(console: Console, workspace: str, environment: Environment | None) -> Drift:
    """It fetches nothing and changes nothing. What this machine has besides is no difference."""
    path = lock_path(console, workspace)
    return (
        await drift_from(console, load_lock(path), path, environment) if os.path.exists(path) else Drift(None, [], [])
    )


async def drift_from(console: Console, lock: Lock, path: str, environment: Environment | None) -> Drift:
    state, root, is_governed = console.state, os.path.dirname(path), governed_by(lock)
    contents = await _contents(console, [key for key in lock.suites if key in state.installs])
    differences = [
        Difference("suites", key, "different" if key in contents else "missing")
        for key, suite in lock.suites.items()
        if contents.get(key) != suite.content or _portable(state.installs[key].options, root) != suite.options
    ]
    wanted = {f"{kind}:{USER}/{name}": config for kind, name, config in servers_of(lock)} | lock.overrides
    # A secret that is written out in the user's own file need not be in the store.
    at_hand = set(console.servers.secrets.values).union(console.servers.environment(environment))
    for key, config in wanted.items():
        entry = console.shared_entries.get(key)
        if entry and entry.valid and _declared(console, entry, root) == config:
            at_hand |= set(secret_names(config)) - set(secret_names(entry.resource.declaration))
        else:
            differences.append(
                Difference(
                    server_kind(key),
                    key.partition(":")[2].removeprefix(f"{USER}/"),
                    "different" if entry else "missing",
                )
            )
    for key in sorted(filter(is_governed, state.switches.keys() | lock.switches.keys())):
        if state.switches.get(key) != lock.switches.get(key):
            differences.append(Difference("switch", key, lock.switches.get(key) or "on"))
    return Drift(shorten(path), differences, [name for name in lock.secrets if name not in at_hand])


async def _lock_of(console: Console, root: str, ids: list[str], used: list[Entry]) -> Lock:
    state, contents = console.state, await _contents(console, ids)
    suites = {}
    for order, key in enumerate(ids, 1):
        install, is_remote = state.installs[key], key in state.fetched
        if install.copy and contents[key] != install.content:
            raise Fault.EDITED_COPY.refusal(key)
        commit, remote = (
            (state.sources[source_of(key)].revision, install.revision) if is_remote else (install.revision, None)
        )
        suites[key] = LockedSuite(contents[key], order, commit, remote, _portable(install.options, root))
    servers = [
        entry
        for entry in used
        if entry.resource.kind in ("mcp", "lsp") and (entry.owner == "user" or entry.holder in suites)
    ]
    own = {
        kind: {
            entry.name: _declared(console, entry, root)
            for entry in servers
            if (entry.owner, entry.resource.kind) == ("user", kind)
        }
        for kind in ("mcp", "lsp")
    }
    overrides = {
        entry.id: _declared(console, entry, root)
        for entry in servers
        if entry.owner == "suite" and (policy := state.policies.get(entry.id)) and policy.override
    }
    sources = {key: _shared(key, state.sources[key], root) for key in map(source_of, ids)}
    asked = [
        secret_name(key, option.key)
        for key in ids
        for option in console.suites[key].options
        if option.sensitive and option.required
    ]
    secrets = secret_names(
        [
            own,
            overrides,
            [entry.resource.declaration for entry in servers if entry.id not in overrides and entry.owner == "suite"],
        ]
    )
    is_governed = governed_by(Lock(1, sources, suites, own["mcp"], own["lsp"]))
    switches = {key: position for key, position in state.switches.items() if is_governed(key)}
    return Lock(1, sources, suites, own["mcp"], own["lsp"], overrides, switches, sorted({*secrets, *asked}))


async def _contents(console: Console, ids: list[str]) -> dict[str, str]:
    suites = {key: console.suites[key] for key in ids}
    return await asyncio.to_thread(lambda: {key: content_of(suite) for key, suite in suites.items()})


def _declared(console: Console, entry: Entry, root: str) -> Json:
    declared: Json = _portable(without_secrets(console, entry), root)
    return declared


def _portable(value: Any, root: str) -> Any:
    """With variables in place of this person's folders."""
    if isinstance(value, dict):
        return {key: _portable(item, root) for key, item in value.items()}
    if isinstance(value, list):
        return [_portable(item, root) for item in value]
    for folder, variable in (
        ((root, "${workspaceFolder}"), (os.path.expanduser("~"), "${HOME}")) if isinstance(value, str) else ()
    ):
        value = re.sub(rf"(?<![\w.-]){re.escape(folder)}(?![\w.-])", variable, value) if len(folder) > 1 else value
    return value


def _shared(key: str, source: Source, root: str) -> LockedSource:
    location = re.sub(r"^(https?://)[^/@]+@", r"\1", source.location)
    if redact(location) != location:
        raise Fault.SECRET_ADDRESS.refusal(key)
    if os.path.isabs(path := location.removeprefix("file://")):
        location = f"./{os.path.relpath(path, root).replace(os.sep, '/')}" if is_inside(path, root) else shorten(path)
    return LockedSource(source.kind, location, source.branch)
