"""Opens a private SQLite file. A damaged one is put aside, never overwritten."""

import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from dsh_loadout.wire.problems import Fault, Problem

_PRAGMAS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"


def open_database(
    path: Path, schema: str, lost: Fault, load: Callable[[sqlite3.Connection], None] = lambda database: None
) -> tuple[sqlite3.Connection, Problem | None]:
    """Returns the database, and a problem of kind `lost` if it was damaged and had to start afresh."""

    def connect() -> sqlite3.Connection:
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
        database = sqlite3.connect(path)
        try:
            database.executescript(_PRAGMAS + schema)
            load(database)
        except BaseException:
            database.close()
            raise
        return database

    try:
        return connect(), None
    except sqlite3.OperationalError as error:
        raise Fault.UNWRITABLE.refusal(path, reason=error) from error
    except (sqlite3.DatabaseError, msgspec.DecodeError):
        path.replace(path.with_name(f"{path.name}.damaged-{time.time_ns()}"))
        return connect(), lost.at(path)
