"""Hears from the system of changes in folders. No notifier walks a tree or follows a link: it is given each folder."""

import contextlib
import ctypes
import errno
import os
import select
import struct
import sys
import threading
import time
from collections.abc import Iterator
from typing import Protocol

# An editor's save is several events. They are reported together once this long passes without another.
QUIET_MS = 100
LONGEST_BURST_MS = 500

# These are IN_MODIFY, IN_ATTRIB, IN_MOVE, IN_CREATE, IN_DELETE, IN_DELETE_SELF, IN_MOVE_SELF and IN_ONLYDIR.
_EVENT_MASK = 0x2 | 0x4 | 0xC0 | 0x100 | 0x200 | 0x400 | 0x800 | 0x1000000
_OVERFLOW = 0x4000
_EVENT = struct.Struct("iIII")
_READ_BYTES = 1024 * 1024
# The system's own words for these are about a full disk and open files.
_LIMITS = {errno.ENOSPC: "fs.inotify.max_user_watches", errno.EMFILE: "fs.inotify.max_user_instances"}


class EventsLost(Exception):
    """Means that more has changed than the system could keep track of."""


class Notifier(Protocol):
    def add(self, folder: str, *, is_in_tree: bool) -> None:
        """Adds a folder, or raises `OSError`. `is_in_tree` says that the folders inside it are of interest too."""

    def start(self) -> list[Iterator[set[str]]]:
        """Returns streams of changed paths, which miss nothing from now until `close`. Each needs a thread."""

    def close(self) -> None: ...


class Inotify:
    """Uses Linux's own interface.

    On Linux, watchfiles follows every link of a tree without end, and holds the interpreter while it adds folders.
    """

    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._folders: dict[int, list[str]] = {}
        self._events = _checked(self._libc.inotify_init1(os.O_CLOEXEC | os.O_NONBLOCK))
        self._closed, closing = os.pipe()
        self._closing = os.fdopen(closing, "wb")

    def add(self, folder: str, *, is_in_tree: bool) -> None:
        number = _checked(self._libc.inotify_add_watch(self._events, os.fsencode(folder), _EVENT_MASK))
        self._folders.setdefault(number, []).append(folder)

    def start(self) -> list[Iterator[set[str]]]:
        return [self._bursts()]

    def close(self) -> None:
        self._closing.close()

    def _bursts(self) -> Iterator[set[str]]:
        waiting = select.poll()
        for descriptor in (self._events, self._closed):
            waiting.register(descriptor, select.POLLIN)
        try:
            while self._closed not in dict(waiting.poll()):
                paths = self._read()
                for _ in range(LONGEST_BURST_MS // QUIET_MS):
                    time.sleep(QUIET_MS / 1000)
                    if not (more := self._read()):
                        break
                    paths |= more
                yield paths
            # What has happened until now must not fall between this notifier and the one that replaces it.
            yield self._read()
        finally:
            os.close(self._events)
            os.close(self._closed)

    def _read(self) -> set[str]:
        paths: set[str] = set()
        with contextlib.suppress(BlockingIOError):
            events, position = os.read(self._events, _READ_BYTES), 0
            while position < len(events):
                number, mask, _, length = _EVENT.unpack_from(events, position)
                if mask & _OVERFLOW:
                    raise EventsLost
                position += _EVENT.size + length
                name = os.fsdecode(events[position - length : position].rstrip(b"\0"))
                paths.update(os.path.join(folder, name) if name else folder for folder in self._folders.get(number, ()))
        return paths


class TreeNotifier:
    """Uses watchfiles, on systems where one watch covers a whole tree at no cost and stops at its links."""

    def __init__(self) -> None:
        self._trees: set[str] = set()
        self._single: set[str] = set()
        self._closed = threading.Event()

    def add(self, folder: str, *, is_in_tree: bool) -> None:
        os.stat(folder)
        (self._trees if is_in_tree else self._single).add(folder)

    def start(self) -> list[Iterator[set[str]]]:
        # `watchfiles.watch` arms itself only once it is iterated. We must know that a watch is armed before we read.
        from watchfiles._rust_notify import RustNotify

        def bursts(notifier: RustNotify) -> Iterator[set[str]]:
            with notifier:
                while not self._closed.is_set():
                    events = notifier.watch(LONGEST_BURST_MS, QUIET_MS, 0, self._closed)
                    if isinstance(events, set):
                        yield {path for _, path in events}

        tops = [folder for folder in self._trees if os.path.dirname(folder) not in self._trees]
        # Told to ignore a denied permission, the library ignores every error.
        notifiers = [
            RustNotify(folders, False, False, 0, is_recursive, False)
            for folders, is_recursive in ((tops, True), (list(self._single), False))
            if folders
        ]
        return list(map(bursts, notifiers))

    def close(self) -> None:
        self._closed.set()


def new_notifier() -> Notifier:
    return Inotify() if sys.platform == "linux" else TreeNotifier()


def _checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number) + (f" ({_LIMITS[number]})" if number in _LIMITS else ""))
    return result
