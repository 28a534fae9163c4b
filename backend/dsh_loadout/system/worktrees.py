"""Finds how git's checkouts belong together, from their files. Git is not run, since a project can configure it."""

import contextlib
import os
import re

from dsh_loadout.system.reading import read_text
from dsh_loadout.system.stamps import paths_read
from dsh_loadout.wire.problems import Refusal

_SUBMODULE_PATH = re.compile(r"^[ \t]*path[ \t]*=(.*)$", re.MULTILINE)


def main_checkout(top: str) -> str | None:
    """Returns the checkout of which `top` is a linked worktree. Anyone can plant a `.git`, so both must say so."""
    marker = os.path.join(top, ".git")
    if not os.path.isfile(marker) or not (record := _target(marker, "gitdir:")):
        return None
    main = os.path.dirname(os.path.dirname(os.path.dirname(record)))
    is_linked = os.path.dirname(record) == _records_of(main) and _listed_by(record) == top
    return main if is_linked else None


def worktrees_of(top: str) -> list[str]:
    """Returns the folders that a checkout lists as its worktrees, whatever those say."""
    paths_read().add(records := _records_of(top))
    try:
        names = os.listdir(records)
    except OSError:
        return []
    paths_read().update(os.path.join(records, name, "gitdir") for name in names)
    return sorted(filter(None, (_listed_by(os.path.join(records, name)) for name in names)))


def is_submodule(top: str, outer: str) -> bool:
    """Tells whether the checkout `outer` lists `top` as a submodule."""
    file = os.path.join(outer, ".gitmodules")
    try:
        listed = _SUBMODULE_PATH.findall(read_text(file)) if os.path.exists(file) else []
    except Refusal:
        return False
    return any(os.path.normpath(os.path.join(outer, path.strip().strip('"'))) == top for path in listed)


def _records_of(top: str) -> str:
    return os.path.join(top, ".git", "worktrees")


def _listed_by(record: str) -> str | None:
    marker = _target(os.path.join(record, "gitdir"))
    return os.path.dirname(marker) if marker and os.path.basename(marker) == ".git" else None


def _target(file: str, prefix: str = "") -> str | None:
    """Returns the path that a file holds, which may be relative to it. Its last step is not followed."""
    with contextlib.suppress(Refusal, ValueError):
        if (text := read_text(file).strip()).startswith(prefix):
            folder, name = os.path.split(os.path.join(os.path.dirname(file), text.removeprefix(prefix).strip()))
            return os.path.normpath(os.path.join(os.path.realpath(folder), name))
    return None
