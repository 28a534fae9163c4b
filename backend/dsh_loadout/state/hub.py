"""Carries tables of rows to every client: one snapshot, then differences.

Nothing is queued. A client is sent the difference between the tables it last got and the tables as they are when it
is ready for more, so a slow one costs no memory and still ends up correct.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable
from typing import Any, cast

from dsh_loadout.state.published import SomeRow, Table, Tables
from dsh_loadout.wire import json_text
from dsh_loadout.wire.live import RowKey
from dsh_loadout.wire.rows import Row

# Builds a message from the revision, whether it is a snapshot, the changed rows and the dropped ones.
Envelope = Callable[[int, bool, list[Any], list[RowKey]], object]


class Hub:
    def __init__(self, envelope: Envelope) -> None:
        self.revision = 0
        self.tables: Tables = {}
        self.followers = 0
        self._envelope = envelope
        self._changed = asyncio.Event()
        # Clients that keep up all ask for the same difference, so it is worked out once.
        self._latest: tuple[object, bytes | None] = (None, None)

    def publish(self, **tables: Table) -> None:
        """Replaces tables. The hub and its clients hold on to them, so the caller must not change them afterwards."""
        self.tables = {**self.tables, **tables}
        self.revision += 1
        self._changed.set()
        self._changed = asyncio.Event()

    def patch(self, **changed: Table) -> None:
        self.publish(**{name: {**self.tables.get(name, {}), **rows} for name, rows in changed.items()})

    def rows(self, shape: type[SomeRow]) -> list[SomeRow]:
        return cast("list[SomeRow]", list(self.tables[str(shape.__struct_config__.tag)].values()))

    async def follow(self, only: frozenset[str] | None = None) -> AsyncGenerator[bytes, None]:
        """Yields a snapshot and then each difference. With `only`, other tables are left out."""
        self.followers += 1
        revision: int | None = None
        tables: Tables = {}
        try:
            while True:
                if revision == self.revision:
                    await self._changed.wait()
                key = (revision, self.revision, only)
                if self._latest[0] != key:
                    self._latest = (key, self._encode(tables, revision is None, only))
                revision, tables, message = self.revision, self.tables, self._latest[1]
                if message:
                    yield message
        finally:
            self.followers -= 1

    def _encode(self, old: Tables, snapshot: bool, only: frozenset[str] | None) -> bytes | None:
        new = {name: table for name, table in self.tables.items() if only is None or name in only}
        put, drop = difference(old, new)
        # A client that follows everything is told of every revision, since a bridge must confirm each.
        if only is not None and not (snapshot or put or drop):
            return None
        return json_text.encode(self._envelope(self.revision, snapshot, put, drop))


def difference(old: Tables, new: Tables) -> tuple[list[Row], list[RowKey]]:
    put: list[Row] = []
    drop: list[RowKey] = []
    for name, after in new.items():
        before = old.get(name, {})
        if before is not after:
            put += [row for key, row in after.items() if (was := before.get(key)) is not row and was != row]
            drop += [RowKey(name, key) for key in before.keys() - after.keys()]
    return put, drop
