"""Copies a suite's folder so that the copy stands alone."""

import os
import shutil
from pathlib import Path

from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.problems import Fault


def copy_shares(shares: dict[str, str], target: Path) -> None:
    """Copies files and folders. `shares` maps each relative path under `target` to its source."""
    for place, source in shares.items():
        _copy(source, target / place)


def _copy(source: str, target: Path) -> None:
    """Copies a file or folder. Links that leave the folder are dropped, since they would lead somewhere else."""
    root = os.path.realpath(source)

    def leaving(folder: str, names: list[str]) -> list[str]:
        paths = ((name, os.path.join(folder, name)) for name in names)
        return [name for name, path in paths if os.path.islink(path) and not is_inside(os.path.realpath(path), root)]

    try:
        if os.path.isdir(root):
            shutil.copytree(root, target, symlinks=True, ignore=leaving, copy_function=shutil.copy, dirs_exist_ok=True)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root, target)
    except OSError as error:
        reason = error.args[0][0][2] if isinstance(error, shutil.Error) else error.strerror
        raise Fault.UNWRITABLE.refusal(target, reason=reason) from error
