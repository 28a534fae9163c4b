"""Keeps named values in one file, each encrypted by itself, so that listing and removing them needs no key."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.state.store_key import StoreKey
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.problems import Fault, Problem, Refusal


class Encrypted(Struct, frozen=True, omit_defaults=True, rename="camel"):
    """Holds one encrypted `value`. `given_for` says whom it belongs to, and is empty if it is for anyone."""

    value: str
    given_for: str = ""
    expires: float | None = None


class _Content(Struct, frozen=True):
    format: Literal[1]
    entries: dict[str, Encrypted]


class EncryptedFile:
    """Holds the `entries`. While the file has a `problem`, the last good ones stay in use and it is not written."""

    def __init__(self, path: Path, key: StoreKey) -> None:
        self.path = path
        self.entries: dict[str, Encrypted] = {}
        self.problem: Problem | None = None
        key.users.append(path.exists)
        self.reread()

    def reread(self) -> None:
        try:
            content = msgspec.convert(load_object(self.path), _Content) if self.path.exists() else _Content(1, {})
            self.entries, self.problem = content.entries, None
        except msgspec.ValidationError:
            self.problem = Fault.UNDECRYPTABLE.at(self.path)
        except Refusal as refusal:
            self.problem = refusal.problem

    def write(self, changes: Mapping[str, Encrypted | None]) -> None:
        """Stores the changes. None removes that entry."""
        self.reread()
        if self.problem:
            raise Refusal(self.problem)
        entries = {name: entry for name, entry in {**self.entries, **changes}.items() if entry is not None}
        content = msgspec.json.format(msgspec.json.encode(_Content(1, entries), order="deterministic")) + b"\n"
        write_atomically(self.path, content if entries else None)
        self.entries = entries
