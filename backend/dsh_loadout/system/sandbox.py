"""Confines a program as the harness would, for when no harness is running to do so."""

import sys


def workspace_sandbox(folder: str) -> list[str] | None:
    """Returns a command line under which only `folder` can be written, or None where we know of none."""
    if sys.platform != "linux":
        return None
    system = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    return ["bwrap", "--unshare-pid", "--die-with-parent", *system, "--bind", folder, folder, "--"]
