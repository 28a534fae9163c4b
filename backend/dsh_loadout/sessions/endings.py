"""Ends a session when its harness says so or exits: runs its SessionEnd hooks, and then forgets it."""

import asyncio
import contextlib
from typing import NamedTuple

from dsh_loadout.sessions.hook_runner import HookRunner
from dsh_loadout.sessions.hooks import run_hooks
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.state.bridges import Environment
from dsh_loadout.system.locks import is_running
from dsh_loadout.system.waiting import in_background
from dsh_loadout.wire.bridge import AskSessionPlan, Hello, Question, RunHooks
from dsh_loadout.wire.problems import Refusal

EXIT_CHECKS, EXIT_CHECK_SECONDS = 50, 0.1


class _Started(NamedTuple):
    """Holds what the SessionEnd hooks of a root session need, once it has made a request."""

    cwd: str | None
    environment: Environment


class SessionEndings:
    def __init__(self, sessions: LiveSessions, hooks: HookRunner) -> None:
        self._sessions, self._hooks = sessions, hooks
        # The sessions that each harness has asked about, by its process id, which outlasts a lost connection.
        self._by_harness: dict[int, dict[str, _Started | None]] = {}

    def note_question(self, harness: Hello, question: Question) -> None:
        sessions, key = self._by_harness.setdefault(harness.pid, {}), question.session or ""
        sessions.setdefault(key, None)
        if key and isinstance(question, AskSessionPlan) and question.moment == "request" and not question.is_subagent:
            sessions[key] = _Started(question.cwd, harness.environment)

    def end(self, pid: int, session: str) -> None:
        started = self._by_harness.get(pid, {}).pop(session, None)

        async def run_hooks_and_forget() -> None:
            with contextlib.suppress(Refusal):
                if started:
                    ending = RunHooks(
                        call=0, session=session, cwd=started.cwd, event="SessionEnd", fields={"reason": "other"}
                    )
                    await run_hooks(self._sessions, self._hooks, ending, started.environment, None)
            self._sessions.forget(session)

        in_background(run_hooks_and_forget())

    def note_disconnection(self, pid: int) -> None:
        """Ends a harness's sessions if it exits soon. A harness that has only lost its connection still has them."""

        async def watch() -> None:
            for _ in range(EXIT_CHECKS):
                self.end_those_of_exited_harnesses()
                if pid not in self._by_harness:
                    return
                await asyncio.sleep(EXIT_CHECK_SECONDS)

        in_background(watch())

    def end_those_of_exited_harnesses(self) -> None:
        for pid in [pid for pid in self._by_harness if not is_running(pid)]:
            for session in list(self._by_harness[pid]):
                self.end(pid, session)
            del self._by_harness[pid]
