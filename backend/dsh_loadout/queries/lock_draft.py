"""Drafts a workspace's lock file, and writes nothing."""

import os
import re
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.catalog.options import secret_name
from dsh_loadout.formats.harmless import is_source_address
from dsh_loadout.formats.ids import USER, holder_of, parse_id, source_of
from dsh_loadout.formats.lockfile import LOCK_FILE, Lock, LockedSource, LockedSuite, lock_bytes, with_variables
from dsh_loadout.formats.stored_state import ServerPolicy, Source, State
from dsh_loadout.formats.withholding import Variables
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import IN_SESSIONS
from dsh_loadout.queries.lock_file import content_digests, load_lock, lock_path
from dsh_loadout.queries.sharing import Draft, needed_names, unset_names, variables_for, with_timeouts
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.loadouts import Loadouts
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.kinds import is_server
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import SharePreview, WriteLock


class LockDraft(NamedTuple):
    """Holds a lock file as it would be written at `path`. `problems` say what a teammate will not get."""

    path: str
    preview: SharePreview
    marks: dict[str, list[str]]
    problems: list[Problem]


async def draft_lock(loadouts: Loadouts, secrets: Secrets, request: WriteLock) -> LockDraft:
    inventory = loadouts.inventory
    path, state = lock_path(inventory, request.workspace), inventory.state
    root = os.path.dirname(path)
    context = loadouts.context_of(root, None)
    if context.scope and context.scope.problem:
        raise Refusal(context.scope.problem)
    resolver = loadouts.resolver(context.selection, context.location)
    used = [entry for entry, status in resolver.judge() if status in IN_SESSIONS]
    suites = sorted(
        {entry.holder for entry in used if entry.owner == "suite" and resolver.lists.admits("suites", entry.holder)},
        key=lambda key: state.installs[key].order,
    )
    servers = [
        each for each in used if is_server(each.resource.kind) and (each.owner == "user" or each.holder in suites)
    ]
    own = {entry.id: with_timeouts(state, entry) for entry in servers if _is_users(state, entry)}
    fields: dict[str, Json] = dict(sorted(own.items())) | {key: state.installs[key].options for key in suites}
    asked = _asked_secrets(inventory, suites)
    contents = await content_digests(inventory, suites)
    variables = await variables_for(secrets, fields)
    included = _included_at_first(path, list(own), has_scope=bool(context.scope and context.scope.exists))
    draft = Draft(state, variables, fields, included, request)
    written = {key: with_variables(each, root) for key, each in draft.written.items()}
    shared = {key: config for key, config in written.items() if key in own}
    personal = {key: config for key, config in shared.items() if holder_of(key) not in suites}
    shipped = [entry.resource.declaration for entry in servers if entry.id not in own]
    lock = Lock(
        format=1,
        sources={key: _shared(key, state.sources[key], root, variables) for key in map(source_of, suites)},
        suites={key: _locked(state, key, contents[key], order, written[key]) for order, key in enumerate(suites, 1)},
        mcp_servers={parse_id(key).name: each for key, each in personal.items() if parse_id(key).kind == "mcp"},
        lsp_servers={parse_id(key).name: each for key, each in personal.items() if parse_id(key).kind == "lsp"},
        overrides={key: config for key, config in shared.items() if key not in personal},
        secrets=sorted(
            asked | needed_names(*shared.values(), *shipped) | unset_names([written[key] for key in suites])
        ),
    )
    lock = replace(lock, switches={key: position for key, position in state.switches.items() if lock.governs(key)})
    preview = draft.preview(lock_bytes(lock).decode(), lock.secrets)
    return LockDraft(path, preview, draft.marks, _not_shared(lock, used, preview, request))


def _is_users(state: State, entry: Entry) -> bool:
    return entry.owner == "user" or bool(state.policies.get(entry.id, ServerPolicy()).override)


def _included_at_first(path: str, keys: list[str], *, has_scope: bool) -> list[str]:
    """Returns the servers that are written unless the user says otherwise.

    The lock file is the record of what was chosen, so it holds for every teammate and names nothing that was left out.
    Before there is one, only a scope file shows that the user's own servers were picked for this workspace.
    """
    if not os.path.exists(path):
        return [key for key in keys if has_scope or holder_of(key) != USER]
    try:
        earlier = load_lock(path)
    except Refusal:
        return []
    listed = earlier.servers()
    return [key for key in keys if key in listed or not (holder_of(key) == USER or earlier.governs(key))]


def _asked_secrets(inventory: Inventory, suites: list[str]) -> set[str]:
    return {
        secret_name(key, option.key)
        for key in suites
        for option in inventory.options_of(key)
        if option.sensitive and (option.required or option.moved)
    }


def _not_shared(lock: Lock, used: list[Entry], preview: SharePreview, request: WriteLock) -> list[Problem]:
    personal = [entry.name for entry in used if entry.owner == "user" and not is_server(entry.resource.kind)]
    personal += [key for key, source in lock.sources.items() if source.location.startswith(("/", "~", "file:"))]
    unasked = [item.name for item in preview.items if not item.included and item.id not in request.included]
    # After a preview, the user has seen what is left out.
    left_out = [] if request.fingerprint else unasked
    return [
        fault.at(LOCK_FILE, names=", ".join(names))
        for fault, names in ((Fault.NOT_SHARED, personal), (Fault.SERVERS_LEFT_OUT, left_out))
        if names
    ]


def _locked(state: State, key: str, content: str, order: int, options: dict[str, str]) -> LockedSuite:
    install = state.installs[key]
    if install.copy and content != install.content:
        raise Fault.EDITED_COPY.refusal(key)
    suite = LockedSuite(content, order, install.revision, None, options)
    if key in state.fetched:
        return replace(suite, commit=state.sources[source_of(key)].revision, remote=install.revision)
    return suite


def _shared(key: str, source: Source, root: str, variables: Variables) -> LockedSource:
    """Drops an address's login. No variable is filled in there, so an address with any other secret is refused."""
    location = re.sub(r"(?i)^(https?://)[^/]+@", r"\1", source.location)
    location = re.sub(r"^(\w+://[^/:@]+):[^/]*@", r"\1@", location)
    if os.path.isabs(path := location.removeprefix("file://")):
        location = f"./{os.path.relpath(path, root).replace(os.sep, '/')}" if is_inside(path, root) else shorten(path)
    elif not is_source_address(location):
        raise Fault.SECRET_ADDRESS.refusal(key)
    if not variables.stored.isdisjoint(re.split(r"[/:@]", location)):
        raise Fault.SECRET_ADDRESS.refusal(key)
    return LockedSource(source.kind, location, source.branch)
