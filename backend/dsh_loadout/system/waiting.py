"""Runs work under a time limit, or in the background, where its death must not pass unseen."""

import asyncio
import contextlib
import logging
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from typing import Any

from dsh_loadout.wire.problems import Fault, Problem, Refusal

# Work that should last as long as the daemon is started again this long after it has died.
RESTART_SECONDS = 60

# The event loop holds a task only weakly.
_background: set[asyncio.Task[Any]] = set()

log = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def within(milliseconds: int, name: str) -> AsyncIterator[None]:
    """Raises a refusal if the block takes longer than `milliseconds`. Zero means no limit."""
    try:
        async with asyncio.timeout(milliseconds / 1000 or None):
            yield
    except TimeoutError:
        raise Fault.TIMED_OUT.refusal(name, seconds=f"{milliseconds / 1000:g}") from None


def report_death(name: str, error: BaseException, redact: Callable[[str], str] = str) -> Problem:
    """Logs an error that nothing expected, and returns the problem for whoever was waiting on the work."""
    log.error("%s failed\n%s", name, redact("".join(traceback.format_exception(error))))
    return Fault.INTERNAL.at(name, reason=type(error).__name__)


@contextlib.contextmanager
def surviving(name: str) -> Iterator[None]:
    """Logs the block's failure, and goes on after it."""
    try:
        yield
    except Exception as error:
        report_death(name, error)


async def keep_running(name: str, work: Callable[[], Awaitable[object]]) -> None:
    """Runs work that never returns, and starts it again whenever it dies."""
    while True:
        with surviving(name):
            await work()
        await asyncio.sleep(RESTART_SECONDS)


async def at_most(seconds: float, work: Coroutine[Any, Any, object]) -> None:
    """Waits for work for a limited time, after which it goes on in the background."""
    await asyncio.wait([in_background(work)], timeout=seconds)


def in_background(work: Coroutine[Any, Any, object]) -> asyncio.Task[object]:
    """Starts work without waiting for it. A refusal is dropped, so the work must have recorded it."""

    def ended(task: asyncio.Task[Any]) -> None:
        _background.remove(task)
        with surviving("work in the background"), contextlib.suppress(Refusal, asyncio.CancelledError):
            task.result()

    _background.add(task := asyncio.create_task(work))
    task.add_done_callback(ended)
    return task
