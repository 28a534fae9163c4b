"""Runs the hooks that a session has for an event, and combines their verdicts."""

import asyncio
import os
from typing import Any

from dsh_loadout.formats.hook_output import combined
from dsh_loadout.sessions.hook_runner import HookRunner
from dsh_loadout.sessions.hook_selection import select_hooks
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.state.bridges import Environment
from dsh_loadout.system.waiting import in_background
from dsh_loadout.wire.bridge import RunHooks
from dsh_loadout.wire.hooks import Verdict

# Nothing waits for these, so they run on when the harness has gone.
_UNAWAITED = ("SessionEnd", "PreCompact")


async def run_hooks(sessions: LiveSessions, hooks: HookRunner, question: RunHooks, environment: Environment) -> Verdict:
    entries, location = await sessions.usable_entries(question)
    # Once the model's folder is gone, the harness resolves paths from where the session began.
    folders = (question.cwd, question.cwd and location.cwd)
    cwd = next((folder for folder in folders if folder and os.path.isdir(folder)), os.path.expanduser("~"))
    event = common_input(question.event, question.session or "", cwd) | question.fields
    awaited, verdicts = [], []
    for entry, hook, hook_input in await select_hooks(sessions.views, entries, location, event):
        if not entry.is_unchanged_since_read():
            verdicts.append(Verdict("ask", f"The hook {entry.name} has changed, and was not run.", "", False))
            continue
        # From anywhere else, a project's `./check.sh` would be a script that nobody has approved.
        run = hooks.run(entry, hook, hook_input, environment, entry.project or cwd, entry.project or location.project)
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
