"""Fits a program into the harness's sandbox, and makes a like one for when no harness is running."""

import getpass
import os
import sys
import tempfile
from collections.abc import Iterable, Sequence

from dsh_loadout.system.reading import is_inside

# Bubblewrap puts an empty folder in this one's place.
_MASKED = "/tmp"


def workspace_sandbox(folder: str) -> list[str] | None:
    """Returns a command line under which only `folder` can be written, or None where we know of none."""
    if sys.platform != "linux":
        return None
    system = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", _MASKED]
    return ["bwrap", "--unshare-pid", "--die-with-parent", *system, "--bind", folder, folder, "--"]


def temporary_caches() -> dict[str, str]:
    """Returns variables that move package managers' caches out of the home folder, which a sandbox keeps read-only."""
    folder = os.path.join(
        _MASKED if sys.platform == "linux" else tempfile.gettempdir(), f"dsh-loadout-{getpass.getuser()}"
    )
    return {name: os.path.join(folder, part) for name, part in (("npm_config_cache", "npm"), ("UV_CACHE_DIR", "uv"))}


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
