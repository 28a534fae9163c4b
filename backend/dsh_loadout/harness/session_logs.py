"""Finds the sessions whose logs the harness still has, and which it can therefore resume."""

from pathlib import Path


def resumable_sessions(dsh_home: Path) -> set[str]:
    """Returns the ids of sessions with a log folder, which is `sessions/<project>/<session id>/`."""
    return {folder.name for folder in (dsh_home / "sessions").glob("*/*")}
