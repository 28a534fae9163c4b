"""The shape of `state.json`, and the difference between two states."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from dsh_loadout.wire.base import SourceKind

FORMAT = 1

# These name folders that we delete, so they can never be paths.
FolderName = Annotated[str, Meta(pattern=r"^[\w@-]+$")]


class Stored(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """A key that we do not know is an error, because the next write would lose it."""


class Source(Stored, frozen=True):
    """`revision` names its checkout, and is None for a folder. `refused` lists archive entries left unpacked."""

    kind: SourceKind
    location: str
    branch: str | None = None
    revision: FolderName | None = None
    refused: list[str] = []


class Install(Stored, frozen=True):
    """`copy` names the suite's own copy of `revision`. Both are None when its source is a folder, read live.

    `entry` is its catalog entry. The lower `order` keeps a name that two suites want.
    """

    order: int
    revision: str | None
    copy: FolderName | None
    entry: dict[str, Any]


class State(Stored, frozen=True):
    """`installs` is keyed by suite id, and `switches` by suite or resource id. Whatever has no switch is on."""

    format: int
    sources: dict[FolderName, Source] = {}
    installs: dict[str, Install] = {}
    switches: dict[str, Literal["off"]] = {}


EMPTY = State(FORMAT)
_SECTIONS: dict[str, Any] = {"sources": Source, "installs": Install, "switches": str}


class KeyEdit(Struct, frozen=True, array_like=True):
    """One key's value before and after, as plain JSON. None means that it is absent."""

    section: str
    key: str
    before: Any
    after: Any


def encode(state: State) -> bytes:
    """Equal states give equal bytes, so undoing a change restores the file exactly."""
    return msgspec.json.format(msgspec.json.encode(state, order="deterministic")) + b"\n"


def source_of(suite_id: str) -> str:
    return suite_id.partition("/")[0]


def difference(old: State, new: State) -> list[KeyEdit]:
    edits = []
    for section in _SECTIONS:
        before, after = getattr(old, section), getattr(new, section)
        for key in () if before is after else sorted(before.keys() | after.keys()):
            if before.get(key) != after.get(key):
                edits.append(KeyEdit(section, key, _plain(before.get(key)), _plain(after.get(key))))
    return edits


def value_of(state: State, edit: KeyEdit) -> Any:
    return _plain(getattr(state, edit.section).get(edit.key))


def edited(state: State, edits: list[KeyEdit]) -> State:
    sections = {section: dict(getattr(state, section)) for section in {edit.section for edit in edits}}
    for edit in edits:
        if edit.after is None:
            sections[edit.section].pop(edit.key, None)
        else:
            sections[edit.section][edit.key] = msgspec.convert(edit.after, _SECTIONS[edit.section])
    return replace(state, **sections)


def _plain(value: Any) -> Any:
    return msgspec.to_builtins(value)
