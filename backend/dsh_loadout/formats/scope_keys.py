"""Finds where a scope file has each of its keys, which people put on the wrong level or spell in other ways.

Other tools keep their own keys in the same file, so a key is taken or refused only if it is plainly meant as ours.
"""

import re
from collections import defaultdict
from typing import Any, NamedTuple, get_args

from dsh_loadout.formats.repeated_keys import Keys, is_remark
from dsh_loadout.wire.base import Mode
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

PUBLIC, PRIVATE = "default", "loadout"
# Other tools read and write these, under `default`. The rest are under `loadout`.
PUBLIC_KEYS = ("mode", "skills", "mcps")

_SPELLINGS = {
    "mode": (),
    "skills": ("skill",),
    "mcps": ("mcp", "mcpservers", "servers"),
    "commands": ("command",),
    "personas": ("persona", "agents"),
    "lsp": ("lsps", "lspservers"),
    "suites": ("suite",),
    "tools": ("tool",),
    "onDemand": (),
}
_KEYS = {spelling: key for key, others in _SPELLINGS.items() for spelling in (key.lower(), *others)}
# Beside `default`, these are as likely to be another tool's.
_COMMON_WORDS = ("servers", "agents")
_SHAPES: dict[str, type] = {"tools": dict, "onDemand": dict, PUBLIC: dict, PRIVATE: dict}
_SEPARATOR = re.compile(r"[\s_-]")


class ScopeKeys(NamedTuple):
    """Has the `places` of each of our keys, the one to read and write first, and the `unknown` keys that hold lists."""

    places: dict[str, list[Keys]]
    unknown: list[Keys]


def key_called(written: str) -> str | None:
    return _KEYS.get(_plain(written))


def value_at(document: dict[str, Any], place: Keys) -> Any:
    return (document[place[0]] if len(place) > 1 else document)[place[-1]]


def find_keys(document: dict[str, Any], origin: str) -> ScopeKeys:
    """Finds a scope's keys. It refuses a misspelt key, and one that is in two places with different values."""
    places: defaultdict[str, list[Keys]] = defaultdict(list)
    unknown = []
    for section in ((PUBLIC,), (PRIVATE,), ()):
        holder = document.get(section[0]) if section else document
        if not isinstance(holder, dict | None):
            raise Fault.BAD_FIELD.refusal(origin, field=".".join(section), expected=Phrase.OBJECT)
        is_shared = not section and bool(document.get(PUBLIC))
        for written, value in (holder or {}).items():
            if value is None or is_remark(written) or (not section and written in (PUBLIC, PRIVATE)):
                continue
            key = key_called(written)
            if key and (not is_shared or (_has_shape(key, value) and written not in _COMMON_WORDS)):
                places[key].append((*section, written))
            elif not key and (meant := _misspelt(written, value, document)):
                raise Fault.MISSPELT.refusal(origin, field=written, meant=meant)
            elif isinstance(value, list) or (value and isinstance(value, dict)) or _is_mode(value):
                unknown.append((*section, written))
    for key, found in places.items():
        found.sort(key=lambda place: not value_at(document, place))
        first, *others = (value_at(document, place) for place in found)
        if any(other and other != first for other in others):
            raise Fault.CONFLICTING.refusal(origin, field=key)
    return ScopeKeys(dict(places), unknown)


def _misspelt(written: str, value: Any, document: dict[str, Any]) -> str | None:
    """Returns the key that is one slip of the hand away, if the value would suit it."""
    sections = {name: name for name in (PUBLIC, PRIVATE) if name not in document}
    near = (key for spelling, key in (_KEYS | sections).items() if _is_one_slip(_plain(written), spelling))
    return next((key for key in near if _has_shape(key, value)), None)


def _is_one_slip(written: str, meant: str) -> bool:
    """Says whether two words differ at most by one letter added, dropped or changed, or by two that are swapped."""
    at = next((at for at, (one, other) in enumerate(zip(written, meant, strict=False)) if one != other), None)
    if at is None:
        return abs(len(written) - len(meant)) <= 1
    one, other = written[at:], meant[at:]
    return one[1:] in (other, other[1:]) or one == other[1:] or one == other[1::-1] + other[2:]


def _has_shape(key: str, value: Any) -> bool:
    if key == "mode":
        return _is_mode(value)
    # A lone name in place of one of the two main lists is still meant as that list.
    return isinstance(value, _SHAPES.get(key, list)) or (key in PUBLIC_KEYS and isinstance(value, str))


def _is_mode(value: Any) -> bool:
    return isinstance(value, str) and value.strip().lower() in set(get_args(Mode)) - {"default"}


def _plain(written: str) -> str:
    return _SEPARATOR.sub("", written).lower()
