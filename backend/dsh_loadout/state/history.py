"""Keeps the private, bounded record of operations, and the journal that lets one survive a crash."""

import contextlib
import logging
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct

from dsh_loadout.state.key_edits import KeyEdit
from dsh_loadout.state.signals import Signal
from dsh_loadout.system.database import open_database
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.rows import OperationRow

KEPT_OPERATIONS = 500
# An operation keeps alive the checkouts and copies that undoing it needs, so age is bounded too.
KEPT_SECONDS = 30 * 24 * 60 * 60

_SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS operations (id INTEGER PRIMARY KEY, at REAL NOT NULL, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, content BLOB NOT NULL);
"""

log = logging.getLogger(__name__)


class FileEdit(Struct, frozen=True):
    """Holds a file's bytes before and after, or None where it is absent. `mode` is used whenever the file is made."""

    path: str
    before: bytes | None
    after: bytes | None
    mode: int | None = None


class Record(Struct, frozen=True, omit_defaults=True):
    """Holds an operation with its edits.

    `secrets` has only the names of what it added to the secret store. Edits that hold a stored value are `sealed`,
    which means encrypted, and are then in neither list.
    """

    row: OperationRow
    keys: list[KeyEdit] = []
    files: list[FileEdit] = []
    secrets: list[str] = []
    sealed: list[str] = []


class History:
    """Holds `records`, oldest first. `problem` is set when a damaged database had to be put aside.

    `unfinished` is the open journal: edits that were announced, and are not yet known to be all there or all gone.
    """

    def __init__(self, path: Path) -> None:
        self.changed: Signal[[]] = Signal()
        self._path = path
        self.unfinished: Record | None = None
        # Each record goes through this before it is kept.
        self.seal: Callable[[Record], Record] = lambda record: record
        self._unsaved: dict[str, float] = {}
        self._expired: set[str] = set()
        self._good_state: bytes | None = None
        self._database, self.problem = open_database(path, _SCHEMA, Fault.HISTORY_LOST, self._load)

    def close(self) -> None:
        if self._unsaved:
            self.settle()
        self._database.close()

    def last_good_state(self) -> bytes | None:
        return _kept(self._database, "state")

    @property
    def has_been_searched(self) -> bool:
        """Tells whether the records that release 0.1.0 left have been searched for credentials."""
        return bool(self._database.execute("PRAGMA user_version").fetchone()[0])

    @has_been_searched.setter
    def has_been_searched(self, is_done: bool) -> None:
        with contextlib.suppress(sqlite3.Error):
            self._database.execute(f"PRAGMA user_version = {int(is_done)}")

    def last_id(self) -> int:
        return max(map(int, [*self.records, self.unfinished.row.id if self.unfinished else 0]))

    def announce(self, intent: Record) -> None:
        try:
            self._save(intent)
        except sqlite3.Error as error:
            raise Fault.UNWRITABLE.refusal(self._path, reason=error) from error
        self.unfinished = intent

    def conclude(self, record: Record | None = None, state: bytes | None = None) -> None:
        """Settles, and closes the journal."""
        self.unfinished = None
        self.settle(record, state)

    def settle(self, record: Record | None = None, state: bytes | None = None) -> None:
        """Keeps an operation's record and the state file's good content, if there are any.

        It cannot fail: the change itself is already made, and what cannot be written now goes with the next write.
        """
        if record:
            self.records[record.row.id] = self.seal(record)
            self._unsaved.setdefault(record.row.id, time.time())
        self._good_state = state or self._good_state
        self._expire()
        try:
            self._save(self.unfinished)
        except sqlite3.Error as error:
            log.warning("The history could not be written: %s", error)
        if record:
            self.changed.send()

    def seal_again(self) -> None:
        """Seals what has become secret since it was recorded, and leaves no old copy in the database's files."""
        for key, record in self.records.items():
            if (sealed := self.seal(record)) is not record:
                self.records[key] = sealed
                self._unsaved.setdefault(key, record.row.at)
        self.erase_old_copies()

    def erase_old_copies(self) -> None:
        try:
            self._save(self.unfinished)
            # What has been replaced is still in the log, and release 0.1.0 left it in the free pages too.
            self._database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
        except sqlite3.Error as error:
            log.warning("The history could not be written: %s", error)

    def _save(self, journal: Record | None) -> None:
        with self._database as database:
            database.execute("DELETE FROM kept WHERE name = 'journal'")
            database.executemany("DELETE FROM operations WHERE id = ?", [(int(key),) for key in self._expired])
            # Operations go by when they ended, not began, and keep their place when they are undone.
            database.executemany(
                "INSERT INTO operations VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record",
                [(int(key), at, msgspec.json.encode(self.records[key])) for key, at in self._unsaved.items()],
            )
            kept = {"journal": journal and msgspec.json.encode(self.seal(journal)), "state": self._good_state}
            database.executemany("REPLACE INTO kept VALUES (?, ?)", [item for item in kept.items() if item[1]])
        self._unsaved, self._expired, self._good_state = {}, set(), None

    def _load(self, database: sqlite3.Connection) -> None:
        rows = database.execute("SELECT id, record FROM operations ORDER BY at")
        self.records = {str(key): msgspec.json.decode(content, type=Record) for key, content in rows}
        journal = _kept(database, "journal")
        self.unfinished = msgspec.json.decode(journal, type=Record) if journal else None

    def _expire(self) -> None:
        oldest, surplus = time.time() - KEPT_SECONDS, len(self.records) - KEPT_OPERATIONS
        for at, (key, record) in enumerate(list(self.records.items())):
            if at < surplus or record.row.at < oldest:
                del self.records[key]
                self._unsaved.pop(key, None)
                self._expired.add(key)


def _kept(database: sqlite3.Connection, name: str) -> bytes | None:
    found = database.execute("SELECT content FROM kept WHERE name = ?", (name,)).fetchone()
    return found[0] if found else None
