"""Fits a program into the harness's sandbox, and makes a like one for when no harness is running."""

import getpass
import os
import sys
import tempfile


def workspace_sandbox(folder: str) -> list[str] | None:
    """Returns a command line under which only `folder` can be written, or None where we know of none."""
    if sys.platform != "linux":
        return None
    system = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    return ["bwrap", "--unshare-pid", "--die-with-parent", *system, "--bind", folder, folder, "--"]


def temporary_caches() -> dict[str, str]:
    """Returns variables that move package managers' caches out of the home folder, which a sandbox keeps read-only."""
    folder = os.path.join(
        "/tmp" if sys.platform == "linux" else tempfile.gettempdir(), f"dsh-loadout-{getpass.getuser()}"
    )
    return {name: os.path.join(folder, part) for name, part in (("npm_config_cache", "npm"), ("UV_CACHE_DIR", "uv"))}
