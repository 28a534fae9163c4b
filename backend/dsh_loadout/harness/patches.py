"""Finds, reads and edits the harness's patch files. An edit returns bytes and writes nothing."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from dsh_loadout.formats.patchfile import PatchFile
from dsh_loadout.system.home import Home
from dsh_loadout.system.reading import decode, read_if_present
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.servers import Json

# One for each profile. They are all read after every change to any file, and seldom differ.
REMEMBERED_FILES = 16
# This marks a file that we created, so that it can be deleted when our last row is removed.
NEW_FILE = b"# Created by dsh-loadout.\n[]\n"

_BOM = "\ufeff"


def patch_files(home: Home) -> list[Path]:
    """Returns the patch files in the order in which the harness applies them."""
    return [*sorted(home.dsh.glob(f"profiles/*/{home.patch_file.name}")), home.patch_file]


def written_rows(home: Home) -> Iterator[tuple[Path, Json, bool]]:
    """Yields each row and override with its file and whether it is inserted, in the harness's order."""
    for path in patch_files(home):
        with contextlib.suppress(Refusal):
            yield from ((path, *row) for row in rows_in(read_if_present(path), path))


@functools.lru_cache(REMEMBERED_FILES)
def rows_in(content: bytes | None, path: Path) -> list[tuple[Json, bool]]:
    """Returns a file's rows, each with whether it is inserted. Callers share the result, and must not change it."""
    rows: list[tuple[Json, bool]] = []
    for operation in PatchFile(_split(content, path)[1], str(path)).operations():
        if isinstance(inserted := operation.get("insert"), list):
            rows += [(row, True) for row in inserted if isinstance(row, dict)]
        else:
            rows.append((operation, False))
    return rows


def edited(content: bytes | None, path: Path, *edits: Callable[[PatchFile], str]) -> bytes:
    mark, text = _split(content, path)
    for edit in edits:
        text = edit(PatchFile(text, str(path)))
    return (mark + text).encode()


def _split(content: bytes | None, path: Path) -> tuple[str, str]:
    text = decode(NEW_FILE if content is None else content, path, "utf-8")
    return (_BOM, text[1:]) if text.startswith(_BOM) else ("", text)
