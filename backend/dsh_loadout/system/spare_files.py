"""Keeps a file's old content in a second file while it is replaced, so that going back needs no free space."""

import contextlib
import os
from pathlib import Path

from dsh_loadout.system.reading import read_bytes
from dsh_loadout.system.writing import mode_of, write_atomically
from dsh_loadout.wire.problems import Fault


def spare_of(path: Path) -> Path:
    target = Path(os.path.realpath(path))
    return target.with_name(f".{target.name}.spare.tmp")


def keep_spare(path: Path) -> None:
    """Copies a file to its spare.

    A hard link would count as a change, after which the harness's watcher misses the real one.
    """
    drop_spare(path)
    if path.exists():
        write_atomically(spare_of(path), read_bytes(path), mode=mode_of(path))


def put_back(path: Path) -> None:
    try:
        os.replace(spare_of(path), os.path.realpath(path))
    except OSError as error:
        raise Fault.UNWRITABLE.refusal(path, reason=error.strerror) from error


def drop_spare(path: Path) -> None:
    with contextlib.suppress(OSError):
        spare_of(path).unlink()
