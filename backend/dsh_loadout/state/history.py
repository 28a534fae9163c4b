"""The private, bounded record of operations, and the journal that lets one survive a crash."""

import logging
import sqlite3
import time
from pathlib import Path

import msgspec
from msgspec import Struct

from dsh_loadout.state.stored import KeyEdit
from dsh_loadout.system.database import open_database
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.rows import OperationRow

KEPT_OPERATIONS = 500
# An operation keeps alive the checkouts and copies that undoing it needs, so age is bounded too.
KEPT_SECONDS = 30 * 24 * 60 * 60

_SCHEMA = """
CREATE TABLE IF NOT EXISTS operations (id INTEGER PRIMARY KEY, at REAL NOT NULL, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, content BLOB NOT NULL);
"""

log = logging.getLogger(__name__)


class FileEdit(Struct, frozen=True):
    """None means that the file is absent. `executable` is for a file that does not exist yet."""

    path: str
    before: bytes | None
    after: bytes | None
    executable: bool = False


class Record(Struct, frozen=True):
    """`secrets` are the names, and only those, of what it added to the secret store."""

    row: OperationRow
    keys: list[KeyEdit] = []
    files: list[FileEdit] = []
    secrets: list[str] = []


class History:
    """`records` is oldest first. `problem` is set when a damaged database had to be put aside."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database, self.problem = open_database(path, _SCHEMA, Fault.HISTORY_LOST, self._load)

    def close(self) -> None:
        self._database.close()

    def last_good_state(self) -> bytes | None:
        return self._kept("state")

    def unfinished(self) -> Record | None:
        """The edits that were about to be written when the daemon last ended."""
        content = self._kept("journal")
        return msgspec.json.decode(content, type=Record) if content else None

    def announce(self, intent: Record) -> None:
        try:
            with self._database:
                self._keep("journal", msgspec.json.encode(intent))
        except sqlite3.Error as error:
            raise Fault.UNWRITABLE.refusal(self._path, reason=error) from error

    def settle(self, record: Record | None = None, state: bytes | None = None) -> None:
        """Closes the journal, with the operation's record and the state file's good content if there are any.

        It cannot fail: the change itself is already made, and an open journal is settled at the next start.
        """
        if record:
            self.records[record.row.id] = record
        expired = self._expired()
        try:
            with self._database as database:
                database.execute("DELETE FROM kept WHERE name = 'journal'")
                database.executemany("DELETE FROM operations WHERE id = ?", [(int(key),) for key in expired])
                if record:
                    values = (int(record.row.id), record.row.at, msgspec.json.encode(record))
                    database.execute("REPLACE INTO operations VALUES (?, ?, ?)", values)
                if state:
                    self._keep("state", state)
        except sqlite3.Error:
            log.exception("The history could not be written")

    def _load(self, database: sqlite3.Connection) -> None:
        rows = database.execute("SELECT id, record FROM operations ORDER BY at")
        self.records = {str(key): msgspec.json.decode(content, type=Record) for key, content in rows}

    def _expired(self) -> list[str]:
        oldest, surplus = time.time() - KEPT_SECONDS, len(self.records) - KEPT_OPERATIONS
        expired = [
            key for at, (key, record) in enumerate(self.records.items()) if at < surplus or record.row.at < oldest
        ]
        for key in expired:
            del self.records[key]
        return expired

    def _kept(self, name: str) -> bytes | None:
        found = self._database.execute("SELECT content FROM kept WHERE name = ?", (name,)).fetchone()
        return found[0] if found else None

    def _keep(self, name: str, content: bytes) -> None:
        self._database.execute("REPLACE INTO kept VALUES (?, ?)", (name, content))
