"""Replaces a file whole or not at all, keeping its mode and any symlink that leads to it."""

import contextlib
import os
import re
import stat
import sys
from collections.abc import Container
from pathlib import Path

from dsh_loadout.wire.problems import Fault

_TEMPORARY = re.compile(r"\.(.+)\.[0-9a-f]{8}\.tmp", re.DOTALL)


def write_atomically(path: Path, content: bytes | None, *, durable: bool = True, mode: int | None = None) -> None:
    """Writes a file, or removes it if `content` is None.

    A new file has `mode`, or is private. Without `durable`, a power cut may lose the write.
    """
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        if content is None:
            target.unlink(missing_ok=True)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if wanted := mode_of(target) or mode:
            os.chmod(temporary, wanted)
        os.replace(temporary, target)
        if durable:
            _sync_folder(target.parent)
    except OSError as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise Fault.UNWRITABLE.refusal(path, reason=error.strerror) from error


def mode_of(path: str | Path) -> int | None:
    try:
        return stat.S_IMODE(os.stat(path).st_mode)
    except OSError:
        return None


def remove_unfinished(folder: Path, of: Container[str] | None = None) -> None:
    """Removes the temporary files that a killed writer left.

    With `of`, it removes only those for the files with these names. No write may be under way.
    """
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            if (match := _TEMPORARY.fullmatch(name)) and (of is None or match[1] in of):
                os.unlink(folder / name)


def _sync_folder(folder: Path) -> None:
    if sys.platform == "win32":
        return
    # The file is already replaced, so a file system that cannot sync a folder is not a failed write.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
