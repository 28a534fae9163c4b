"""Decides what a session gets, and why the rest is left out. The page, `explain` and the bridge all ask here.

Unapproved, globally off or denied always wins. Then one selection applies, and it only narrows.
"""

import copy
from collections.abc import Collection, Iterator, Mapping, Set
from itertools import chain

from dsh_loadout.formats.ids import kind_key
from dsh_loadout.formats.selection import Selection, SelectionFilter, Subset, all_but
from dsh_loadout.formats.stored_state import OFF
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.narrowing import EntryIndex, Narrowing
from dsh_loadout.loadout.servers import PricedTool, ServerOffer
from dsh_loadout.wire.kinds import KINDS, Kind, NamedKind
from dsh_loadout.wire.rows import Status

Switches = Mapping[str, str]
Verdicts = list[tuple[Entry, Status]]

USABLE: tuple[Status, ...] = ("on", "on-demand")
IN_SESSIONS: tuple[Status, ...] = (*USABLE, "manual")
SWITCHED_OFF: tuple[Status, ...] = ("off", "suite-off", "file-off")
LEFT_OUT: tuple[Status, ...] = ("left-out", "suite-left-out")


def status_of(entry: Entry, switches: Switches) -> Status:
    """Returns an entry's status before any selection applies."""
    resource = entry.resource
    if not entry.valid:
        return "invalid"
    if entry.shadowed:
        return "shadowed"
    position = switches.get(entry.id)
    if position == OFF or (entry.twin and switches.get(entry.twin) == OFF):
        return "off"
    if entry.root and switches and (entry.holder in switches or kind_key(entry.holder, resource.kind) in switches):
        return "suite-off"
    if not entry.approved:
        return "unapproved" if entry.trusted else "untrusted"
    if resource.disabled or not (resource.model_invocable or resource.user_invocable):
        return "file-off"
    if position and entry.is_deferrable:
        return "on-demand"
    return "on" if resource.model_invocable else "manual"


def is_usable(entry: Entry, switches: Switches) -> bool:
    return status_of(entry, switches) in USABLE


class Resolver:
    """Applies one selection, in one project, to the shared entries."""

    def __init__(
        self, shared: EntryIndex, project_entries: list[Entry], switches: Switches, selection: Selection
    ) -> None:
        self.project_entries, self.selection = project_entries, selection
        self.lists = SelectionFilter(selection)
        self._shared, self._project, self._switches = shared, EntryIndex(project_entries), switches
        self._narrowings: dict[tuple[Kind, bool], Narrowing] = {}

    def judge(self, shared: Collection[Entry] | None = None) -> Verdicts:
        """Returns the status of the project's entries, then of the given shared entries, which are all by default."""
        changes: dict[str, Status] = {}
        for narrowing, ids in self._narrowings_of(shared):
            changes |= narrowing.changes(ids)
        verdicts = []
        for entry in chain(self.project_entries, self._shared.entries if shared is None else shared):
            status = status_of(entry, self._switches)
            verdicts.append((entry, changes.get(entry.id, status) if status in IN_SESSIONS else status))
        return verdicts

    def narrowing(self, kind: Kind, of_project: bool = False) -> Narrowing:
        if (narrowing := self._narrowings.get((kind, of_project))) is None:
            index, taken = (self._project, []) if of_project else (self._shared, self._names_taken(kind))
            narrowing = Narrowing(kind, index.by_kind[kind], self.selection, self.lists, taken)
            self._narrowings[kind, of_project] = narrowing
        return narrowing

    def with_on_demand(self, ids: Set[str]) -> "Resolver":
        """Returns a resolver whose selection also has these entries on demand, and narrows nothing again."""
        other = copy.copy(self)
        other._narrowings = {
            (kind, of_project): self.narrowing(kind, of_project).with_on_demand(ids)
            for kind in KINDS
            for of_project in (False, True)
        }
        return other

    def switched_off(self) -> set[str]:
        """Returns the ids of the entries whose own switch is off in the selection, whatever else keeps them out."""
        return {key for narrowing, ids in self._narrowings_of(None) for key in (~narrowing.selected).among(ids)}

    def switched_on_demand(self) -> set[str]:
        return {key for narrowing, _ in self._narrowings_of(None) for key in narrowing.on_demand}

    def admitted_names(self, kind: NamedKind) -> Subset:
        """Returns a filter by name, which also holds for what only the harness knows of, or gets later.

        Global switches play no part in it, so it stays true whatever becomes of them.
        """
        narrowing, entries = self.narrowing(kind), self._shared.by_kind[kind].entries
        dropped = map(entries.__getitem__, (narrowing.unshadowed & ~narrowing.in_selected_suite).among(entries.keys()))
        names = (entry.called for entry in dropped if status_of(entry, {}) in IN_SESSIONS)
        return self.lists.names(kind) & all_but(names)

    def sent_tools(self, server: Entry, offer: ServerOffer) -> dict[str, PricedTool]:
        if (admitted := self.lists.tools.get(server.called)) is None:
            return offer.sent
        return {name: tool for name, tool in offer.sent.items() if name in admitted}

    def _narrowings_of(self, shared: Collection[Entry] | None) -> Iterator[tuple[Narrowing, Set[str]]]:
        """Yields the narrowing of each kind, with the ids of the project's entries or of the given shared ones."""
        wanted = None if shared is None else {entry.id for entry in shared}
        for of_project, index in ((True, self._project), (False, self._shared)):
            for kind, of_kind in index.by_kind.items() if index.entries else ():
                ids = of_kind.entries.keys() if of_project or wanted is None else of_kind.entries.keys() & wanted
                if ids:
                    yield self.narrowing(kind, of_project), ids

    def _names_taken(self, kind: Kind) -> list[str]:
        """Returns the names that the project has won. A skill that the harness loads wins its name even while off."""
        return [
            entry.called
            for entry in self.project_entries
            if entry.resource.kind == kind
            and entry.valid
            and (entry.native or status_of(entry, self._switches) in IN_SESSIONS)
        ]
