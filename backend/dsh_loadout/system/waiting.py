"""A limit on a wait, which ends in a refusal."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from dsh_loadout.wire.problems import Fault


@contextlib.asynccontextmanager
async def within(milliseconds: int, name: str) -> AsyncIterator[None]:
    """Zero is no limit."""
    try:
        async with asyncio.timeout(milliseconds / 1000 or None):
            yield
    except TimeoutError:
        raise Fault.TIMED_OUT.refusal(name, seconds=f"{milliseconds / 1000:g}") from None
