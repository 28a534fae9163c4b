"""Says what a selection and a project leave of the entries of one kind.

This is the only place that does. It works on sets of ids, in time that grows with what the selection names and not
with the catalog, so that verdicts, costs and the bridge's filters can all use it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import chain

from dsh_loadout.formats.selection import Selection, SelectionFilter, Subset, all_but
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.wire.kinds import KINDS, Kind
from dsh_loadout.wire.rows import Status


class KindIndex:
    """Finds the ids of one kind's entries by their names and by their suites."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = {entry.id: entry for entry in entries}
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        self._by_suite: defaultdict[str, list[str]] = defaultdict(list)
        for entry in entries:
            self._by_name[entry.called].append(entry.id)
            if entry.owner == "suite":
                self._by_suite[entry.holder].append(entry.id)
        self._in_no_suite = frozenset(entry.id for entry in entries if entry.owner != "suite")

    def named(self, names: Iterable[str]) -> frozenset[str]:
        return _ids(self._by_name, names)

    def in_suites(self, suites: Subset) -> Subset:
        """Returns the ids that a list of suites admits. An entry of no suite is always admitted."""
        ids = _ids(self._by_suite, suites.keys)
        return Subset(suites.only, ids | self._in_no_suite if suites.only else ids)


class EntryIndex:
    """Holds entries in their order of precedence, and indexes them when a selection first needs it."""

    def __init__(self, entries: Collection[Entry]) -> None:
        self.entries = entries

    @cached_property
    def by_kind(self) -> dict[Kind, KindIndex]:
        lists: dict[Kind, list[Entry]] = {kind: [] for kind in KINDS}
        for entry in self.entries:
            lists[entry.resource.kind].append(entry)
        return {kind: KindIndex(entries) for kind, entries in lists.items()}


class Narrowing:
    """Holds one set of ids for each way of being left out.

    `taken` has the names that the project's entries have won.
    """

    def __init__(
        self, kind: Kind, index: KindIndex, selection: Selection, lists: SelectionFilter, taken: Iterable[str]
    ) -> None:
        if kind == "hooks":
            # A hook may be a safeguard, so no name and no list of suites leaves it out.
            self.unshadowed = self.in_selected_suite = all_but(())
            self.selected = all_but(selection.hooks_off)
            self.on_demand = frozenset[str]()
        else:
            names = lists.names(kind)
            self.unshadowed = all_but(index.named(taken))
            self.selected = Subset(names.only, index.named(names.keys))
            self.in_selected_suite = index.in_suites(lists.names("suites"))
            self.on_demand = index.named(selection.on_demand.get(kind, ()))
        self.kept = self.unshadowed & self.selected & self.in_selected_suite

    def narrow(self, entry: Entry, status: Status) -> Status:
        """Returns the status of an entry that a session would have, were there no selection."""
        key = entry.id
        if key in self.kept:
            return "on-demand" if key in self.on_demand and entry.is_deferrable else status
        if key not in self.unshadowed:
            return "shadowed"
        return "suite-left-out" if key in self.selected else "left-out"


def _ids(index: Mapping[str, list[str]], keys: Iterable[str]) -> frozenset[str]:
    return frozenset(chain.from_iterable(filter(None, map(index.get, keys))))
