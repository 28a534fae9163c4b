"""Unpacks a tar or zip archive within the limits. An entry that would land outside is refused by itself."""

import contextlib
import io
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from functools import partial
from lzma import LZMAError
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from dsh_loadout.system import limits
from dsh_loadout.system.progress import Report
from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.problems import Fault, Problem

# The libraries read each of these into memory whole, before they give us an entry to count.
TAR_HEADER_BYTES = 64 * 1024
ZIP_DIRECTORY_BYTES = 32 * limits.MIB

_TAR_HEADERS = (
    tarfile.XHDTYPE,
    tarfile.XGLTYPE,
    tarfile.SOLARIS_XHDTYPE,
    tarfile.GNUTYPE_LONGNAME,
    tarfile.GNUTYPE_LONGLINK,
)
# Archivers on macOS add these beside the real content.
_LITTER = ("__MACOSX", ".DS_Store")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, LZMAError, EOFError, NotImplementedError, RuntimeError)

_Kind = Literal["file", "symlink", "hardlink", "other"]
_TAR_KINDS: dict[bytes, _Kind] = {tarfile.SYMTYPE: "symlink", tarfile.LNKTYPE: "hardlink"}


class _Entry(NamedTuple):
    name: str
    kind: _Kind
    size: int
    executable: bool
    target: str
    open: Callable[[], IO[bytes] | None]


class _BoundedHeader(tarfile.TarInfo):
    def _proc_member(self, tar: tarfile.TarFile) -> Any:
        if self.size < 0 or (self.type in _TAR_HEADERS and self.size > TAR_HEADER_BYTES):
            raise tarfile.TarError(f"a header claims {self.size:,} bytes")
        return super()._proc_member(tar)  # type: ignore[misc]


class _BoundedFile(io.BufferedReader):
    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > ZIP_DIRECTORY_BYTES:
            raise Fault.TOO_LARGE.refusal(
                self.name, limit=f"{limits.in_mib(ZIP_DIRECTORY_BYTES)} for its list of entries"
            )
        return super().read(size)


def unpack(archive: Path, folder: Path, report: Report) -> tuple[Path, list[Problem]]:
    """Returns the content's root, which is inside `folder` when the archive has one wrapper folder."""
    root = os.path.realpath(folder)
    try:
        size = archive.stat().st_size
        if size > limits.ARCHIVE_PACKED_BYTES:
            raise Fault.TOO_LARGE.refusal(archive, limit=limits.in_mib(limits.ARCHIVE_PACKED_BYTES))
        file = _BoundedFile(io.FileIO(archive))
    except OSError as error:
        raise Fault.UNREADABLE.refusal(archive, reason=error.strerror) from error
    try:
        with file, contextlib.closing(_entries(file, archive)) as entries:
            refused = _write(entries, root, archive, lambda: report("unpacking", file.tell(), size))
    except (*_DAMAGE, OSError) as error:
        # Gzip and bzip2 report damage as an OSError with no number.
        if isinstance(error, OSError) and error.errno:
            raise Fault.UNWRITABLE.refusal(error.filename or folder, reason=error.strerror) from error
        raise Fault.BAD_ARCHIVE.refusal(archive, reason=str(error).partition("\n")[0].rstrip(":")) from error
    return _unwrap(Path(root)), [Fault.PATH_ESCAPES.at(archive.name, path=name) for name in refused]


def _entries(file: IO[bytes], archive: Path) -> Generator[_Entry, None, None]:
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    if is_zip:
        with zipfile.ZipFile(file) as bundle:
            _check_totals(archive, len(bundle.infolist()), sum(item.file_size for item in bundle.infolist()))
            yield from (_zip_entry(bundle, item) for item in bundle.infolist())
        return
    with tarfile.open(fileobj=file, tarinfo=_BoundedHeader) as tar:
        for item in tar:
            kind = _TAR_KINDS.get(item.type, "file" if item.isfile() else "other")
            opener = partial(tar.extractfile, item)
            # The library keeps every item until the end.
            item.pax_headers = {}
            yield _Entry(item.name, kind, item.size, bool(item.mode & stat.S_IXUSR), item.linkname, opener)


def _zip_entry(bundle: zipfile.ZipFile, item: zipfile.ZipInfo) -> _Entry:
    if item.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        # The library inflates these with no bound on memory.
        raise zipfile.BadZipFile("in a zip, only the usual compression (deflate) is read")
    # Some Windows archivers separate folders with backslashes.
    name, mode = item.filename.replace("\\", "/"), item.external_attr >> 16
    opener = partial(bundle.open, item)
    if stat.S_ISLNK(mode):
        with opener() as link:
            return _Entry(name, "symlink", 0, False, os.fsdecode(link.read(limits.PATH_CHARACTERS)), opener)
    return _Entry(
        name, "other" if name.endswith("/") else "file", item.file_size, bool(mode & stat.S_IXUSR), "", opener
    )


def _write(entries: Iterator[_Entry], root: str, archive: Path, advance: Callable[[], None]) -> list[str]:
    refused: list[str] = []
    symlinks: list[tuple[str, _Entry]] = []
    unpacked = 0
    for count, entry in enumerate(entries, 1):
        _check_name(archive, entry)
        path = os.path.normpath(os.path.join(root, entry.name))
        original = os.path.normpath(os.path.join(root, entry.target)) if entry.kind == "hardlink" else None
        escapes = not is_inside(path, root) or (
            original and not (is_inside(original, root) and os.path.isfile(original))
        )
        unpacked += os.path.getsize(original) if original and not escapes else entry.size
        _check_totals(archive, count, unpacked)
        advance()
        if escapes:
            refused.append(entry.name)
        elif entry.kind == "symlink":
            symlinks.append((path, entry))
        elif entry.kind != "other" and not _is_litter(entry.name):
            _write_file(path, open(original, "rb") if original else entry.open(), entry.executable)  # noqa: SIM115
    return refused + _link(symlinks, root)


def _check_totals(archive: Path, count: int, unpacked: int) -> None:
    if count > limits.ARCHIVE_ENTRIES:
        raise Fault.TOO_LARGE.refusal(archive, limit=f"{limits.ARCHIVE_ENTRIES:,} entries")
    if unpacked > limits.ARCHIVE_UNPACKED_BYTES:
        raise Fault.TOO_LARGE.refusal(archive, limit=f"{limits.in_mib(limits.ARCHIVE_UNPACKED_BYTES)} unpacked")


def _check_name(archive: Path, entry: _Entry) -> None:
    if entry.name.count("/") > limits.DOCUMENT_DEPTH:
        raise Fault.TOO_DEEP.refusal(archive, limit=limits.DOCUMENT_DEPTH)
    if "\0" in entry.name or max(len(entry.name), len(entry.target)) > limits.PATH_CHARACTERS:
        raise Fault.BAD_ARCHIVE.refusal(archive, reason="an entry has a name that no file can have")


def _is_litter(name: str) -> bool:
    return any(part in _LITTER or part.startswith("._") for part in name.split("/"))


def _write_file(path: str, content: IO[bytes] | None, executable: bool) -> None:
    assert content
    os.makedirs(os.path.dirname(path), exist_ok=True)
    mode = 0o755 if executable else 0o644
    with content, open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as output:
        shutil.copyfileobj(content, output)


def _link(symlinks: list[tuple[str, _Entry]], root: str) -> list[str]:
    """Links come last and never under another link, so nothing is ever written through one."""
    made: list[tuple[str, _Entry]] = []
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
