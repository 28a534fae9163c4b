"""Finds and reads the scope file that is in force in a folder. One that cannot be read never turns everything on."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from dsh_loadout.formats.selection import EVERYTHING, NOTHING, Selection, parse_scope, read_selection
from dsh_loadout.state.session_store import SessionStore
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import decode, is_inside, read_bytes
from dsh_loadout.wire.problems import Fault, Problem, Refusal

SCOPE_FILE = ".dsh-scope.json"
# Version 0.1.0 stored this as the good content of files that it did not understand.
_MISREAD = Selection(names={"skills": [], "mcp": []})


class Scope(NamedTuple):
    """Holds a scope.

    `path` is the file in force, or where one would be made. `content` is None unless the file is good.
    """

    path: str
    selection: Selection = EVERYTHING
    content: bytes | None = None
    document: dict[str, Any] | None = None
    problem: Problem | None = None

    @property
    def exists(self) -> bool:
        return self.content is not None or self.problem is not None


class Scopes:
    def __init__(self, sessions: SessionStore) -> None:
        self._sessions = sessions
        self._read: dict[str, Scope] = {}

    def nearest(self, folder: str, root: str) -> Scope:
        """Finds the scope from `folder` up to `root`, both real paths.

        The file is read each time, and parsed if changed.
        """
        for place in (Path(folder), *Path(folder).parents):
            if os.path.lexists(path := str(place / SCOPE_FILE)):
                return self._scope(path, root)
            if str(place) == root:
                break
        return Scope(os.path.join(folder, SCOPE_FILE))

    def prune(self) -> None:
        self._read = {path: scope for path, scope in self._read.items() if os.path.lexists(path)}

    def _scope(self, path: str, root: str) -> Scope:
        try:
            # The model can make a link here, and we would write through it with the user's rights.
            if not is_inside(os.path.realpath(path), root):
                raise Fault.PATH_ESCAPES.refusal(path, path=SCOPE_FILE)
            content = read_bytes(path)
            if path not in self._read or self._read[path].content != content:
                document = parse_scope(decode(content, path), path)
                selection = read_selection(document, path)
                self._read[path] = Scope(path, selection, content, document)
                self._sessions.keep_as_good(path, EVERYTHING if selection == _MISREAD else selection)
            return self._read[path]
        except Refusal as refusal:
            last_good = self._sessions.last_good(path)
            last_good = None if last_good == _MISREAD else last_good
            fault = Fault.SCOPE_SHUT if last_good is None else Fault.SCOPE_STALE
            problem = fault.at(shorten(path), reason=refusal.problem)
            return Scope(path, NOTHING if last_good is None else last_good, problem=problem)
