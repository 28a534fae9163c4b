"""Follows the harness's file locking: whoever creates `<file>.lock` with their pid in it may write the file."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from dsh_loadout.system.locks import RETRY_SECONDS, is_running
from dsh_loadout.wire.problems import Fault

# As long as the harness itself waits.
SIBLING_WAIT_SECONDS = 2.0


@contextlib.contextmanager
def sibling_lock(path: Path) -> Iterator[None]:
    lock = _sibling(path)
    deadline = time.monotonic() + SIBLING_WAIT_SECONDS
    while not _claim(lock):
        if time.monotonic() > deadline:
            raise Fault.FILE_LOCKED.refusal(path)
        time.sleep(RETRY_SECONDS)
    try:
        yield
    finally:
        # A lock that cannot be removed has our pid, so the next claim takes it over.
        with contextlib.suppress(OSError):
            lock.unlink()


def release_abandoned(path: Path) -> None:
    """Removes an empty or stale lock that a killed daemon left.

    Until the pid is in a lock, nobody else can tell that its holder is dead.
    """
    lock = _sibling(path)
    with contextlib.suppress(OSError):
        if not lock.read_bytes() or _is_stale(lock):
            lock.unlink()


def _sibling(path: Path) -> Path:
    return path.with_name(path.name + ".lock")


def _is_stale(lock: Path) -> bool:
    holder = lock.read_bytes().strip()
    # We never wait for ourselves, and in a container each daemon may get the pid of the one before.
    return holder.isdigit() and (int(holder) == os.getpid() or not is_running(int(holder)))


def _claim(lock: Path) -> bool:
    """Tries once to take the lock, and takes over one whose holder is dead."""
    with contextlib.suppress(OSError):
        if _is_stale(lock):
            lock.unlink()
    is_ours = False
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        with lock.open("x") as file:
            is_ours = True
            file.write(f"{os.getpid()}\n")
    except FileExistsError:
        return False
    except OSError as error:
        if is_ours:
            with contextlib.suppress(OSError):
                lock.unlink()
        raise Fault.UNWRITABLE.refusal(lock, reason=error.strerror) from error
    return True
