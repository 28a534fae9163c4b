"""Stores secrets. A value goes in, and comes out only into a server's launch."""

from collections.abc import Mapping, Set
from pathlib import Path

import msgspec

from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.state.signals import Signal
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.problems import Problem, Refusal


class Secrets:
    """Holds the values.

    While the file has a `problem`, the last good values stay in use and the file is not written.
    """

    def __init__(self, path: Path) -> None:
        self.changed: Signal[[]] = Signal()
        self._path = path
        self.values: dict[str, str] = {}
        self.problem: Problem | None = None
        self.reread()

    @property
    def names(self) -> Set[str]:
        """Returns the names in the store, which needs no key."""
        return self.values.keys()

    @property
    def known(self) -> list[str]:
        """Returns the values that have been read so far, for masking. No other can have been given to anything."""
        return list(self.values.values())

    async def unlock(self) -> None:
        """Makes `values` readable, or refuses."""

    def reread(self) -> None:
        try:
            stored = load_object(self._path) if self._path.exists() else {}
            self.values, self.problem = {name: str(value) for name, value in stored.items()}, None
        except Refusal as refusal:
            self.problem = refusal.problem
        self.changed.send()

    def write(self, changes: Mapping[str, str | None]) -> None:
        """Stores the changes. A value of None removes that secret."""
        if not changes:
            return
        self.reread()
        if self.problem:
            raise Refusal(self.problem)
        values = {key: text for key, text in {**self.values, **changes}.items() if text is not None}
        content = msgspec.json.format(msgspec.json.encode(values, order="sorted")) + b"\n"
        write_atomically(self._path, content if values else None)
        self.values = values
        self.changed.send()
