"""Reads other people's files without hanging on a pipe or loading a huge file."""

import os
import stat

from dsh_loadout.system.limits import DOCUMENT_BYTES, in_mib
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)

StrPath = str | os.PathLike[str]


def read_bytes(path: StrPath, limit: int = DOCUMENT_BYTES) -> bytes:
    try:
        descriptor = os.open(path, _FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Fault.UNREADABLE.refusal(path, reason=Phrase.IRREGULAR_FILE)
            if status.st_size > limit:
                raise Fault.TOO_LARGE.refusal(path, limit=in_mib(limit))
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Fault.UNREADABLE.refusal(path, reason=error.strerror) from error


def read_if_present(path: StrPath, limit: int = DOCUMENT_BYTES) -> bytes | None:
    return read_bytes(path, limit) if os.path.exists(path) else None


def read_text(path: StrPath) -> str:
    return decode(read_bytes(path), path)


def decode(content: bytes, path: StrPath, encoding: str = "utf-8-sig") -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        raise Fault.NOT_TEXT.refusal(path) from error


def is_inside(path: str, folder: str) -> bool:
    """Says whether `path` is `folder` or is under it.

    Both must be normalised. Links count only if the caller has resolved them.
    """
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
