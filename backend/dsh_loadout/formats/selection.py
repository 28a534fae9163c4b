"""Defines a selection, which a scope and a preset both hold, and reads and writes it in a `.dsh-scope.json`."""

from collections.abc import Iterable, Mapping, Set
from typing import Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.wire.base import Mode
from dsh_loadout.wire.kinds import NamedKind, OnDemandKind
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

Part = Literal[NamedKind, "suites"]
PARTS: tuple[Part, ...] = get_args(Part)
# Other tools read and write these two, under `default`. The other parts are under `loadout`.
_PUBLIC: dict[Part, str] = {"skills": "skills", "mcp": "mcps"}

DEFERRABLE: tuple[Part, ...] = get_args(OnDemandKind)

Known = Mapping[Part, Iterable[str]]


class Selection(Struct, frozen=True, omit_defaults=True, rename="camel", forbid_unknown_fields=True):
    """Lists what a session may have.

    `mode` says what being among `names` means. A part that has no list is not narrowed, whatever the mode.

    `tools` has such a list for each server whose tools are narrowed. Hooks go by id, and only `hooks_off` leaves one
    out: a hook may be a safeguard, so no list that a project can write switches it off. Of what is left, the names in
    `on_demand` are not sent, in any mode.
    """

    mode: Mode = "default"
    names: dict[Part, list[str]] = {}
    tools: dict[str, list[str]] = {}
    hooks_off: list[str] = []
    on_demand: dict[Part, list[str]] = {}


EVERYTHING = Selection()
NOTHING = Selection("whitelist", {part: [] for part in PARTS})


class Subset(Struct, frozen=True):
    """Holds just the `keys` if `only` is set, and otherwise everything but them."""

    only: bool
    keys: frozenset[str]

    def __contains__(self, key: str) -> bool:
        return (key in self.keys) == self.only

    def __invert__(self) -> "Subset":
        return Subset(not self.only, self.keys)

    def __and__(self, other: "Subset") -> "Subset":
        if self.only:
            return Subset(True, self.keys & other.keys if other.only else self.keys - other.keys)
        return other & self if other.only else Subset(False, self.keys | other.keys)

    def among(self, known: Set[str]) -> Set[str]:
        return known & self.keys if self.only else known - self.keys


def all_but(keys: Iterable[str]) -> Subset:
    return Subset(False, frozenset(keys))


_ALL = all_but(())


class SelectionFilter:
    """Answers whether a selection admits a name, quickly enough to be asked about thousands."""

    def __init__(self, selection: Selection) -> None:
        def subsets(lists: Mapping[Any, list[str]]) -> dict[str, Subset]:
            if selection.mode == "default":
                return {}
            return {key: Subset(selection.mode == "whitelist", frozenset(names)) for key, names in lists.items()}

        self._parts = subsets(selection.names)
        self.tools = subsets(selection.tools)

    def names(self, part: Part) -> Subset:
        return self._parts.get(part, _ALL)

    def admits(self, part: Part, name: str) -> bool:
        return name in self.names(part)

    def admits_tool(self, mount: str, name: str) -> bool:
        return name in self.tools.get(mount, _ALL)


def read_selection(document: Any, origin: str) -> Selection:
    """Reads a scope file. What cannot be understood is refused, because ignoring it would turn everything on."""

    def field(holder: dict[str, Any], name: str, kind: type, expected: Phrase) -> Any:
        if not isinstance(value := holder.get(name), kind | None):
            raise Fault.BAD_FIELD.refusal(origin, field=name, expected=expected)
        return value or kind()

    def texts(holder: dict[str, Any], name: str) -> list[str]:
        return [item for item in field(holder, name, list, Phrase.ARRAY) if isinstance(item, str)]

    if not isinstance(document, dict):
        raise Fault.BAD_FIELD.refusal(origin, field="$", expected=Phrase.OBJECT)
    public, private = field(document, "default", dict, Phrase.OBJECT), field(document, "loadout", dict, Phrase.OBJECT)
    mode = field(public, "mode", str, Phrase.STRING).strip().lower()
    if mode not in get_args(Mode) and (mode or any(public.get(key) for key in _PUBLIC.values())):
        raise Fault.BAD_MODE.refusal(origin, mode=mode) if mode else Fault.MISSING_FIELD.refusal(origin, field="mode")
    names = {part: texts(public, key) for part, key in _PUBLIC.items()}
    names |= {part: texts(private, part) for part in PARTS if part not in _PUBLIC and private.get(part) is not None}
    tools = field(private, "tools", dict, Phrase.OBJECT)
    deferred = field(private, "onDemand", dict, Phrase.OBJECT)
    on_demand = {part: texts(deferred, part) for part in DEFERRABLE if deferred.get(part)}
    return Selection(mode or "default", names, {mount: texts(tools, mount) for mount in tools}, [], on_demand)


def with_selection(document: dict[str, Any], selection: Selection) -> dict[str, Any]:
    """Writes a selection into a scope document. Keys that we do not know stay, at every level."""
    public = {"mode": selection.mode} | {key: selection.names.get(part, []) for part, key in _PUBLIC.items()}
    private = {
        key: value for key, value in (document.get("loadout") or {}).items() if key not in (*PARTS, "tools", "onDemand")
    }
    for part, names in selection.names.items():
        if part not in _PUBLIC and (names or selection.mode == "whitelist"):
            private[part] = names
    if selection.tools:
        private["tools"] = selection.tools
    if selection.on_demand:
        private["onDemand"] = selection.on_demand
    document = document | {"default": (document.get("default") or {}) | public}
    return document | {"loadout": private} if private or "loadout" in document else document


def in_mode(selection: Selection, mode: Mode, known: Known, tools: Mapping[str, Iterable[str]]) -> Selection:
    """Converts a selection to another mode, without changing which `known` names it admits.

    Every part gets a list, and the mode decides about names that appear later. Mode `default` only sets the mode, and
    so admits everything.
    """
    selection_filter, lists_on = SelectionFilter(selection), mode == "whitelist"
    if mode == "default":
        return replace(selection, mode=mode)
    # In the opposite mode a name that is not installed here would mean the opposite. Left out, it means the same.
    keeps_unknown = selection.mode in (mode, "default")
    names: dict[Part, list[str]] = {}
    for part in PARTS:
        if selection.mode == mode and part in selection.names:
            names[part] = selection.names[part]
            continue
        here = set(known[part])
        unknown = [name for name in selection.names.get(part, []) if keeps_unknown and name not in here]
        names[part] = unknown + sorted(name for name in here if selection_filter.admits(part, name) == lists_on)
    if selection.mode == mode:
        return replace(selection, names=names)
    narrowed = {
        mount: sorted(name for name in tools[mount] if selection_filter.admits_tool(mount, name) == lists_on)
        for mount in selection_filter.tools
        if mount in tools
    }
    return replace(selection, mode=mode, names=names, tools=narrowed)


def with_on_demand(selection: Selection, part: Part, names: Iterable[str], is_on_demand: bool) -> Selection:
    lists = selection.on_demand | {part: listed(selection.on_demand.get(part, []), names, is_on_demand)}
    return replace(selection, on_demand={each: kept for each, kept in lists.items() if kept})


def listed(names: Iterable[str], changed: Iterable[str], is_listed: bool) -> list[str]:
    """Adds names to a list, or removes them. The order stays, so that the file's difference is only what changed."""
    if is_listed:
        return list(dict.fromkeys([*names, *changed]))
    gone = set(changed)
    return [name for name in names if name not in gone]
