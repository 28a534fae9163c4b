"""A selection together with the place that it applies in: all that the resolver needs to be told."""

from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.selection import EVERYTHING, Selection, SelectionFilter
from dsh_loadout.formats.stored_state import KnownFolder, State
from dsh_loadout.loadout.costs import Ledger
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import Switches, judge
from dsh_loadout.state.console import Console
from dsh_loadout.state.scopes import Scope
from dsh_loadout.state.workspaces import Location, real_folder
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.rows import Status


class SelectionContext(NamedTuple):
    """It has a `scope` or a `preset`, which is an id, unless it is a session's own copy or of nowhere in particular."""

    selection: Selection
    place: Location | None = None
    scope: Scope | None = None
    preset: str | None = None


def situation_of(console: Console, workspace: str | None, preset: str | None) -> SelectionContext:
    """With both, the preset as a session in that workspace would have it."""
    place = console.visit(real_folder(workspace)) if workspace else None
    if preset:
        key = find_preset(console.state, preset)
        return SelectionContext(console.state.presets[key].selection, place, preset=key)
    return scoped(console, place) if place else SelectionContext(EVERYTHING)


def scoped(console: Console, place: Location) -> SelectionContext:
    scope = console.scopes.nearest(place.cwd, place.root)
    hooks_off = console.state.folders.get(place.root, KnownFolder()).hooks_off
    return SelectionContext(_spelled_out(console, replace(scope.selection, hooks_off=hooks_off)), place, scope)


def find_preset(state: State, name: str) -> str:
    """By id, or by name in any case."""
    for key, preset in state.presets.items():
        if name == key or name.strip().casefold() == preset.name.casefold():
            return key
    raise Refusal(Fault.NOT_FOUND.at(name, name=name), "preset")


def own_entries(console: Console, place: Location | None) -> list[Entry]:
    if place is None:
        return []
    native = [entry for entry in console.project_entries.get(place.native, {}).values() if entry.native]
    taken = {entry.name for entry in native}
    others = (entry for entry in console.project_entries.get(place.project, {}).values() if not entry.native)
    return native + [
        replace(entry, shadowed=True) if entry.resource.kind == "skills" and entry.name in taken else entry
        for entry in others
    ]


def verdicts(
    console: Console, place: Location | None, selection_filter: SelectionFilter, switches: Switches
) -> list[tuple[Entry, Status]]:
    return list(judge(console.shared_entries.values(), own_entries(console, place), switches, selection_filter))


def ledger_of(console: Console, switches: Switches) -> Ledger:
    return Ledger(console.shared_entries.values(), switches, console.view)


def _spelled_out(console: Console, selection: Selection) -> Selection:
    """Another tool cuts a server's name at its first `__`, so that it lists a suite's servers as just the suite."""
    if not (written := selection.names.get("mcp")):
        return selection
    servers = [console.entries[key] for key in console.servers.caches]
    mounts = {entry.called for entry in servers}
    suites = sorted(entry.called for entry in servers if entry.owner == "suite")
    meant = {
        name: [] if name in mounts else [full for full in suites if full.startswith(f"{name}__")] for name in written
    }
    names = [mount for name in written for mount in meant[name] or [name]]
    return replace(selection, names=selection.names | {"mcp": list(dict.fromkeys(names))})
