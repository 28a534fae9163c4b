"""Work that is waited for within a limit, and work that is not waited for."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine
from typing import Any

from dsh_loadout.wire.problems import Fault, Refusal

# The event loop holds a task only weakly.
_background: set[asyncio.Task[Any]] = set()


@contextlib.asynccontextmanager
async def within(milliseconds: int, name: str) -> AsyncIterator[None]:
    """Zero is no limit."""
    try:
        async with asyncio.timeout(milliseconds / 1000 or None):
            yield
    except TimeoutError:
        raise Fault.TIMED_OUT.refusal(name, seconds=f"{milliseconds / 1000:g}") from None


def in_background(work: Coroutine[Any, Any, object]) -> None:
    """A refusal has nobody to go to, so the work must have recorded it."""

    def ended(task: asyncio.Task[Any]) -> None:
        _background.remove(task)
        with contextlib.suppress(Refusal, asyncio.CancelledError):
            task.result()

    _background.add(task := asyncio.create_task(work))
    task.add_done_callback(ended)
