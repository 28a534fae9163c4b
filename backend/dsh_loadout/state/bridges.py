"""The harnesses connected now, and how far each has applied the plan."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Iterator

from dsh_loadout.state.hub import Hub
from dsh_loadout.wire.bridge import Hello
from dsh_loadout.wire.replies import Effect
from dsh_loadout.wire.rows import HarnessRow

# A busy or hung harness delays a reply by this much at most. The change is saved either way.
CONFIRM_SECONDS = 1.0


class Bridges:
    def __init__(self, pages: Hub, plans: Hub) -> None:
        self._pages, self._plans = pages, plans
        self._rows: dict[str, HarnessRow] = {}
        self._applied: dict[str, int] = {}
        self._moved = asyncio.Event()
        self._ids = itertools.count(1)
        pages.publish(harnesses={})

    @contextlib.contextmanager
    def connected(self, hello: Hello) -> Iterator[str]:
        key = str(next(self._ids))
        self._rows[key] = HarnessRow(key, hello.profile, hello.version, hello.pid)
        self._applied[key] = -1
        self._pages.publish(harnesses=dict(self._rows))
        try:
            yield key
        finally:
            del self._rows[key], self._applied[key]
            self._pages.publish(harnesses=dict(self._rows))
            self._moved.set()

    def applied(self, key: str, revision: int) -> None:
        self._applied[key] = revision
        self._moved.set()

    async def confirm(self) -> Effect:
        """Waits until every harness has the plan as it is now."""
        revision = self._plans.revision
        if not await self._wait(lambda: all(applied >= revision for applied in self._applied.values())):
            return "pending"
        return "active" if self._applied else "saved"

    async def gone(self) -> None:
        await self._wait(lambda: not self._applied)

    async def _wait(self, condition: Callable[[], bool]) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CONFIRM_SECONDS):
                while not condition():
                    self._moved.clear()
                    await self._moved.wait()
        return condition()
