"""Says what a selection and a project leave of the entries of one kind.

This is the only place that does. It works on sets of ids, in time that grows with what the selection names and not
with the catalog, so that verdicts, costs and the bridge's filters can all use it.
"""

import copy
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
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
    """Has one set of ids for each way of being left out. `taken` has the names that the project's entries have won."""

    def __init__(
        self, kind: Kind, index: KindIndex, selection: Selection, lists: SelectionFilter, taken: Iterable[str]
    ) -> None:
        self._kind, self._index, self._selection, self._lists = kind, index, selection, lists
        # A hook may be a safeguard, so no name and no list of suites leaves it out.
        self.unshadowed = all_but(() if kind == "hooks" else index.named(taken))
        self.on_demand = index.named(() if kind == "hooks" else selection.on_demand.get(kind, ()))

    @cached_property
    def selected(self) -> Subset:
        if self._kind == "hooks":
            return all_but(self._selection.hooks_off)
        names = self._lists.names(self._kind)
        return Subset(names.only, self._index.named(names.keys))

    @cached_property
    def in_selected_suite(self) -> Subset:
        return all_but(()) if self._kind == "hooks" else self._index.in_suites(self._lists.names("suites"))

    @cached_property
    def kept(self) -> Subset:
        return self.unshadowed & self.selected & self.in_selected_suite

    def with_on_demand(self, ids: Set[str]) -> "Narrowing":
        other = copy.copy(self)
        other.on_demand = self.on_demand | (self._index.entries.keys() & ids)
        return other

    def changes(self, ids: Set[str]) -> dict[str, Status]:
        """Returns the new status of each of these entries that the selection or the project changes."""
        entries, dropped = self._index.entries, (~self.kept).among(ids)
        changes: dict[str, Status] = {key: "on-demand" for key in ids & self.on_demand if entries[key].is_deferrable}
        # Of several reasons, the last counts.
        changes.update(dict.fromkeys(dropped, "suite-left-out"))
        changes.update(dict.fromkeys((~self.selected).among(dropped), "left-out"))
        changes.update(dict.fromkeys((~self.unshadowed).among(dropped), "shadowed"))
        return changes


def _ids(index: Mapping[str, list[str]], keys: Iterable[str]) -> frozenset[str]:
    return frozenset(chain.from_iterable(filter(None, map(index.get, keys))))
