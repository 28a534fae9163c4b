"""Stores what each session has locked for as long as it could be resumed, and each scope file's last good content."""

import contextlib
import functools
import hashlib
import logging
import os
import sqlite3
import time
from collections.abc import Container

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.selection import Selection
from dsh_loadout.harness.session_logs import resumable_sessions
from dsh_loadout.state.signals import Signal
from dsh_loadout.system.database import open_database
from dsh_loadout.system.home import Home
from dsh_loadout.wire.plans import Role
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.workspaces import SessionView

RECENT_SESSIONS = 100
# A session in use has its time written this often at most.
SEEN_SECONDS = 24 * 60 * 60

_SCHEMA = """
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS selections (id TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS scopes (path TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS recent (id TEXT PRIMARY KEY, at REAL NOT NULL, view BLOB NOT NULL);
"""

log = logging.getLogger(__name__)


class PresetCopy(Struct, frozen=True):
    """Holds a preset as it was when a session chose it. `selection` is a stored selection's id."""

    id: str
    name: str
    selection: str


class SessionRecord(Struct, frozen=True, kw_only=True):
    """Holds a session's choices. `scope` is the stored selection that it locked, and None before its first request.

    A `chosen` preset becomes the `active` one at the user's next request. A subagent has only `root` and `role`. `seen`
    is about when the session was last used, in seconds since the epoch, and zero if that is not known. Its servers
    start in `project`, which is empty in an old record.
    """

    cwd: str = ""
    project: str = ""
    scope: str | None = None
    problem: Problem | None = None
    chosen: PresetCopy | None = None
    active: PresetCopy | None = None
    root: str | None = None
    role: Role | None = None
    seen: float = 0


