"""Takes and tests the file locks that make one daemon the only writer, and tells whether a process is running."""

import os
import sys
from pathlib import Path

RETRY_SECONDS = 0.01

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int, *, shared: bool) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def is_running(pid: int) -> bool:
        # Signal 0 would interrupt the process here. Assuming that it lives only costs a wait.
        return True

else:
    import fcntl

    def _lock(descriptor: int, *, shared: bool) -> None:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)

    def is_running(pid: int) -> bool:
        try:
            os.kill(pid, 0)
        except (OSError, OverflowError) as error:
            return isinstance(error, PermissionError)
        return True


def try_lock(path: Path, *, shared: bool = False) -> int | None:
    """Returns the descriptor that holds the lock until it is closed or the process ends, however it ends."""
    descriptor = os.open(path, os.O_RDONLY if shared else os.O_RDWR | os.O_CREAT, 0o600)
    try:
        _lock(descriptor, shared=shared)
    except OSError:
        os.close(descriptor)
        return None
    return descriptor


def is_locked(path: Path) -> bool:
    if not path.exists():
        return False
    descriptor = try_lock(path, shared=True)
    if descriptor is not None:
        os.close(descriptor)
    return descriptor is None
