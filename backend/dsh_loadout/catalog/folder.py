"""Resolves paths in a folder and collects the problems met. No path that it returns leaves a third party's folder."""

import os
import stat
from collections.abc import Iterator
from operator import attrgetter

from dsh_loadout.catalog.layouts import Dialect
from dsh_loadout.system.reading import is_inside
from dsh_loadout.system.stamps import paths_read
from dsh_loadout.wire.problems import Fault, Problem

_USUAL_DIALECT = Dialect()
# In the user's own folders the harness looks no deeper than one level, and people rely on that to put skills aside.
_USER_DIALECT = Dialect(skill_depth=1, closed_mcp=False)
_NEVER_ENTERED = {".git", "node_modules", "__pycache__"}


class Folder:
    """Gives access to the files under `root`, which must have no symlink in it.

    Links may lead outside only if the folder `is_user_owned`.
    """

    def __init__(self, root: str, *, is_user_owned: bool = False) -> None:
        self.root = root
        self.is_user_owned = is_user_owned
        self.dialect = _USER_DIALECT if is_user_owned else _USUAL_DIALECT
        self.problems: list[Problem] = []
        self._visited: set[tuple[str, str]] = set()
        self._numbers: dict[str, int] = {}
        self._paths_read = paths_read()
        self._paths_read.add(root)
        try:
            self._names = set(os.listdir(root))
        except OSError as error:
            self._names = set()
            if not (is_user_owned and isinstance(error, FileNotFoundError)):
                self.problems.append(Fault.UNREADABLE.at(root, reason=error.strerror))

    def find(self, relative: str) -> str | None:
        """Returns the real path of a conventional location, or None if nothing that we may read is there."""
        first, *rest = relative.split("/")
        path = self.child(self.root, first) if first in self._names else None
        for name in rest:
            path = path and self.child(path, name)
        return path

    def declared(self, written: str) -> str | None:
        """Returns the real path of a location that a manifest names, or records a problem and returns None."""
        relative = os.path.normpath(written.replace("\\", "/")).replace(os.sep, "/")
        if relative == ".":
            return self.root
        if os.path.isabs(relative) or relative.split("/")[0] == ".." or "\0" in relative:
            self.problems.append(Fault.PATH_ESCAPES.at(self.root, path=written))
            return None
        known = len(self.problems)
        path = self.find(relative)
        if path is None and len(self.problems) == known:
            self.problems.append(Fault.PATH_MISSING.at(self.root, path=written))
        return path

    def child(self, parent: str, name: str) -> str | None:
        path = parent + os.sep + name
        self._paths_read.add(parent)
        try:
            is_link = stat.S_ISLNK(os.lstat(path).st_mode)
        except PermissionError as error:
            self.problems.append(Fault.UNREADABLE.at(path, reason=error.strerror))
            return None
        except OSError:
            return None
        self._paths_read.add(path)
        return self._follow(path) if is_link else path

    def children(self, parent: str) -> Iterator[tuple[str, str, bool]]:
        """Yields each child's name, its real path and whether it is a folder, sorted by name."""
        self._paths_read.add(parent)
        try:
            with os.scandir(parent) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            self.problems.append(Fault.UNREADABLE.at(parent, reason=error.strerror))
            return
        for entry in entries:
            if entry.name in _NEVER_ENTERED:
                continue
            if not entry.name.isascii() and entry.name != entry.name.encode(errors="replace").decode():
                self.problems.append(Fault.BAD_NAME.at(parent, name=entry.name))
            elif path := self._follow(entry.path) if entry.is_symlink() else entry.path:
                self._paths_read.add(entry.path)
                yield entry.name, path, entry.is_dir()

    def first_visit(self, purpose: str, path: str) -> bool:
        """Records a visit to a path, and says whether it is the first for this purpose.

        A file that two links or declarations lead to is thus read once, and a link to a parent causes no loop.
        """
        seen = (purpose, path) in self._visited
        self._visited.add((purpose, path))
        return not seen

    def numbered(self, stem: str) -> str:
        """Returns a unique name for something unnamed: `Stop`, then `Stop-2`."""
        number = self._numbers[stem] = self._numbers.get(stem, 0) + 1
        return stem if number == 1 else f"{stem}-{number}"

    def _follow(self, link: str) -> str | None:
        path = os.path.realpath(link)
        if not self.is_user_owned and not is_inside(path, self.root):
            fault = Fault.PATH_ESCAPES
        elif not os.path.exists(path):
            fault = Fault.PATH_MISSING
        else:
            return path
        problem = fault.at(self.root, path=os.path.relpath(link, self.root))
        if problem not in self.problems:
            self.problems.append(problem)
        return None
