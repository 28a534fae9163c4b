"""Tracks the connected harnesses: how far each has applied the plan, what it has mounted itself, and calls to it."""

import asyncio
import contextlib
import itertools
import os
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from dsh_loadout.state.published import Published
from dsh_loadout.state.signals import Signal
from dsh_loadout.wire.bridge import (
    Answer,
    AskSandbox,
    Cancel,
    Complete,
    Completion,
    Hello,
    RunTool,
    Sandbox,
    ToolOutcome,
)
from dsh_loadout.wire.bridge_reports import Mounts
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Effect
from dsh_loadout.wire.servers import Json

if TYPE_CHECKING:
    from dsh_loadout.state.launcher import Caller

# A busy or hung harness delays a reply by this much at most. The change is saved either way.
CONFIRM_SECONDS = 1.0
NO_MOUNTS = Mounts([], [], {}, [], False)
# The only profile that reads its patch files again while it runs.
RELOADING_PROFILE = "web"

Environment = Mapping[str, str]
Reply = TypeVar("Reply", ToolOutcome, Completion, Sandbox)


class BridgeConnection:
    """Talks to one connected harness."""

    def __init__(self, key: str, hello: Hello, send: Callable[[object], Awaitable[None]]) -> None:
        self.key, self.hello, self.send = key, hello, send
        self.applied = -1
        self.mounts = NO_MOUNTS
        self.trials: dict[int, Caller] = {}
        self._calls = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Any]] = {}

    async def run_tool(self, name: str, arguments: Json, caller: "Caller", seconds: float) -> ToolOutcome:
        """Puts a call through the harness's pipeline. Should it come back to us, `trials` says whose it is."""
        calls: list[int] = []

        def question(call: int) -> RunTool:
            calls.append(call)
            self.trials[call] = caller
            return RunTool(call, name, arguments)

        try:
            return await self._ask(question, ToolOutcome, name, seconds)
        finally:
            del self.trials[calls[0]]

    async def complete(self, system: str, text: str, seconds: float) -> Completion:
        return await self._ask(lambda call: Complete(call, system, text), Completion, "the model", seconds)

    async def sandbox(self, session: str | None, folder: str, seconds: float) -> Sandbox:
        return await self._ask(lambda call: AskSandbox(call, session, folder), Sandbox, "the sandbox", seconds)

    async def _ask(self, question: Callable[[int], object], shape: type[Reply], name: str, seconds: float) -> Reply:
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
        try:
            return msgspec.convert(result, shape)
        except msgspec.ValidationError:
            raise Fault.CONNECTION_LOST.refusal(name) from None

    def answered(self, answer: Answer) -> None:
        if (waiting := self._waiting.get(answer.call)) and not waiting.done():
            waiting.set_result(answer.value)

    def hang_up(self) -> None:
        for call in self._waiting:
            self.answered(Answer(call, None, None))


class Bridges:
    def __init__(self, plans: Published) -> None:
        self.connections: dict[str, BridgeConnection] = {}
        self.changed: Signal[[]] = Signal()
        self.mounts_changed: Signal[[]] = Signal()
        self._plans = plans
        self._news = asyncio.Event()
        self._ids = itertools.count(1)

    @contextlib.contextmanager
    def connected(self, hello: Hello, send: Callable[[object], Awaitable[None]]) -> Iterator[BridgeConnection]:
        bridge = BridgeConnection(str(next(self._ids)), hello, send)
        self.connections[bridge.key] = bridge
        self._announce()
        try:
            yield bridge
        finally:
            del self.connections[bridge.key]
            bridge.hang_up()
            self.note_mounts(bridge, NO_MOUNTS)
            self._announce()

    def preferred(self) -> BridgeConnection | None:
        """Returns a web profile's connection if there is one, since the others may end at any moment."""
        return max(
            self.connections.values(), key=lambda bridge: bridge.hello.profile == RELOADING_PROFILE, default=None
        )

    def report_on(self, mount: str, is_handed_over: bool) -> Mounts | None:
        """Returns the report of a harness whose own client has this server."""
        for report in (bridge.mounts for bridge in self.connections.values()):
            rows = [row.config.get("serverName") for row in report.rows if not row.disabled]
            if mount in (report.handed_over if is_handed_over else rows):
                return report
        return None

    def working_folders(self) -> list[str]:
        """Returns the folder that each connected harness was started in, a web profile's first."""
        ordered = sorted(self.connections.values(), key=lambda bridge: bridge.hello.profile != RELOADING_PROFILE)
        return [bridge.mounts.folder for bridge in ordered if bridge.mounts.folder]

    def environment(self, given: Environment | None) -> Environment:
        """Returns the caller's variables. The page has none, so it gets a connected harness's, or else the daemon's."""
        if given is not None:
            return given
        return bridge.hello.environment if (bridge := self.preferred()) else os.environ

    def note_mounts(self, bridge: BridgeConnection, mounts: Mounts) -> None:
        before, bridge.mounts = bridge.mounts, mounts
        if any(report.rows or report.tools or report.handed_over for report in (before, mounts)):
            self.mounts_changed.send()

    def wake_waiters(self) -> None:
        """Wakes whoever waits for something that a bridge has just reported."""
        self._news.set()

    async def confirm(self) -> Effect:
        """Waits until every harness has the plan as it is now."""
        revision = self._plans.revision
        if not await self.wait(lambda: all(bridge.applied >= revision for bridge in self.connections.values())):
            return "pending"
        return "active" if self.connections else "saved"

    async def wait(self, condition: Callable[[], bool], seconds: float = CONFIRM_SECONDS) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self._news.clear()
                    await self._news.wait()
        return condition()

    def _announce(self) -> None:
        self.changed.send()
        self.wake_waiters()
