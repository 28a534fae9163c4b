"""Tells whether files have changed since they were read, without waiting for a watch to report it."""

import heapq
import os
import time
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

# Every request checks these, at about 2 µs each. Past the limit, the deepest paths are left to the watch.
MOST_STAMPS = 2000
# The clock that gives files their times may be this far behind the real one.
FILE_CLOCK_LAG_NS = 10_000_000

Result = TypeVar("Result")
_paths_read: ContextVar[set[str] | None] = ContextVar("paths_read", default=None)


class Stamps:
    """Remembers the size and times of some paths. A folder's stamp changes when a name in it comes or goes.

    `all_paths` includes those past the limit. If one has changed since `read_from_ns`, the stamps are born outdated.
    """

    def __init__(self, paths: Iterable[str | Path] = (), read_from_ns: int | None = None) -> None:
        self.all_paths = frozenset(map(str, paths))
        self._paths = heapq.nsmallest(MOST_STAMPS, self.all_paths, key=lambda path: path.count(os.sep))
        self._stamps = list(map(_stamp, self._paths))
        during = range(read_from_ns - FILE_CLOCK_LAG_NS, time.time_ns()) if read_from_ns else ()
        if any(stamp and stamp[-1] in during for stamp in self._stamps):
            self._stamps = []

    def are_outdated(self) -> bool:
        return list(map(_stamp, self._paths)) != self._stamps


def read_with_stamps(read: Callable[[], Result]) -> tuple[Result, Stamps]:
    """Stamps every path that `read` adds to `paths_read()`."""
    paths: set[str] = set()
    started = time.time_ns()
    token = _paths_read.set(paths)
    try:
        return read(), Stamps(paths, started)
    finally:
        _paths_read.reset(token)


def paths_read() -> set[str]:
    paths = _paths_read.get()
    return set() if paths is None else paths


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
