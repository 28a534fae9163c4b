"""The bridge's row in the harness's patch file, which loads it in every profile."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dsh_loadout.formats.patchfile import PatchFile
from dsh_loadout.system.presence import DAEMON_COMMAND
from dsh_loadout.system.reading import decode, read_if_present

ROW_ID = "dsh-loadout"
BRIDGE_FILE = Path(__file__).parent.parent / "static" / "bridge" / "index.js"

_BOM = "\ufeff"
# How `unlinked` knows that there was no file before us.
_NEW_FILE = "# Created by dsh-loadout.\n[]\n"


def bridge_row() -> dict[str, Any]:
    return {"id": ROW_ID, "name": str(BRIDGE_FILE), "config": {"daemon": DAEMON_COMMAND}}


def read_patch(path: Path) -> PatchFile:
    return PatchFile(_split(read_if_present(path), path)[1], str(path))


def linked_row(path: Path) -> dict[str, Any] | None:
    return read_patch(path).inserted(ROW_ID)


def edited(content: bytes | None, path: Path, *edits: Callable[[PatchFile], str]) -> bytes:
    mark, text = _split(content, path)
    for edit in edits:
        text = edit(PatchFile(text, str(path)))
    return (mark + text).encode()


def is_loadable(row: dict[str, Any]) -> bool:
    """False for the row of an installation that has since been moved or removed."""
    return os.path.isfile(str(row.get("name")))


def linked(content: bytes | None, path: Path) -> bytes | None:
    """The file's content with our row in it, in place of any other installation's."""
    if PatchFile(_split(content, path)[1], str(path)).inserted(ROW_ID) == bridge_row():
        return content
    ours = {"insert": [bridge_row()]}
    return edited(content, path, lambda patch: patch.without_row(ROW_ID), lambda patch: patch.with_operation(ours))


def unlinked(content: bytes | None, path: Path) -> bytes | None:
    mark, text = _split(content, path)
    remainder = PatchFile(text, str(path)).without_row(ROW_ID)
    if remainder == text:
        return content
    return None if remainder == _NEW_FILE else (mark + remainder).encode()


def _split(content: bytes | None, path: Path) -> tuple[str, str]:
    text = _NEW_FILE if content is None else decode(content, path, "utf-8")
    return (_BOM, text[1:]) if text.startswith(_BOM) else ("", text)
