"""Adds and removes the bridge's row in the harness's patch file, which loads it in every profile."""

import os
from pathlib import Path

from dsh_loadout.harness.patches import NEW_FILE, edited, rows_in
from dsh_loadout.system.daemon_discovery import DAEMON_COMMAND
from dsh_loadout.system.reading import read_if_present
from dsh_loadout.wire.servers import Json

ROW_ID = "dsh-loadout"
BRIDGE_FILE = Path(__file__).parent.parent / "static" / "bridge" / "index.js"


def bridge_row() -> Json:
    return {"id": ROW_ID, "name": str(BRIDGE_FILE), "config": {"daemon": DAEMON_COMMAND}}


def linked_row(path: Path) -> Json | None:
    return _row_in(read_if_present(path), path)


def is_loadable(row: Json) -> bool:
    """Says whether the row's bridge file exists. It does not once that installation is moved or removed."""
    return os.path.isfile(str(row.get("name")))


def linked(content: bytes | None, path: Path) -> bytes | None:
    """Returns the file's content with our row in it, in place of any other installation's."""
    if _row_in(content, path) == bridge_row():
        return content
    operation = {"insert": [bridge_row()]}
    return edited(content, path, lambda patch: patch.without_row(ROW_ID), lambda patch: patch.with_operation(operation))


def unlinked(content: bytes | None, path: Path) -> bytes | None:
    if _row_in(content, path) is None:
        return content
    remainder = edited(content, path, lambda patch: patch.without_row(ROW_ID))
    return None if remainder == NEW_FILE else remainder


def _row_in(content: bytes | None, path: Path) -> Json | None:
    return next((row for row, is_inserted in rows_in(content, path) if is_inserted and row.get("id") == ROW_ID), None)
