"""Deletes the checkouts and copies that neither the state nor any undo needs. It looks only in our own folders."""

import asyncio
import contextlib
import os
import shutil
import tempfile
from pathlib import Path

from dsh_loadout.state.console import Console


async def prune(console: Console) -> None:
    # Work under way has folders that nothing names yet, and a state that is damaged or gone may name more than we know.
    if console.activity.running or console.file.problem:
        return
    home, state = console.home, console.state
    needed = {source.revision for source in state.sources.values()} | {item.copy for item in state.installs.values()}
    for record in console.history.records.values():
        for edit in record.keys:
            if isinstance(edit.before, dict):
                needed.add(edit.before.get("revision" if edit.section == "sources" else "copy"))
    doomed = _listing(home.scratch)
    if console.file.content is not None or not console.history.records:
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
