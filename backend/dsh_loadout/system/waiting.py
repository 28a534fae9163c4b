"""Runs work under a time limit, or in the background."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine
from typing import Any

from dsh_loadout.wire.problems import Fault, Refusal

# The event loop holds a task only weakly.
_background: set[asyncio.Task[Any]] = set()


@contextlib.asynccontextmanager
async def within(milliseconds: int, name: str) -> AsyncIterator[None]:
    """Raises a refusal if the block takes longer than `milliseconds`. Zero means no limit."""
    try:
        async with asyncio.timeout(milliseconds / 1000 or None):
            yield
    except TimeoutError:
        raise Fault.TIMED_OUT.refusal(name, seconds=f"{milliseconds / 1000:g}") from None


def in_background(work: Coroutine[Any, Any, object]) -> None:
    """Starts work without waiting for it. A refusal is dropped, so the work must have recorded it."""

    def ended(task: asyncio.Task[Any]) -> None:
        _background.remove(task)
        with contextlib.suppress(Refusal, asyncio.CancelledError):
            task.result()

    _background.add(task := asyncio.create_task(work))
    task.add_done_callback(ended)
