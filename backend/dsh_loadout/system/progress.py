"""Defines the callback through which long work reports its progress."""

from collections.abc import Callable

from dsh_loadout.wire.rows import Step

# Takes the step, how much is done and of how much. It may be called from any thread, and raises to cancel the work.
Report = Callable[[Step, int | None, int | None], None]


def unreported(step: Step, done: int | None, total: int | None) -> None:
    """Discards progress, for work that nobody is watching."""
