"""Finds what is wrong in the harness's patch files."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from dsh_loadout.formats.patch_repair import boot_fault
from dsh_loadout.harness.patches import patch_files, rows_in
from dsh_loadout.system.home import Home
from dsh_loadout.system.reading import read_bytes
from dsh_loadout.wire.problems import Fault, Problem, Refusal


def patch_problems(home: Home) -> Iterator[Problem]:
    try:
        for path, content in patch_contents(home):
            if reason := boot_fault(as_harness_reads(content), str(path)):
                yield Fault.STOPS_BOOT.at(path, reason=reason)
            with contextlib.suppress(Refusal):
                operations = (row for row, is_inserted in rows_in(content, path) if not is_inserted)
                idle = {name for operation in operations for name in operation.keys() & {"set", "remove"}}
                yield from (Fault.IDLE_OPERATION.at(path, name=name) for name in sorted(idle))
    except Refusal as refusal:
        yield refusal.problem


def patch_contents(home: Home) -> list[tuple[Path, bytes]]:
    return [(path, read_bytes(path)) for path in patch_files(home) if path.exists()]


def as_harness_reads(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace")
