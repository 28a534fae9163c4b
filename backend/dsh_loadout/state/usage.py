"""Counts what sessions really use. It has names and numbers only: no argument, result or session."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Container

from msgspec.structs import astuple

from dsh_loadout.state.signals import Signal
from dsh_loadout.system.database import open_database
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.rows import Usage

# A burst of calls costs one write.
SETTLE_SECONDS = 0.5

_SCHEMA = """CREATE TABLE IF NOT EXISTS usage
(id TEXT, tool TEXT, count INTEGER, failures INTEGER, milliseconds REAL, last REAL, PRIMARY KEY (id, tool));"""
_UNUSED = Usage(0, 0, 0, 0)

log = logging.getLogger(__name__)


class UsageLog:
    """Owns the counts. `changed` is sent the id of each resource that has been used."""

    def __init__(self, home: Home) -> None:
        self.changed: Signal[str] = Signal()
        self._unsaved: set[tuple[str, str]] = set()
        self._counts: dict[tuple[str, str], Usage] = {}
        self._database, self.problem = open_database(home.usage_file, _SCHEMA, Fault.USAGE_LOST, self._load)

    def of(self, key: str, tool: str = "") -> Usage | None:
        return self._counts.get((key, tool))

    def note(self, key: str, tool: str = "", milliseconds: float = 0, *, failed: bool = False) -> None:
        """Counts one use. A tool's call also counts for its server."""
        if not self._unsaved:
            asyncio.get_running_loop().call_later(SETTLE_SECONDS, self._save)
        for place in {(key, ""), (key, tool)}:
            old = self._counts.get(place, _UNUSED)
            self._counts[place] = Usage(
                old.count + 1, old.failures + failed, old.milliseconds + milliseconds, time.time()
            )
            self._unsaved.add(place)

    def prune(self, present: Container[str], before: float) -> None:
        """Deletes the counts of resources that are gone and were last used before that time."""
        self._save()
        gone = {place for place, usage in self._counts.items() if place[0] not in present and usage.last < before}
        try:
            with self._database:
                self._database.executemany("DELETE FROM usage WHERE id = ? AND tool = ?", gone)
        except sqlite3.Error as error:
            log.warning("Old usage could not be deleted: %s", error)
        self._counts = {place: usage for place, usage in self._counts.items() if place not in gone}

    def close(self) -> None:
        self._save()
        self._database.close()

    def _save(self) -> None:
        places, self._unsaved = self._unsaved, set()
        if not places:
            return
        try:
            with self._database:
                rows = [(*place, *astuple(self._counts[place])) for place in places]
                self._database.executemany("REPLACE INTO usage VALUES (?, ?, ?, ?, ?, ?)", rows)
        except sqlite3.Error as error:
            log.warning("Usage could not be written: %s", error)
        for key in {key for key, _ in places}:
            self.changed.send(key)

    def _load(self, database: sqlite3.Connection) -> None:
        self._counts = {(key, tool): Usage(*rest) for key, tool, *rest in database.execute("SELECT * FROM usage")}
