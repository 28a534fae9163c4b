"""Remembers what was read from a file or a folder, so that reading it again costs one `stat` while it is unchanged."""

import functools
import os
import time
from collections.abc import Callable
from typing import TypeVar

REMEMBERED_READS = 4096
# On the coarsest file systems, a second write this soon after the first can leave a file's times as they were.
SETTLING_NS = 2_000_000_000

Result = TypeVar("Result")


def remembering(read: Callable[[str], Result]) -> Callable[[str], Result]:
    """Wraps a reader of a path. The wrapper raises `OSError` for a path that is missing."""

    @functools.lru_cache(REMEMBERED_READS)
    def remembered(path: str, *_stamp: int) -> Result:
        return read(path)

    def read_again(path: str) -> Result:
        status = os.stat(path)
        # On Windows, `st_ctime` is the time of creation, and any program can set the other back.
        if os.name == "nt" or time.time_ns() - status.st_ctime_ns < SETTLING_NS:
            return read(path)
        return remembered(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    return read_again
