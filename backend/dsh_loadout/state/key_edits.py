"""Compares two states key by key, and applies such a difference, which is what the history keeps."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.formats.stored_state import (
    Fetched,
    Installation,
    KnownFolder,
    Preset,
    Reviewed,
    Rule,
    ServerPolicy,
    Source,
    State,
)
from dsh_loadout.wire.documents import Route

_SECTIONS: dict[str, Any] = {
    "sources": Source,
    "installs": Installation,
    "fetched": Fetched,
    "switches": str,
    "policies": ServerPolicy,
    "approvals": str,
    "reviewed": Reviewed,
    "settings": Any,
    "folders": KnownFolder,
    "rules": Rule,
    "presets": Preset,
    "routes": Route,
}


class KeyEdit(Struct, frozen=True, array_like=True):
    """Holds one key's value before and after as plain JSON, or None where it is absent."""

    section: str
    key: str
    before: Any
    after: Any


def difference(old: State, new: State) -> list[KeyEdit]:
    edits = []
    for section in _SECTIONS:
        before, after = getattr(old, section), getattr(new, section)
        for key in () if before is after else sorted(before.keys() | after.keys()):
            if before.get(key) != after.get(key):
                edits.append(
                    KeyEdit(section, key, msgspec.to_builtins(before.get(key)), msgspec.to_builtins(after.get(key)))
                )
    return edits


def value_of(state: State, edit: KeyEdit) -> Any:
    return msgspec.to_builtins(getattr(state, edit.section).get(edit.key))


def edited(state: State, edits: list[KeyEdit]) -> State:
    sections = {section: dict(getattr(state, section)) for section in {edit.section for edit in edits}}
    for edit in edits:
        if edit.after is None:
            sections[edit.section].pop(edit.key, None)
        else:
            sections[edit.section][edit.key] = msgspec.convert(edit.after, _SECTIONS[edit.section])
    return replace(state, **sections)
