"""Finds the rows that a person means, and refuses those that cannot be used as asked."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable

from dsh_loadout.formats.ids import tool_key, without_kind, without_source
from dsh_loadout.formats.stored_state import State
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.loadout.servers import McpServer
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.problems import Fault, Refusal


def look_up(names: Iterable[str], ids: Container[str], spellings: Callable[[], Iterable[tuple[str, str]]]) -> list[str]:
    """Returns the id for each name, which is an id or a spelling that only one has.

    `spellings` pairs those with ids.
    """
    index: defaultdict[str, list[str]] | None = None
    found: dict[str, None] = {}
    for name in names:
        if name in ids:
            found[name] = None
            continue
        if index is None:
            index = defaultdict(list)
            for spelling, key in spellings():
                index[spelling].append(key)
        if not index[name]:
            raise Fault.NOT_FOUND.refusal(name, name=name)
        if len(index[name]) > 1:
            raise Fault.AMBIGUOUS.refusal(name, name=name, choices=", ".join(index[name]))
        found[index[name][0]] = None
    return list(found)


def look_up_suites(names: Iterable[str], ids: Iterable[str]) -> list[str]:
    known = set(ids)
    return look_up(names, known, lambda: ((without_source(key), key) for key in sorted(known)))


def find_server(inventory: Inventory, name: str) -> Entry:
    """Finds an MCP server by id, mount name or key. Of several with one key, the one mounted under it is meant."""
    if (entry := inventory.entries.get(name)) and entry.resource.kind == "mcp":
        return entry
    servers = [entry for entry in inventory.entries.values() if entry.resource.kind == "mcp"]
    mounted = [entry for entry in servers if entry.server and entry.server.mount == name]
    if mounted and (len(mounted) == 1 or not all(entry.project for entry in mounted)):
        return min(mounted, key=lambda entry: (bool(entry.project), entry.shadowed, entry.resource.disabled))
    spellings = [(spelling, entry.id) for entry in servers for spelling in (entry.name, without_kind(entry.id))]
    return inventory.entries[look_up([name], (), lambda: spellings)[0]]


def find_resource(inventory: Inventory, kind: Kind, name: str) -> Entry:
    entries = {key: entry for key, entry in inventory.entries.items() if entry.resource.kind == kind}
    return entries[look_up([name], entries, lambda: [(entry.name, key) for key, entry in entries.items()])[0]]


def installed_suites(inventory: Inventory, names: list[str]) -> list[str]:
    try:
        return look_up_suites(names, inventory.state.installs)
    except Refusal as refusal:
        name = refusal.problem.location
        if refusal.problem.code is Fault.NOT_FOUND and any(
            name in (key, without_source(key)) for key in inventory.suites
        ):
            raise Fault.NOT_INSTALLED.refusal(name, name=name) from refusal
        raise


def resources_named(inventory: Inventory, kind: Kind, names: list[str]) -> list[str]:
    """Returns the ids that a global switch is about. A name that sessions know means the resource that they have."""
    if kind == "mcp":
        return [require_not_harness_owned(find_server(inventory, name)).id for name in names]

    def spellings() -> list[tuple[str, str]]:
        of_kind = [entry for entry in inventory.shared.values() if entry.resource.kind == kind]
        named = [(entry.name, entry.id) for entry in of_kind]
        if kind not in ("hooks", "lsp"):
            winners = {entry.name: entry.id for entry in of_kind if entry.valid and not entry.shadowed}
            named = list((dict(named) | winners).items())
        return named + [(without_kind(entry.id), entry.id) for entry in of_kind]

    ids = {name for name in names if (entry := inventory.entries.get(name)) and entry.resource.kind == kind}
    return look_up(names, ids, spellings)


def entries_named(entries: list[Entry], kind: Kind, names: list[str]) -> list[Entry]:
    """Finds the entries that a selection's switch is about.

    Only for hooks does it matter which of one name is meant.
    """
    by_id = {entry.id: entry for entry in entries if entry.resource.kind == kind}

    def spellings() -> list[tuple[str, str]]:
        if kind == "hooks":
            return [(entry.name, key) for key, entry in by_id.items()]
        called = {entry.called: key for key, entry in reversed(by_id.items())}
        keyed = [(entry.name, key) for key, entry in by_id.items() if entry.name not in called]
        return [*called.items(), *keyed, *((without_kind(key), key) for key in by_id)]

    return [by_id[key] for key in look_up(names, by_id, spellings)]


def require_user_owned(inventory: Inventory, key: str, *kinds: str) -> Entry:
    """Finds the user's own resource for an editor. An id that is gone means that the file has changed."""
    if key not in inventory.entries:
        raise Fault.FILE_CHANGED.refusal(key)
    if (entry := inventory.entries[key]).owner != "user" or entry.resource.kind not in kinds:
        raise Fault.NOT_YOURS.refusal(entry.name)
    return entry


def require_approved(entry: Entry) -> Entry:
    if not entry.valid:
        raise Refusal(entry.problems[0])
    return _approved(entry)


def require_on(inventory: Inventory, entry: Entry) -> Entry:
    if entry.shadowed:
        raise Refusal(entry.problems[0])
    if not is_usable(require_approved(entry), inventory.state.switches):
        raise Fault.SERVER_OFF.refusal(entry.name, name=entry.name)
    return entry


def require_not_harness_owned(entry: Entry) -> Entry:
    if entry.owner == "harness":
        raise Fault.HARNESS_OWNED.refusal(entry.name)
    return entry


def require_editable(entry: Entry) -> Entry:
    if entry.project:
        raise Fault.PROJECT_OWNED.refusal(entry.name)
    return require_not_harness_owned(entry)


def require_server(entry: Entry) -> tuple[Entry, McpServer]:
    """Refuses an MCP server that is not valid, or not approved."""
    if entry.server is None:
        raise Refusal(entry.problems[0])
    return _approved(entry), entry.server


def _approved(entry: Entry) -> Entry:
    if not entry.approved:
        raise (Fault.UNAPPROVED if entry.trusted else Fault.UNTRUSTED).refusal(entry.name)
    return entry


def find_preset(state: State, name: str) -> str:
    """Returns the id of the preset with this id, or with this name in any case."""
    for key, preset in state.presets.items():
        if name == key or name.strip().casefold() == preset.name.casefold():
            return key
    raise Refusal(Fault.NOT_FOUND.at(name, name=name), "preset")


def find_entry(inventory: Inventory, key: str) -> Entry:
    if key not in inventory.entries:
        raise Fault.NOT_FOUND.refusal(key, name=key)
    return inventory.entries[key]


def find_server_that_is_on(inventory: Inventory, name: str) -> Entry:
    return require_on(inventory, find_server(inventory, name))


def require_allowed_tool(inventory: Inventory, entry: Entry, tool: str) -> None:
    if tool_key(entry.id, tool) in inventory.state.switches or (entry.server and entry.server.is_limited(tool)):
        raise Fault.TOOL_DENIED.refusal(entry.name, name=tool)


def project_of(inventory: Inventory, folder: str) -> str:
    return inventory.workspaces.locate(folder, inventory.state).project
