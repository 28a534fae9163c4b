"""Finds the sessions whose logs the harness still has, and which it can therefore resume."""

from pathlib import Path


def resumable_sessions(dsh_home: Path) -> set[str]:
    """The harness keeps each log in `sessions/<project>/<session id>/`."""
    return {folder.name for folder in (dsh_home / "sessions").glob("*/*")}
