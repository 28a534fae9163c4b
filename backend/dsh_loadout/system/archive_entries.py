"""Lists a tar or zip archive's entries. An archive past a limit is refused before the first entry is yielded."""

import contextlib
import io
import os
import stat
import tarfile
import zipfile
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, cast

from dsh_loadout.system import limits
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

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
_TAR_WITHOUT_CONTENT = (
    tarfile.DIRTYPE,
    tarfile.SYMTYPE,
    tarfile.LNKTYPE,
    tarfile.CHRTYPE,
    tarfile.BLKTYPE,
    tarfile.FIFOTYPE,
)
# Where a tar header has these.
_TAR_SIZE, _TAR_TYPE = slice(124, 136), slice(156, 157)

_Kind = Literal["file", "symlink", "hardlink", "other"]
_TAR_KINDS: dict[bytes, _Kind] = {tarfile.SYMTYPE: "symlink", tarfile.LNKTYPE: "hardlink"}


class ArchiveEntry(NamedTuple):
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


class BoundedFile(io.BufferedReader):
    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > ZIP_DIRECTORY_BYTES:
            raise Fault.TOO_LARGE.refusal(
                self.name, limit=Phrase.ENTRY_LIST_LIMIT.of(size=limits.in_mib(ZIP_DIRECTORY_BYTES))
            )
        return super().read(size)


def read_entries(file: IO[bytes], archive: Path, advance: Callable[[], None]) -> Generator[ArchiveEntry, None, None]:
    """Yields an archive's entries. `advance` is called while a tar is surveyed first, and may raise to cancel."""
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    if is_zip:
        with zipfile.ZipFile(file) as bundle:
            check_totals(archive, len(bundle.infolist()), sum(item.file_size for item in bundle.infolist()))
            yield from (_zip_entry(bundle, item) for item in bundle.infolist())
        return
    with tarfile.open(fileobj=file, tarinfo=_BoundedHeader) as tar:
        _survey_tar(cast("IO[bytes]", tar.fileobj), archive, advance)
        for item in tar:
            kind = _TAR_KINDS.get(item.type, "file" if item.isfile() else "other")
            opener = partial(tar.extractfile, item)
            # The library keeps every item until the end.
            item.pax_headers = {}
            yield ArchiveEntry(
                name=item.name,
                kind=kind,
                size=item.size,
                executable=bool(item.mode & stat.S_IXUSR),
                target=item.linkname,
                open=opener,
            )


def _zip_entry(bundle: zipfile.ZipFile, item: zipfile.ZipInfo) -> ArchiveEntry:
    if item.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        # The library inflates these with no bound on memory.
        raise zipfile.BadZipFile("in a zip, only the usual compression (deflate) is read")
    # Some Windows archivers separate folders with backslashes.
    name, mode = item.filename.replace("\\", "/"), item.external_attr >> 16
    opener = partial(bundle.open, item)
    if stat.S_ISLNK(mode):
        with opener() as link:
            return ArchiveEntry(
                name=name,
                kind="symlink",
                size=0,
                executable=False,
                target=os.fsdecode(link.read(limits.PATH_CHARACTERS)),
                open=opener,
            )
    return ArchiveEntry(
        name=name,
        kind="other" if name.endswith("/") else "file",
        size=item.file_size,
        executable=bool(mode & stat.S_IXUSR),
        target="",
        open=opener,
    )


def _survey_tar(stream: IO[bytes], archive: Path, advance: Callable[[], None]) -> None:
    """Checks a tar's totals from two fields of each header, in a twentieth of the library's time.

    It stops at the first header that it cannot read.
    """
    start = stream.tell()
    count = unpacked = described = position = 0
    with contextlib.suppress(ValueError):
        while True:
            stream.seek(position)
            header = stream.read(tarfile.BLOCKSIZE)
            size, kind = int(header[_TAR_SIZE].strip(b"\0 "), 8), header[_TAR_TYPE]
            size = 0 if kind in _TAR_WITHOUT_CONTENT else size
            if size < 0 or (kind in _TAR_HEADERS and size > TAR_HEADER_BYTES):
                break
            length = tarfile.BLOCKSIZE + size + -size % tarfile.BLOCKSIZE
            if kind in _TAR_HEADERS:
                described += length
            else:
                count, unpacked = count + 1, unpacked + size
            check_totals(archive, count, max(unpacked, described))
            advance()
            position += length
    stream.seek(start)


def check_totals(archive: Path, count: int, unpacked: int) -> None:
    if count > limits.ARCHIVE_ENTRIES:
        raise Fault.TOO_LARGE.refusal(archive, limit=Phrase.ENTRY_LIMIT.of(count=f"{limits.ARCHIVE_ENTRIES:,}"))
    if unpacked > limits.ARCHIVE_UNPACKED_BYTES:
        raise Fault.TOO_LARGE.refusal(
            archive, limit=Phrase.UNPACKED_LIMIT.of(size=limits.in_mib(limits.ARCHIVE_UNPACKED_BYTES))
        )
