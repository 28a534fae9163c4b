"""Keeps running and past operations in one table, with their progress, their cancellation and how they ended."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence

from msgspec.structs import replace

from dsh_loadout.formats.redaction import redact, redact_problem
from dsh_loadout.state.history import History, Record
from dsh_loadout.state.signals import Signal
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.rows import Action, OperationRow, Progress, Step

SUBJECTS_SHOWN = 5
PROGRESS_SECONDS = 0.1


class Operation:
    def __init__(self, row: OperationRow, changed: Callable[[], None]) -> None:
        self.row = row
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._is_due = False
        self._cancelled = False
        self._wait: asyncio.Timeout | None = None

    def set_subjects(self, subjects: Sequence[str]) -> None:
        shown = [redact(subject) for subject in subjects[:SUBJECTS_SHOWN]]
        self.row = replace(self.row, subjects=shown, count=len(subjects))

    def report(self, step: Step, done: int | None, total: int | None) -> None:
        """Reports progress from any thread. This is also where work in a thread learns that it was cancelled."""
        self.raise_if_cancelled()
        is_new_step = not self.row.progress or self.row.progress.step != step
        self.row = replace(self.row, progress=Progress(step, done, total))
        if is_new_step or not self._is_due:
            self._is_due = True
            self._loop.call_soon_threadsafe(self._loop.call_later, 0 if is_new_step else PROGRESS_SECONDS, self._show)

    def cancel(self) -> None:
        if self._wait and not self._cancelled:
            self._wait.reschedule(0)
        self._cancelled = True

    def raise_if_cancelled(self) -> None:
        if self._cancelled:
            raise Fault.CANCELLED.refusal(", ".join(self.row.subjects))

    @contextlib.asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        """Lets a cancellation cut into a wait for the network. Writes are never cut into."""
        try:
            async with asyncio.timeout(None) as self._wait:
                yield
        except TimeoutError:
            self.raise_if_cancelled()
            raise
        finally:
            self._wait = None

    def _show(self) -> None:
        self._is_due = False
        self._changed()


class Activity:
    def __init__(self, history: History) -> None:
        self.running: dict[str, Operation] = {}
        self.changed: Signal[[]] = Signal()
        self.history = history
        history.changed.connect(self.changed.send)
        self._ids = itertools.count(history.last_id() + 1)

    def begin(self, action: Action, subjects: Sequence[str] = (), ticket: str | None = None) -> Operation:
        """Begins an operation that is over too soon to be watched, and shows only once it has changed something."""
        row = OperationRow(
            id=str(next(self._ids)),
            action=action,
            subjects=[],
            count=0,
            at=time.time(),
            phase="running",
            progress=None,
            problem=None,
            undoable=False,
            ticket=ticket,
        )
        operation = Operation(row, self.changed.send)
        operation.set_subjects(subjects)
        return operation

    @contextlib.contextmanager
    def track(self, action: Action, subjects: Sequence[str], ticket: str | None) -> Iterator[Operation]:
        """Begins an operation that shows while it runs, can be cancelled, and is recorded even if it fails."""
        operation = self.begin(action, subjects, ticket)
        self.running[operation.row.id] = operation
        self.changed.send()
        try:
            yield operation
        except Refusal as refusal:
            problem = redact_problem(refusal.problem)
            phase = "cancelled" if problem.code is Fault.CANCELLED else "failed"
            self.history.settle(Record(replace(operation.row, phase=phase, progress=None, problem=problem)))
            raise
        finally:
            del self.running[operation.row.id]
            self.changed.send()

    def record(self, operation: Operation) -> OperationRow:
        """Records an operation that did its work outside the state file, and cannot be undone."""
        row = replace(operation.row, phase="done", progress=None)
        self.history.settle(Record(row))
        return row

    def rows(self) -> dict[str, OperationRow]:
        past = {key: record.row for key, record in self.history.records.items()}
        return past | {key: operation.row for key, operation in self.running.items() if key not in past}
