"""Finds the rows that a person means."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable

from dsh_loadout.state.console import Console
from dsh_loadout.state.entries import Entry
from dsh_loadout.state.resolver import is_usable
from dsh_loadout.state.server_entries import Server
from dsh_loadout.wire.base import Kind
from dsh_loadout.wire.problems import Fault, Refusal


def look_up(names: Iterable[str], ids: Container[str], spellings: Callable[[], Iterable[tuple[str, str]]]) -> list[str]:
    """Each name is an id, or a shorter spelling that only one id has. `spellings` pairs those with their ids."""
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
    return look_up(names, known, lambda: ((key.partition("/")[2], key) for key in sorted(known)))


def find_server(console: Console, name: str) -> Entry:
    """By id, by mount name, or by key. Of several with one key, the one that is mounted under it is meant."""
    if (entry := console.entries.get(name)) and entry.resource.kind == "mcp":
        return entry
    servers = [entry for entry in console.entries.values() if entry.resource.kind == "mcp"]
    mounted = [entry for entry in servers if entry.server and entry.server.mount == name]
    if mounted and (len(mounted) == 1 or not all(entry.project for entry in mounted)):
        return min(mounted, key=lambda entry: (bool(entry.project), entry.shadowed, entry.resource.disabled))
    spellings = [(spelling, entry.id) for entry in servers for spelling in (entry.name, entry.id.partition(":")[2])]
    return console.entries[look_up([name], (), lambda: spellings)[0]]


def find_resource(console: Console, kind: Kind, name: str) -> Entry:
    entries = {key: entry for key, entry in console.entries.items() if entry.resource.kind == kind}
    return entries[look_up([name], entries, lambda: [(entry.name, key) for key, entry in entries.items()])[0]]


def require_approved(entry: Entry) -> Entry:
    if not entry.valid:
        raise Refusal(entry.problems[0])
    return _approved(entry)


def require_on(console: Console, entry: Entry) -> Entry:
    if entry.shadowed:
        raise Refusal(entry.problems[0])
    if not is_usable(require_approved(entry), console.state.switches):
        raise Fault.SERVER_OFF.refusal(entry.name, name=entry.name)
    return entry


def ours(entry: Entry) -> Entry:
    if entry.owner == "harness":
        raise Fault.HARNESS_OWNED.refusal(entry.name)
    return entry


def editable(entry: Entry) -> Entry:
    if entry.project:
        raise Fault.PROJECT_OWNED.refusal(entry.name)
    return ours(entry)


def usable(entry: Entry) -> tuple[Entry, Server]:
    """Valid, and approved if it must be."""
    if entry.server is None:
        raise Refusal(entry.problems[0])
    return _approved(entry), entry.server


def _approved(entry: Entry) -> Entry:
    if not entry.approved:
        raise (Fault.UNAPPROVED if entry.trusted else Fault.UNTRUSTED).refusal(entry.name)
    return entry
