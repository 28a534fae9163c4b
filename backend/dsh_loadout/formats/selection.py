"""Defines a selection, which a scope and a preset both hold, and reads and writes it in a `.dsh-scope.json`."""

from collections.abc import Iterable, Mapping, Set
from typing import Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.formats.json_tree import has_value
from dsh_loadout.formats.jsonc import parse_joined
from dsh_loadout.formats.names import tool_name
from dsh_loadout.formats.repeated_keys import JOINED_CHARACTERS, Keys, join_objects
from dsh_loadout.formats.scope_keys import PRIVATE, PUBLIC, PUBLIC_KEYS, find_keys, key_called, value_at
from dsh_loadout.wire.base import Mode
from dsh_loadout.wire.kinds import NamedKind, OnDemandKind
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

Part = Literal[NamedKind, "suites"]
PARTS: tuple[Part, ...] = get_args(Part)
_KEYS: dict[Part, str] = {part: "mcps" if part == "mcp" else part for part in PARTS}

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
        self.tools = subsets({mount: full_tool_names(mount, names) for mount, names in selection.tools.items()})

    def names(self, part: Part) -> Subset:
        return self._parts.get(part, _ALL)

    def admits(self, part: Part, name: str) -> bool:
        return name in self.names(part)

    def admits_tool(self, mount: str, name: str) -> bool:
        return name in self.tools.get(mount, _ALL)


def full_tool_names(mount: str, written: Iterable[str]) -> list[str]:
    """Returns the model's names for a server's tools, which a list may also have by the server's own names."""
    return list(dict.fromkeys(tool_name(mount, name.removeprefix(f"mcp__{mount}__")) for name in written))


def parse_scope(text: str, origin: str) -> Any:
    """Parses a scope file. One that says nothing, or says two things of one key, is refused."""
    document, _, conflicts = parse_joined(text, origin, join_objects)
    if not has_value(text):
        raise Fault.BAD_SYNTAX.refusal(origin, line=1, reason=Phrase.EMPTY_FILE)
    for first, *rest in conflicts:
        key = rest[0] if rest and first in (PUBLIC, PRIVATE) else first
        if key in (PUBLIC, PRIVATE) or key_called(key) or len(text) > JOINED_CHARACTERS:
            raise Fault.CONFLICTING.refusal(origin, field=[first, *rest][-1])
    return document


def read_selection(document: Any, origin: str) -> Selection:
    """Reads a scope file. What cannot be understood is refused, because ignoring it would turn everything on."""
    if not isinstance(document, dict):
        raise Fault.BAD_FIELD.refusal(origin, field="$", expected=Phrase.OBJECT)
    places, unknown = find_keys(document, origin)
    fields = {key: value_at(document, found[0]) for key, found in places.items()}

    def field(holder: dict[Any, Any], name: str, kind: type, expected: Phrase) -> Any:
        if not isinstance(value := holder.get(name), kind | None):
            raise Fault.BAD_FIELD.refusal(origin, field=name, expected=expected)
        return value or kind()

    def texts(holder: dict[Any, Any], name: str, *, are_off: bool) -> list[str]:
        items = [item for item in field(holder, name, list, Phrase.ARRAY) if item is not None]
        # An item that names nothing does no harm, unless it was meant to switch something off.
        if are_off and any(not isinstance(item, str) or "*" in item or "," in item for item in items):
            raise Fault.NOT_A_NAME.refusal(origin, field=name)
        return [item.strip() for item in items if isinstance(item, str)]

    mode = field(fields, "mode", str, Phrase.STRING).strip().lower()
    if mode not in get_args(Mode) and (mode or unknown or fields.keys() - {"onDemand"}):
        raise Fault.BAD_MODE.refusal(origin, mode=mode) if mode else Fault.MISSING_FIELD.refusal(origin, field="mode")
    are_off = mode == "blacklist"
    if are_off and unknown and not fields.keys() - {"mode", "onDemand"}:
        raise Fault.NO_LIST.refusal(origin, field=unknown[0][-1])
    names = {part: texts(fields, key, are_off=are_off) for part, key in _KEYS.items() if key in (*PUBLIC_KEYS, *fields)}
    tools = field(fields, "tools", dict, Phrase.OBJECT)
    if mode != "default" and any("*" in mount for mount in tools):
        raise Fault.NOT_A_NAME.refusal(origin, field="tools")
    deferred = {
        key_called(key): value for key, value in field(fields, "onDemand", dict, Phrase.OBJECT).items() if value
    }
    on_demand = {part: texts(deferred, _KEYS[part], are_off=False) for part in DEFERRABLE if _KEYS[part] in deferred}
    narrowed = {mount: texts(tools, mount, are_off=are_off) for mount in tools}
    return Selection(mode or "default", names, narrowed, [], on_demand)


def with_selection(document: dict[str, Any], selection: Selection) -> dict[str, Any]:
    """Writes a selection into a scope document, each key where it already is. Keys that we do not know stay."""
    wanted: dict[str, Any] = {"mode": selection.mode}
    for part, key in _KEYS.items():
        if (
            key in PUBLIC_KEYS
            or selection.names.get(part)
            or (part in selection.names and selection.mode == "whitelist")
        ):
            wanted[key] = selection.names.get(part, [])
    wanted |= {key: value for key, value in (("tools", selection.tools), ("onDemand", selection.on_demand)) if value}
    places = find_keys(document, "").places
    document = document | {name: dict(document[name]) for name in (PUBLIC, PRIVATE) if document.get(name) is not None}

    def holder(place: Keys) -> Any:
        if len(place) > 1 and document.get(place[0]) is None:
            document[place[0]] = {}
        return document[place[0]] if len(place) > 1 else document

    for key, found in places.items():
        for place in found[key in wanted :]:
            del holder(place)[place[-1]]
    beside_mode = places["mode"][0][:-1] if "mode" in places else (PUBLIC,)
    for key, value in wanted.items():
        place = places[key][0] if key in places else (*(beside_mode if key in PUBLIC_KEYS else (PRIVATE,)), key)
        holder(place)[place[-1]] = value
    return document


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