class SessionStore:
    def __init__(self, home: Home) -> None:
        self.recent_changed: Signal[[]] = Signal()
        self._home = home
        self._good: dict[str, Selection] = {}
        self._database, self.problem = open_database(home.sessions_file, _SCHEMA, Fault.SESSIONS_LOST)

    @functools.cached_property
    def projects(self) -> set[str]:
        """Returns the projects of the sessions that are remembered."""
        rows = self._database.execute("SELECT DISTINCT json_extract(CAST(record AS TEXT), '$.project') FROM sessions")
        return {project for (project,) in rows if project}

    def close(self) -> None:
        self._database.close()

    def get(self, session_id: str) -> SessionRecord | None:
        content = self._one("SELECT record FROM sessions WHERE id = ?", session_id)
        return msgspec.json.decode(content, type=SessionRecord) if content else None

    def put(self, session_id: str, session: SessionRecord, *, is_narrowed: bool) -> None:
        self._save(session_id, replace(session, seen=time.time()))
        self.projects.update(filter(None, [session.project]))
        # A bridge that cannot reach us reads this, so that what was off stays off.
        mark = self._home.narrowed / _mark_of(session_id)
        with contextlib.suppress(OSError):
            self._home.narrowed.mkdir(exist_ok=True)
            mark.touch() if is_narrowed else mark.unlink(missing_ok=True)

    def note_use(self, session_id: str) -> None:
        if (session := self.get(session_id)) and time.time() - session.seen > SEEN_SECONDS:
            with contextlib.suppress(Refusal):
                self._save(session_id, replace(session, seen=time.time()))

    def prune(self, live: Container[str], before: float) -> None:
        """Deletes what no session can need again.

        A session goes once it was last used before that time, unless it is live or the harness could still resume it.
        """
        try:
            rows = self._database.execute("SELECT id, record FROM sessions")
            sessions = {key: msgspec.json.decode(content, type=SessionRecord) for key, content in rows}
            old = {key for key, session in sessions.items() if 0 < session.seen < before and key not in live}
            kept = sessions.keys() - (old and old - resumable_sessions(self._home.dsh))
            kept |= {root for key in kept if (root := sessions[key].root) and root in sessions}
            for key in kept:
                if not sessions[key].seen:
                    self._save(key, replace(sessions[key], seen=time.time()))
            self._keep_only("sessions", "id", kept)
            self.projects = {project for key in kept if (project := sessions[key].project)}
            self._keep_only("selections", "id", {key for each in kept for key in _selections_of(sessions[each])})
            for name in {mark.name for mark in self._home.narrowed.glob("*")} - set(map(_mark_of, kept)):
                (self._home.narrowed / name).unlink()
            paths = [path for (path,) in self._database.execute("SELECT path FROM scopes")]
            self._keep_only("scopes", "path", set(filter(os.path.lexists, paths)))
            self._good = {path: selection for path, selection in self._good.items() if os.path.lexists(path)}
        except (Refusal, OSError, sqlite3.Error, msgspec.DecodeError) as error:
            log.warning("Old sessions could not be deleted: %s", error)

    def keep(self, selection: Selection) -> str:
        """Stores a selection and returns its id. Sessions with equal selections share one copy."""
        key = digest(selection)
        self._write("INSERT OR IGNORE INTO selections VALUES (?, ?)", key, msgspec.json.encode(selection))
        return key

    def selection(self, key: str) -> Selection:
        content = self._one("SELECT content FROM selections WHERE id = ?", key)
        return msgspec.json.decode(content or b"", type=Selection)

    def last_good(self, path: str) -> Selection | None:
        if path in self._good:
            return self._good[path]
        content = self._one("SELECT content FROM scopes WHERE path = ?", path)
        return msgspec.json.decode(content, type=Selection) if content else None

    def keep_as_good(self, path: str, selection: Selection) -> None:
        """Remembers a scope's last good content. A full disk must not make a good scope count as broken."""
        self._good[path] = selection
        with contextlib.suppress(Refusal):
            self._write("REPLACE INTO scopes VALUES (?, ?)", path, msgspec.json.encode(selection))

    def note_first_request(self, session_id: str, skills: list[str], tools: list[str]) -> None:
        if (session := self.get(session_id)) and not session.root:
            preset = session.active.name if session.active else None
            view = SessionView(
                id=session_id,
                cwd=session.cwd,
                at=time.time(),
                preset=preset,
                skills=sorted(skills),
                tools=sorted(tools),
            )
            self._write("INSERT OR IGNORE INTO recent VALUES (?, ?, ?)", session_id, view.at, msgspec.json.encode(view))
            newest = "SELECT id FROM recent ORDER BY at DESC LIMIT ?"
            self._write(f"DELETE FROM recent WHERE id NOT IN ({newest})", RECENT_SESSIONS)
            self.recent_changed.send()

    def recent(self) -> list[SessionView]:
        rows = self._database.execute("SELECT view FROM recent ORDER BY at DESC")
        return [msgspec.json.decode(view, type=SessionView) for (view,) in rows]

    def _save(self, session_id: str, session: SessionRecord) -> None:
        self._write("REPLACE INTO sessions VALUES (?, ?)", session_id, msgspec.json.encode(session))

    def _keep_only(self, table: str, column: str, keys: set[str]) -> None:
        statement = f"DELETE FROM {table} WHERE {column} NOT IN (SELECT value FROM json_each(?))"
        self._write(statement, msgspec.json.encode(keys).decode())

    def _one(self, query: str, key: str) -> bytes | None:
        found = self._database.execute(query, (key,)).fetchone()
        return found[0] if found else None

    def _write(self, statement: str, *values: object) -> None:
        try:
            with self._database:
                self._database.execute(statement, values)
        except sqlite3.Error as error:
            raise Fault.UNWRITABLE.refusal(self._home.sessions_file, reason=error) from error


def _mark_of(session_id: str) -> str:
    return hashlib.sha256(session_id.encode()).hexdigest()


def _selections_of(session: SessionRecord) -> list[str]:
    copies = (copy.selection for copy in (session.chosen, session.active) if copy)
    return [*copies, session.scope] if session.scope else list(copies)
