"""Finds what is wrong in the harness's patch files, and comments out what stops it booting."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from dsh_loadout.formats.patch_repair import boot_fault, repaired
from dsh_loadout.formats.stored_state import State
from dsh_loadout.harness.patches import patch_files, rows_in
from dsh_loadout.operations.harness_servers import back_up
from dsh_loadout.operations.writer import Change, commit
from dsh_loadout.state.console import Console
from dsh_loadout.state.history import FileEdit
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import read_bytes
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.replies import Outcome


async def repair(console: Console) -> Outcome:
    """It needs no harness. Each file is backed up first."""
    operation = console.activity.begin("repair")

    def plan(state: State) -> Change:
        broken = [(path, content) for path, content in _patches(console) if boot_fault(_text(content), str(path))]
        operation.concerns([shorten(path) for path, _ in broken])
        for _, content in broken:
            back_up(console, content)
        return Change(
            state,
            tuple(
                FileEdit(str(path), content, repaired(_text(content), str(path)).encode()) for path, content in broken
            ),
        )

    return await commit(console, operation, plan)


def _patches(console: Console) -> list[tuple[Path, bytes]]:
    return [(path, read_bytes(path)) for path in patch_files(console.home) if path.exists()]


def _text(content: bytes) -> str:
    """As the harness reads it."""
    return content.decode("utf-8-sig", "replace")


def patch_problems(console: Console) -> Iterator[Problem]:
    try:
        for path, content in _patches(console):
            if reason := boot_fault(_text(content), str(path)):
                yield Fault.STOPS_BOOT.at(path, reason=reason)
            with contextlib.suppress(Refusal):
                operations = (row for row, is_inserted in rows_in(content, path) if not is_inserted)
                idle = {name for operation in operations for name in operation.keys() & {"set", "remove"}}
                yield from (Fault.IDLE_OPERATION.at(path, name=name) for name in sorted(idle))
    except Refusal as refusal:
        yield refusal.problem
