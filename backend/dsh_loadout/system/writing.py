"""Replaces a file whole or not at all, keeping its mode and any symlink that leads to it."""

import contextlib
import os
import shutil
import sys
from pathlib import Path

from dsh_loadout.wire.problems import Fault


def write_atomically(path: Path, content: bytes | None, *, durable: bool = True) -> None:
    """None removes the file. A new file is private. Without `durable`, a power cut may lose the write."""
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
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, temporary)
        os.replace(temporary, target)
        if durable:
            _sync_folder(target.parent)
    except OSError as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise Fault.UNWRITABLE.refusal(path, reason=error.strerror) from error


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
