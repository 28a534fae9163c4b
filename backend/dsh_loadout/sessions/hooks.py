"""Runs the hooks that a session has for an event, and combines their verdicts."""

import asyncio
import os
from collections.abc import Awaitable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from dsh_loadout.formats.hook_output import NO_VERDICT, combined
from dsh_loadout.sessions.hook_runner import HookRunner, Place
from dsh_loadout.sessions.hook_selection import SelectedHook, select_hooks
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.sessions.notices import label_of
from dsh_loadout.state.bridges import BridgeConnection, Environment
from dsh_loadout.system.waiting import in_background
from dsh_loadout.wire.bridge import LateOutcome, RunHooks
from dsh_loadout.wire.hooks import GUARD_EVENTS, HookEvent, HookOutcome, Remark, Verdict
from dsh_loadout.wire.problems import Fault, Problem

# Nothing waits for these, so they run on when the harness has gone.
_UNAWAITED = ("SessionEnd", "PreCompact")
# A missing program is the hook's own failure, as it is when a shell looks for it and exits with 127.
_OWN_FAILURES = (Fault.TIMED_OUT, Fault.PROGRAM_MISSING)


class _Result(NamedTuple):
    """Holds what came of one hook. `shown` is its verdict with the secrets masked."""

    label: str
    verdict: Verdict = NO_VERDICT
    shown: Verdict = NO_VERDICT
    problem: Problem | None = None
    was_asked: bool = False


async def run_hooks(
    sessions: LiveSessions,
    hooks: HookRunner,
    question: RunHooks,
    environment: Environment,
    bridge: BridgeConnection | None,
) -> HookOutcome:
    """Runs an event's hooks. `bridge` is the session's harness, and None once the session has ended."""
    entries, location = await sessions.usable_entries(question)
    session = question.session or ""
    if not sessions.inventory.is_state_known:
        return _outcome(question.event, [_Result("dsh-loadout", problem=Fault.STATE_UNKNOWN.at("dsh-loadout"))])
    # Once the model's folder is gone, the harness resolves paths from where the session began.
    folders = (question.cwd, question.cwd and location.cwd)
    cwd = next((folder for folder in folders if folder and os.path.isdir(folder)), os.path.expanduser("~"))
    event = common_input(question.event, session, cwd) | question.fields
    place = Place(environment, cwd, location.project, location.root, (bridge.key, session) if bridge else None)

    async def report_later(running: Awaitable[_Result]) -> None:
        result = await running
        late = result._replace(verdict=NO_VERDICT, shown=replace(NO_VERDICT, message=result.shown.message))
        if bridge and (late.problem or late.shown.message):
            await bridge.send(LateOutcome(session, _outcome(question.event, [late._replace(was_asked=True)])))

    awaited = []
    for selected in await select_hooks(sessions.views, entries, location, event):
        if selected.hook.is_async or selected.hook.event in _UNAWAITED:
            in_background(report_later(_run(hooks, selected, place)))
        else:
            awaited.append(selected)
    return _outcome(question.event, await asyncio.gather(*(_run(hooks, selected, place) for selected in awaited)))


def common_input(event: str, session: str, cwd: str) -> dict[str, Any]:
    return {
        "hook_event_name": event,
        "session_id": session,
        "transcript_path": "",
        "cwd": cwd,
        "permission_mode": "default",
    }


async def _run(hooks: HookRunner, selected: SelectedHook, place: Place) -> _Result:
    entry = selected.entry
    if not entry.is_unchanged_since_read():
        return _Result(label_of(entry), problem=next(iter(entry.problems), Fault.UNAPPROVED.at(entry.name)))
    verdict, run = await hooks.run(entry, selected.hook, selected.input, place)
    code = run.problem and run.problem.code
    # A guard that our sandbox cut short never came to its answer.
    was_asked = code in _OWN_FAILURES or (run.exit_code is not None and code != Fault.STOPPED_BY_SANDBOX)
    return _Result(label_of(entry), verdict, run.verdict, run.problem, was_asked)


def _outcome(event: HookEvent, results: Sequence[_Result]) -> HookOutcome:
    verdicts, remarks = [result.verdict for result in results], []
    failures: list[Problem] = []
    unasked: list[Problem] = []
    for label, _, shown, problem, was_asked in results:
        if problem:
            (failures if was_asked else unasked).append(replace(problem, location=label))
        if shown.message:
            remarks.append(Remark(label, "message", shown.message))
        if shown.halts:
            remarks.append(Remark(label, "stop", shown.stop_reason or shown.reason))
        elif shown.decision == "block" and event == "UserPromptSubmit":
            remarks.append(Remark(label, "block", shown.reason))
    if event in GUARD_EVENTS:
        verdicts += [replace(NO_VERDICT, decision="ask")] * len(unasked)
    return HookOutcome(**asdict(combined(verdicts)), remarks=remarks, failures=failures, unasked=unasked)
