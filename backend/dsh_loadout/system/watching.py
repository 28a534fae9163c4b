"""Tells when something changes in a set of places, including places that do not exist yet."""

import collections
import contextlib
import functools
import itertools
import os
import stat
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from dsh_loadout.system.notifiers import EventsLost, new_notifier
from dsh_loadout.system.waiting import surviving
from dsh_loadout.wire.phrases import Phrase

# This much of a tree is watched before anything in it has been read, from the top down. That spares a second reading.
TREE_FOLDERS = 10_000
TREE_ENTRIES = 100_000
# One watch takes no more than this of the system's supply, which all of the user's programs share.
MOST_FOLDERS = 50_000
_NOISE = {".git", "node_modules", "__pycache__"}


class WatchedPaths(NamedTuple):
    """Lists what to watch: folder trees, single files, and every file and folder that has been `read` of them.

    A tree is watched only so far, and not through its links. What has been read is watched wherever it is.
    """

    trees: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    read: frozenset[str] = frozenset()


class Watch:
    """Watches paths from the moment the constructor returns. `changed` is given the paths, from another thread.

    A watch does not see into a folder that appears or is replaced later. It reports that, and is stale from then on.
    `failure` is the reason if something that is needed is not watched. The constructor and `covers` use the disk.
    """

    def __init__(self, places: WatchedPaths, changed: Callable[[list[str]], None]) -> None:
        self.places = places
        self.failure: object = None
        self._is_stale = False
        self._changed = changed
        self._folders: set[str] = set()
        # Any name in these folders is of interest. In the others, only the paths themselves and their ancestors are.
        self._listed: set[str] = set()
        self._paths_and_ancestors: set[str] = set()
        # Many workspaces make thousands of paths, which share most of their folders, and most are not there.
        self._reach: Callable[[str], _Reached] = functools.cache(lambda path: _reached(path, self._reach))
        self._notifier = new_notifier()
        try:
            self._add_paths(places.trees | places.files)
            tops = [last.real for last in map(self._reach, places.trees) if last.is_there]
            self._add_read(places.read, tops)
            for top in tops:
                self._add_tree(top)
        except BaseException:
            self.close()
            raise
        finally:
            del self._reach
            for bursts in self._notifier.start():
                threading.Thread(target=self._run, args=(bursts,)).start()

    def covers(self, places: WatchedPaths) -> bool:
        """Says whether this watch will do for `places`, and if so takes them for its own."""
        if self._is_stale or (places.trees, places.files) != (self.places.trees, self.places.files):
            return False
        if not all(map(self._sees, places.read - self.places.read)):
            return False
        self.places = places
        return True

    def close(self) -> None:
        self._notifier.close()

    def _sees(self, path: str) -> bool:
        if path in self._listed or path in self._paths_and_ancestors:
            return True
        return os.path.dirname(path) in self._listed and not _leads_further(path)

    def _add_paths(self, paths: Iterable[str]) -> None:
        wanted = {path for last in set(map(self._reach, paths)) for path in (last.step, last.real)}
        for path in wanted:
            while path not in self._paths_and_ancestors:
                self._paths_and_ancestors.add(path)
                path = os.path.dirname(path)
        # A watch on a file goes deaf when the file is replaced, so files are watched through their folders.
        for folder in set(map(_nearest_folder, set(map(os.path.dirname, wanted)))):
            self._add_folder(folder, is_needed=True, is_in_tree=False)

    def _add_read(self, read: frozenset[str], tops: list[str]) -> None:
        # A folder above the trees, such as a project's own, was read only for the names that lead to them.
        modes = {path: _mode(path) for path in read - self._paths_and_ancestors.difference(tops)}
        for folder in sorted((path for path, mode in modes.items() if stat.S_ISDIR(mode)), key=len):
            if self._add_folder(folder, is_needed=True, is_in_tree=True):
                self._listed.add(folder)
        self._add_paths(
            path for path, mode in modes.items() if stat.S_ISLNK(mode) or os.path.dirname(path) not in self._listed
        )

    def _add_tree(self, top: str) -> None:
        waiting, entries_left = collections.deque([top]), TREE_ENTRIES
        for _ in range(TREE_FOLDERS):
            if not waiting:
                return
            if self._add_folder(folder := waiting.popleft(), is_needed=folder == top, is_in_tree=True):
                self._listed.add(folder)
                with contextlib.suppress(OSError), os.scandir(folder) as entries:
                    for entry in itertools.islice(entries, entries_left):
                        entries_left -= 1
                        if entry.is_dir(follow_symlinks=False) and entry.name not in _NOISE:
                            waiting.append(entry.path)

    def _add_folder(self, folder: str, *, is_needed: bool, is_in_tree: bool) -> bool:
        """Returns whether the folder is watched. One that has gone, or is closed to us, holds nothing that we read."""
        if folder in self._listed:
            return True
        reason: object = None
        if len(self._folders) >= MOST_FOLDERS:
            reason = Phrase.TOO_MANY_FOLDERS.of(count=f"{MOST_FOLDERS:,}")
        else:
            try:
                self._notifier.add(folder, is_in_tree=is_in_tree)
                self._folders.add(folder)
                return True
            except OSError as error:
                reason = error.strerror if os.path.isdir(folder) and os.access(folder, os.X_OK) else None
        self.failure = self.failure or (reason if is_needed else None)
        return False

    def _run(self, bursts: Iterator[set[str]]) -> None:
        with surviving("a watch"), contextlib.suppress(EventsLost):
            for burst in bursts:
                if paths := list(filter(self._notice, burst)):
                    self._changed(paths)
            return
        # Anything may have changed, and this watch hears no more.
        self._is_stale = True
        self._changed([*self.places.trees, *self.places.files])

    def _notice(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if path in self._paths_and_ancestors:
            self._is_stale |= not stat.S_ISREG(_mode(path))
        elif path in self._listed:
            self._is_stale = True
        elif folder in self._listed and name not in _NOISE:
            self._is_stale |= _leads_further(path)
        else:
            return False
        return True


def _mode(path: str) -> int:
    try:
        return os.lstat(path).st_mode
    except OSError:
        return 0


def _leads_further(path: str) -> bool:
    return stat.S_IFMT(_mode(path)) in (stat.S_IFDIR, stat.S_IFLNK)


class _Reached(NamedTuple):
    """Holds a path cut after its first missing part, if any, and where that leads if it is a link."""

    step: str
    real: str
    is_there: bool


def _reached(path: str, reach: Callable[[str], _Reached]) -> _Reached:
    folder, name = os.path.split(path)
    if name and not (parent := reach(folder)).is_there:
        return parent
    step = os.path.join(parent.real, name) if name else path
    if not os.path.lexists(step):
        return _Reached(step, step, False)
    return _Reached(step, os.path.realpath(step) if os.path.islink(step) else step, True)


def _nearest_folder(path: str) -> str:
    """Returns the nearest existing folder at or above a path, or else its root, such as a missing drive's."""
    while not os.path.isdir(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path
