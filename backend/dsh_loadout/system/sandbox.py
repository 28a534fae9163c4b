"""Fits a program into the harness's sandbox, and makes a like one for when no harness is running."""

import getpass
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from dsh_loadout.system.reading import is_inside

# Bubblewrap puts an empty folder in this one's place.
_MASKED = "/tmp"
# Programs word the sandboxes' errors in these ways. Bubblewrap gives the first, and macOS the second.
_REFUSED_WRITE = re.compile(r"Read-only file system|\bEROFS\b|Operation not permitted|\bEPERM\b", re.IGNORECASE)


class Sandbox(NamedTuple):
    """Holds the command line to put before a program's own, and the variables that it needs there."""

    command: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()


def workspace_sandbox(folder: str) -> list[str] | None:
    """Returns a command line under which only `folder` can be written, or None where we know of none."""
    if sys.platform != "linux":
        return None
    system = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", _MASKED]
    return ["bwrap", "--unshare-pid", "--die-with-parent", *system, "--bind", folder, folder, "--"]


def with_caches(sandbox: Sequence[str], folder: Path) -> Sandbox:
    """Moves package managers' caches out of the home folder, which a sandbox keeps read-only.

    Bubblewrap empties the temporary folder for each run, so under it they are kept in `folder`.
    """
    if not sandbox:
        return Sandbox()
    if os.path.basename(sandbox[0]) == "bwrap" and "--" in sandbox:
        folder.mkdir(parents=True, exist_ok=True)
        folder.touch()
        end = sandbox.index("--")
        sandbox = [*sandbox[:end], "--bind", str(folder), str(folder), *sandbox[end:]]
    else:
        folder = Path(tempfile.gettempdir(), f"dsh-loadout-{getpass.getuser()}")
    return Sandbox(tuple(sandbox), (("npm_config_cache", str(folder / "npm")), ("UV_CACHE_DIR", str(folder / "uv"))))


def with_visible(sandbox: Sequence[str], folders: Iterable[str]) -> tuple[str, ...]:
    """Lets a program read these folders where the sandbox would hide them, under the temporary folder."""
    if _MASKED not in sandbox or sandbox[(after := sandbox.index(_MASKED) + 1) - 2] != "--tmpfs":
        return tuple(sandbox)
    hidden = (folder for folder in folders if folder != _MASKED and is_inside(folder, _MASKED))
    return (
        *sandbox[:after],
        *(word for folder in hidden for word in ("--ro-bind-try", folder, folder)),
        *sandbox[after:],
    )


def has_failed_to_start(sandbox: Sequence[str], exit_code: int | None, stderr: str) -> bool:
    """Tells whether a failure is the sandbox's own. Each of the harness's sandboxes begins its errors with its name."""
    return bool(sandbox and exit_code) and stderr.startswith(f"{os.path.basename(sandbox[0])}: ")


def refused_write(stderr: str) -> str | None:
    """Returns the line in which a confined program says that it was kept from writing."""
    return next((line.strip() for line in stderr.splitlines() if _REFUSED_WRITE.search(line)), None)
