"""Unpacks a tar or zip archive within the limits. An entry that would land outside is refused by itself."""

import contextlib
import io
import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from lzma import LZMAError
from pathlib import Path
from typing import IO

from dsh_loadout.system import limits
from dsh_loadout.system.archive_entries import ArchiveEntry, BoundedFile, check_totals, read_entries
from dsh_loadout.system.progress import Report
from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Problem

# Archivers on macOS add these beside the real content.
_LITTER = ("__MACOSX", ".DS_Store")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, LZMAError, EOFError, NotImplementedError, RuntimeError)


def unpack(archive: Path, folder: Path, report: Report) -> tuple[Path, list[Problem]]:
    """Returns the content's root, which is inside `folder` when the archive has one wrapper folder."""
    root = os.path.realpath(folder)
    try:
        size = archive.stat().st_size
        if size > limits.ARCHIVE_PACKED_BYTES:
            raise Fault.TOO_LARGE.refusal(archive, limit=limits.in_mib(limits.ARCHIVE_PACKED_BYTES))
        file = BoundedFile(io.FileIO(archive))
    except OSError as error:
        raise Fault.UNREADABLE.refusal(archive, reason=error.strerror) from error
    try:
        with file, contextlib.closing(read_entries(file, archive, lambda: report("unpacking", 0, size))) as entries:
            refused = _write(entries, root, archive, lambda: report("unpacking", file.tell(), size))
    except (*_DAMAGE, OSError) as error:
        # Gzip and bzip2 report damage as an OSError with no number.
        if isinstance(error, OSError) and error.errno:
            raise Fault.UNWRITABLE.refusal(error.filename or folder, reason=error.strerror) from error
        raise Fault.BAD_ARCHIVE.refusal(archive, reason=str(error).partition("\n")[0].rstrip(":")) from error
    return _unwrap(Path(root)), [Fault.PATH_ESCAPES.at(archive.name, path=name) for name in refused]


def _write(entries: Iterator[ArchiveEntry], root: str, archive: Path, advance: Callable[[], None]) -> list[str]:
    refused: list[str] = []
    symlinks: list[tuple[str, ArchiveEntry]] = []
    unpacked = 0
    for count, entry in enumerate(entries, 1):
        _check_name(archive, entry)
        path = os.path.normpath(os.path.join(root, entry.name))
        original = os.path.normpath(os.path.join(root, entry.target)) if entry.kind == "hardlink" else None
        escapes = not is_inside(path, root) or (
            original and not (is_inside(original, root) and os.path.isfile(original))
        )
        unpacked += os.path.getsize(original) if original and not escapes else entry.size
        check_totals(archive, count, unpacked)
        advance()
        if escapes:
            refused.append(entry.name)
        elif entry.kind == "symlink":
            symlinks.append((path, entry))
        elif entry.kind != "other" and not _is_litter(entry.name):
            _write_file(path, open(original, "rb") if original else entry.open(), entry.executable)  # noqa: SIM115
    return refused + _link(symlinks, root)


def _check_name(archive: Path, entry: ArchiveEntry) -> None:
    if entry.name.count("/") > limits.DOCUMENT_DEPTH:
        raise Fault.TOO_DEEP.refusal(archive, limit=limits.DOCUMENT_DEPTH)
    if "\0" in entry.name or max(len(entry.name), len(entry.target)) > limits.PATH_CHARACTERS:
        raise Fault.BAD_ARCHIVE.refusal(archive, reason=Phrase.IMPOSSIBLE_NAME)


def _is_litter(name: str) -> bool:
    return any(part in _LITTER or part.startswith("._") for part in name.split("/"))


def _write_file(path: str, content: IO[bytes] | None, executable: bool) -> None:
    assert content
    os.makedirs(os.path.dirname(path), exist_ok=True)
    mode = 0o755 if executable else 0o644
    with content, open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as output:
        shutil.copyfileobj(content, output)


def _link(symlinks: list[tuple[str, ArchiveEntry]], root: str) -> list[str]:
    """Creates the symlinks, and returns the names of those refused.

    Links come last and never under another link, so nothing is ever written through one.
    """
    made: list[tuple[str, ArchiveEntry]] = []
    refused = []
    for path, entry in symlinks:
        parent = os.path.dirname(path)
        if os.path.realpath(parent) != parent or os.path.lexists(path) or not entry.target or "\0" in entry.target:
            refused.append(entry.name)
            continue
        os.makedirs(parent, exist_ok=True)
        os.symlink(entry.target, path)
        made.append((path, entry))
    # Only now is it known where each leads, because one link can go through another.
    for path, entry in [link for link in made if not is_inside(os.path.realpath(link[0]), root)]:
        os.unlink(path)
        refused.append(entry.name)
    return refused


def _unwrap(root: Path) -> Path:
    children = list(root.iterdir())
    if len(children) != 1 or not children[0].is_dir() or children[0].name.startswith("."):
        return root
    # A lone `skills` folder is content, not wrapping.
    return root if children[0].name == "skills" else children[0]
