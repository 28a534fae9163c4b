"""Deletes the checkouts and copies that neither the state nor any undo needs. It looks only in our own folders."""

import asyncio
import contextlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from dsh_loadout.operations.writer import Writer


async def delete_unused_folders(writer: Writer) -> None:
    # Work under way has folders that nothing names yet, and a state that is damaged or gone may name more than we know.
    if writer.activity.running or writer.state_file.problem:
        return
    home, state = writer.home, writer.inventory.state
    values: list[Any] = [*state.sources.values(), *state.fetched.values(), *state.installs.values()]
    values += [edit.before for record in writer.activity.history.records.values() for edit in record.keys]
    needed = {name for value in values for name in _folders(value)}
    doomed = _listing(home.scratch)
    if writer.state_file.content is not None or not writer.activity.history.records:
        for folder in _listing(home.checkouts) + _listing(home.installed):
            if folder.name not in needed:
                # Moved away at once, because a fetch that starts now would take a half-deleted checkout for whole.
                with contextlib.suppress(OSError):
                    home.scratch.mkdir(exist_ok=True)
                    doomed.append(Path(tempfile.mkdtemp(dir=home.scratch)))
                    folder.rename(doomed[-1] / folder.name)
    for folder in doomed:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


def _listing(folder: Path) -> list[Path]:
    return [folder / name for name in os.listdir(folder)] if folder.is_dir() else []


def _folders(value: Any) -> list[Any]:
    """Returns the folder names in a source, a fetched entry or an install, whether a struct or plain JSON."""
    fields = asdict(value) if isinstance(value, Struct) else value
    if not isinstance(fields, dict):
        return []
    return [
        fields.get("revision" if "kind" in fields else "checkout"),
        fields.get("copy"),
        *_folders(fields.get("previous")),
    ]
