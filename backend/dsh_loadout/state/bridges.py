"""The harnesses connected now: how far each has applied the plan, what it has mounted itself, and calls to it."""

import asyncio
import contextlib
import itertools
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from dsh_loadout.state.hub import Hub
from dsh_loadout.wire.bridge import Answer, Cancel, Complete, Hello, Mounts, RunTool
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Effect
from dsh_loadout.wire.rows import HarnessRow
from dsh_loadout.wire.servers import Json

# A busy or hung harness delays a reply by this much at most. The change is saved either way.
CONFIRM_SECONDS = 1.0
NO_MOUNTS = Mounts([], [], {}, [], False)
# The only profile that reads its patch files again while it runs.
RELOADING_PROFILE = "web"


class BridgeConnection:
    """One connected harness."""

    def __init__(self, key: str, hello: Hello, send: Callable[[object], Awaitable[None]]) -> None:
        self.key, self.hello, self.send = key, hello, send
        self.applied = -1
        self.mounts = NO_MOUNTS
        # The folder of each root session that has made a request.
        self.started: dict[str, str | None] = {}
        # Every session that it has asked about.
        self.sessions: set[str] = set()
        self._calls = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Any]] = {}

    async def run_tool(self, name: str, arguments: Json, cwd: str | None, seconds: float) -> Json:
        return await self._ask(lambda call: RunTool(call, name, arguments, cwd), name, seconds)

    async def complete(self, system: str, text: str, seconds: float) -> Json:
        return await self._ask(lambda call: Complete(call, system, text), "the model", seconds)

    async def _ask(self, question: Callable[[int], object], name: str, seconds: float) -> Json:
        call = next(self._calls)
        answer = self._waiting[call] = asyncio.get_running_loop().create_future()
        try:
            await self.send(question(call))
            result = await asyncio.wait_for(answer, seconds)
        except TimeoutError:
            await self.send(Cancel(call))
            raise Fault.TIMED_OUT.refusal(name, seconds=f"{seconds:g}") from None
        except asyncio.CancelledError:
            await self.send(Cancel(call))
            raise
        finally:
            del self._waiting[call]
        if not isinstance(result, dict):
            raise Fault.CONNECTION_LOST.refusal(name)
        return result

    def answered(self, answer: Answer) -> None:
        if (waiting := self._waiting.get(answer.call)) and not waiting.done():
            waiting.set_result(answer.value)

    def hang_up(self) -> None:
        for call in self._waiting:
            self.answered(Answer(call, None, None))


class Bridges:
    def __init__(self, pages: Hub, plans: Hub) -> None:
        self.links: dict[str, BridgeConnection] = {}
        self._pages, self._plans = pages, plans
        self._moved = asyncio.Event()
        self._ids = itertools.count(1)
        self._publish()

    @contextlib.contextmanager
    def connected(self, hello: Hello, send: Callable[[object], Awaitable[None]]) -> Iterator[BridgeConnection]:
        link = BridgeConnection(str(next(self._ids)), hello, send)
        self.links[link.key] = link
        self._publish()
        try:
            yield link
        finally:
            del self.links[link.key]
            link.hang_up()
            self._publish()

    def preferred(self) -> BridgeConnection | None:
        """A web profile if there is one, since the others may end at any moment."""
        return max(self.links.values(), key=lambda link: link.hello.profile == RELOADING_PROFILE, default=None)

    def report_on(self, mount: str, is_handed_over: bool) -> Mounts | None:
        """What a harness whose own client has this server says about it."""
        for report in (link.mounts for link in self.links.values()):
            rows = [row.config.get("serverName") for row in report.rows if not row.disabled]
            if mount in (report.handed_over if is_handed_over else rows):
                return report
        return None

    def moved(self) -> None:
        """Wakes whoever waits for something that a link has just reported."""
        self._moved.set()

    async def confirm(self) -> Effect:
        """Waits until every harness has the plan as it is now."""
        revision = self._plans.revision
        if not await self.wait(lambda: all(link.applied >= revision for link in self.links.values())):
            return "pending"
        return "active" if self.links else "saved"

    async def wait(self, condition: Callable[[], bool], seconds: float = CONFIRM_SECONDS) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self._moved.clear()
                    await self._moved.wait()
        return condition()

    def _publish(self) -> None:
        hellos = {key: link.hello for key, link in self.links.items()}
        self._pages.publish(
            harnesses={key: HarnessRow(key, hi.profile, hi.version, hi.pid) for key, hi in hellos.items()}
        )
        self.moved()
