"""Tells when something changes in a set of places, including places that do not exist yet."""

import functools
import itertools
import os
import threading
from collections.abc import Callable
from typing import NamedTuple

# `watchfiles.watch` arms itself only once it is iterated. We must know that a watch is armed before we read.
from watchfiles._rust_notify import RustNotify

from dsh_loadout.system.reading import is_inside

# An editor's save is several events. They are reported together once this long passes without another.
QUIET_MS = 100
LONGEST_BURST_MS = 500
_NOISE = (f"{os.sep}.git{os.sep}", f"{os.sep}node_modules{os.sep}", f"{os.sep}__pycache__{os.sep}")


class WatchedPaths(NamedTuple):
    """Lists what to watch: whole folder trees, and single files.

    A tree with more than `most_folders` is watched only two levels deep, and not through its links.
    """

    trees: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    most_folders: int = 0


class Watch:
    """Watches paths from the moment the constructor returns. `changed` is given the paths, from another thread.

    A watch does not see into a tree that appears or is replaced later. It reports that, and is `stale` from then on.
    """

    def __init__(self, places: WatchedPaths, changed: Callable[[list[str]], None]) -> None:
        self.places = places
        self.stale = False
        self._changed = changed
        self._closed = threading.Event()
        # Many workspaces make thousands of paths, which share most of their folders, and most are not there.
        reach: Callable[[str], _Reached] = functools.cache(lambda path: _reached(path, reach))
        nearest_folder = functools.cache(_nearest_folder)
        wanted = {path for last in set(map(reach, places.trees | places.files)) for path in (last.step, last.real)}
        self._paths_and_ancestors: set[str] = set()
        for path in wanted:
            while path not in self._paths_and_ancestors:
                self._paths_and_ancestors.add(path)
                path = os.path.dirname(path)
        # A watch on a file goes deaf when the file is replaced, so files are watched through their folders.
        shallow = list(filter(os.path.isdir, {nearest_folder(os.path.dirname(path)) for path in wanted}))
        self._trees = {last.real for last in map(reach, places.trees) if last.is_there and os.path.isdir(last.real)}
        deep, most = [], places.most_folders
        for tree in self._trees:
            if most and next(itertools.islice(os.walk(tree, followlinks=True), most, None), None):
                inside = (os.path.join(tree, name) for name in next(os.walk(tree))[1][:most])
                shallow += [tree, *itertools.filterfalse(os.path.islink, inside)]
            else:
                deep.append(tree)
        notifiers = [
            RustNotify(folders, False, False, 0, recursive, True)
            for folders, recursive in ((deep, True), (shallow, False))
            if folders
        ]
        self._threads = [threading.Thread(target=self._run, args=(notifier,)) for notifier in notifiers]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._closed.set()

    def _run(self, notifier: RustNotify) -> None:
        with notifier:
            while not self._closed.is_set():
                events = notifier.watch(LONGEST_BURST_MS, QUIET_MS, 0, self._closed)
                if isinstance(events, set) and (paths := [path for _, path in events if self._notice(path)]):
                    self._changed(paths)

    def _notice(self, path: str) -> bool:
        if path in self._paths_and_ancestors:
            self.stale |= not os.path.isfile(path) or os.path.islink(path)
            return True
        for tree in self._trees:
            if is_inside(path, tree) and not any(noise in path[len(tree) :] + os.sep for noise in _NOISE):
                self.stale |= os.path.islink(path)
                return True
        return False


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
