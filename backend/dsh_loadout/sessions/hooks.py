"""Runs the hooks that a session has for an event, and combines their verdicts."""

import asyncio
import os
from typing import Any

from dsh_loadout.formats.hooks import TOOL_EVENTS, combined, parse_hook
from dsh_loadout.formats.tool_names import claude_input, names_of
from dsh_loadout.sessions.hook_runner import HookRunner
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.state.bridges import Environment
from dsh_loadout.system.waiting import in_background
from dsh_loadout.wire.bridge import RunHooks
from dsh_loadout.wire.hooks import Verdict

# Nothing waits for these, so they run on when the harness has gone.
_UNAWAITED = ("SessionEnd", "PreCompact")
_SUBJECT_FIELDS = ("source", "agent_type", "trigger", "reason")


async def run_hooks(sessions: LiveSessions, hooks: HookRunner, question: RunHooks, environment: Environment) -> Verdict:
    entries, location = await sessions.usable_entries(question)
    cwd = question.cwd if question.cwd and os.path.isdir(question.cwd) else os.path.expanduser("~")
    hook_input = common_input(question.event, question.session or "", cwd) | question.fields
    names = tuple(str(hook_input[key]) for key in _SUBJECT_FIELDS if key in hook_input)
    if question.event in TOOL_EVENTS:
        tool = str(hook_input["tool_name"])
        names = names_of(tool)
        hook_input |= {"tool_name": names[0], "tool_input": claude_input(tool, hook_input.get("tool_input"), cwd)}
    awaited, verdicts = [], []
    for entry in (item for item in entries if item.resource.kind == "hooks"):
        hook = parse_hook(entry.resource.declaration, entry.id)
        if hook.event != question.event:
            continue
        # Each matcher is bounded, but a suite can have any number of them.
        await asyncio.sleep(0)
        if not hook.applies(names, hook_input.get("tool_input")):
            continue
        if not entry.is_unchanged_since_read():
            verdicts.append(Verdict("ask", f"The hook {entry.name} has changed, and was not run.", "", False))
            continue
        # From anywhere else, a project's `./check.sh` would be a script that nobody has approved.
        run = hooks.run(entry, hook, hook_input, environment, entry.project or cwd, location.project)
        if hook.is_async or hook.event in _UNAWAITED:
            in_background(run)
        else:
            awaited.append(run)
    return combined(verdicts + [run.verdict for run in await asyncio.gather(*awaited)])


def common_input(event: str, session: str, cwd: str) -> dict[str, Any]:
    return {
        "hook_event_name": event,
        "session_id": session,
        "transcript_path": "",
        "cwd": cwd,
        "permission_mode": "default",
    }
