"""Finds what has changed in a project, by comparing two surveys of it.

A watch would report a change some time after it happened, and the model asks at once.
"""

import collections
import enum
import glob
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

# A survey comes before every question. Past either limit, the deepest folders are left out.
MOST_ENTRIES = 100_000
SURVEY_SECONDS = 3

# A folder that is surveyed has an empty stamp.
Listing = dict[str, tuple[int, ...]]

PACKAGE_FOLDERS = ("node_modules", "site-packages")


class Change(enum.IntEnum):
    """Numbers the kinds of change as the protocol does."""

    CREATED = 1
    CHANGED = 2
    DELETED = 3


class Survey(NamedTuple):
    """Holds the listing of each folder, by path, and the changes since the survey before."""

    folders: dict[str, Listing]
    changes: dict[str, Change]
    is_whole: bool


def survey(root: str, before: dict[str, Listing]) -> Survey:
    """Lists a project, shallow folders first. It blocks, so it needs a thread."""
    folders, changes = dict(before), dict[str, Change]()
    waiting, budget = collections.deque([(root, False)]), _Budget()
    while waiting:
        folder, is_new = waiting.popleft()
        if (listing := _listing(folder, budget, is_root=folder == root)) is None:
            return Survey(folders, changes, False)
        # A folder that no survey has reached before has nothing to be compared with.
        old = before.get(folder, {} if is_new else listing)
        folders[folder] = listing
        if old != listing:
            for name, stamp in old.items():
                if name not in listing or bool(stamp) != bool(listing[name]):
                    changes |= dict.fromkeys(_forget(os.path.join(folder, name), stamp, folders), Change.DELETED)
            for name, stamp in listing.items():
                if stamp and stamp != old.get(name):
                    changes[os.path.join(folder, name)] = Change.CHANGED if old.get(name) else Change.CREATED
        waiting += [(os.path.join(folder, name), old.get(name) != ()) for name, stamp in listing.items() if not stamp]
    return Survey(folders, changes, True)


def file_events(changes: dict[str, Change]) -> list[dict[str, Any]]:
    return [{"uri": Path(path).as_uri(), "type": int(change)} for path, change in changes.items()]


class _Budget:
    def __init__(self) -> None:
        self._entries, self._deadline = MOST_ENTRIES, time.monotonic() + SURVEY_SECONDS

    def take_one(self) -> bool:
        self._entries -= 1
        return self._entries >= 0 and time.monotonic() < self._deadline


def _listing(folder: str, budget: _Budget, *, is_root: bool) -> Listing | None:
    """Returns None if the budget runs out. Installed packages count as one file, and caches as none."""
    if not is_root:
        if os.path.exists(os.path.join(folder, "pyvenv.cfg")):
            found = glob.glob("lib/*/site-packages", root_dir=folder) + glob.glob("Lib/site-packages", root_dir=folder)
            return {name: _stamp(os.path.join(folder, name)) for name in found}
        name = os.path.basename(folder)
        if name.startswith(".") or name == "__pycache__" or os.path.exists(os.path.join(folder, "CACHEDIR.TAG")):
            return {}
    listing: Listing = {}
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not budget.take_one():
                    return None
                is_entered = entry.is_dir(follow_symlinks=False) and entry.name not in PACKAGE_FOLDERS
                listing[entry.name] = () if is_entered else _stamp(entry.path)
    except OSError:
        # The server cannot read it either.
        return {}
    return listing


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return (0,)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _forget(path: str, stamp: tuple[int, ...], folders: dict[str, Listing]) -> Iterator[str]:
    """Yields the files that went with a file or a folder, and drops their listings."""
    waiting = [(path, stamp)]
    while waiting:
        path, stamp = waiting.pop()
        if stamp:
            yield path
        else:
            waiting += [(os.path.join(path, name), each) for name, each in folders.pop(path, {}).items()]
