"""Runs the hooks that a session has for an event, or one hook as a trial, and keeps a short log of each."""

import asyncio
import contextlib
import os
from collections import deque
from typing import Any

from msgspec.structs import replace

from dsh_loadout.catalog.options import option_values, secret_name, with_options
from dsh_loadout.formats import placeholders
from dsh_loadout.formats.hooks import TOOL_EVENTS, Hook, combined, parse_hook
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import redact, secrets_in
from dsh_loadout.formats.tool_names import claude_input, names_of
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.services.hooks import run_hook
from dsh_loadout.sessions.lifecycle import acting
from dsh_loadout.state.bridges import BridgeConnection
from dsh_loadout.state.console import Console
from dsh_loadout.state.lookup import find_resource, require_approved
from dsh_loadout.state.mcp_servers import Environment
from dsh_loadout.system.environment import scrub
from dsh_loadout.system.locks import is_running
from dsh_loadout.system.waiting import in_background
from dsh_loadout.wire.bridge import RunHooks
from dsh_loadout.wire.hooks import HookDetail, HookRun, TryHook, Verdict
from dsh_loadout.wire.problems import Fault, Refusal

LOGGED_RUNS = 20
LOGGED_CHARACTERS = 8_000
TRIAL_SECONDS = 60
EXIT_CHECKS, EXIT_CHECK_SECONDS = 50, 0.1
# Nothing waits for these, so they run on when the harness has gone.
_UNAWAITED = ("SessionEnd", "PreCompact")
_SUBJECT_FIELDS = ("source", "agent_type", "trigger", "reason")


async def happened(console: Console, question: RunHooks, environment: Environment) -> Verdict:
    entries, place = await acting(console, question)
    cwd = question.cwd if question.cwd and os.path.isdir(question.cwd) else os.path.expanduser("~")
    said = _common(question.event, question.session or "", cwd) | question.fields
    names = tuple(str(said[key]) for key in _SUBJECT_FIELDS if key in said)
    if question.event in TOOL_EVENTS:
        tool = str(said["tool_name"])
        names = names_of(tool)
        said |= {"tool_name": names[0], "tool_input": claude_input(tool, said.get("tool_input"), cwd)}
    awaited, verdicts = [], []
    for entry in (item for item in entries if item.resource.kind == "hooks"):
        hook = parse_hook(entry.resource.declaration, entry.id)
        if hook.event != question.event:
            continue
        # Each matcher is bounded, but a suite can have any number of them.
        await asyncio.sleep(0)
        if not hook.applies(names, said.get("tool_input")):
            continue
        if not entry.is_unchanged_since_read():
            verdicts.append(Verdict("ask", f"The hook {entry.name} has changed, and was not run.", "", False))
            continue
        # From anywhere else, a project's `./check.sh` would be a script that nobody has approved.
        run = _run(console, entry, hook, said, environment, entry.project or cwd, place.project, hook.seconds)
        if hook.is_async or hook.event in _UNAWAITED:
            in_background(run)
        else:
            awaited.append(run)
    return combined(verdicts + await asyncio.gather(*awaited))


def session_ended(console: Console, link: BridgeConnection, session: str) -> None:
    async def tell() -> None:
        with contextlib.suppress(Refusal):
            if session in link.started:
                ending = RunHooks(0, session, link.started.pop(session), "SessionEnd", {"reason": "other"})
                await happened(console, ending, link.hello.environment)
        console.live.pop(session, None)
        link.sessions.discard(session)

    in_background(tell())


def harness_left(console: Console, link: BridgeConnection) -> None:
    """A harness that exits says nothing of its sessions. One that has only lost its connection still has them."""

    async def watch() -> None:
        for _ in range(EXIT_CHECKS):
            if not is_running(link.hello.pid):
                for session in list(link.sessions):
                    session_ended(console, link, session)
                return
            await asyncio.sleep(EXIT_CHECK_SECONDS)

    if link.sessions:
        in_background(watch())


async def try_hook(console: Console, request: TryHook) -> HookRun:
    """It really runs, in its project or else in the home folder. No session hears of it."""
    entry = require_approved(find_resource(console, "hooks", request.id))
    if not entry.is_unchanged_since_read():
        raise Fault.UNAPPROVED.refusal(entry.name)
    hook, folder = parse_hook(entry.resource.declaration, entry.id), entry.project or os.path.expanduser("~")
    environment, seconds = console.servers.environment(request.environment), min(hook.seconds, TRIAL_SECONDS)
    await _run(console, entry, hook, request.input, environment, folder, folder, seconds)
    return console.hook_runs[entry.id][0]


def hook_detail(console: Console, name: str) -> HookDetail:
    entry = find_resource(console, "hooks", name)
    declaration = entry.resource.declaration
    handler = declaration["handler"] if isinstance(declaration["handler"], dict) else {}
    event, timeout = parse_hook(declaration, "").event if entry.valid else declaration["event"], handler.get("timeout")
    sample = _common(event, "dry-run", entry.project or os.path.expanduser("~")) | {"dry_run": True}
    if event in TOOL_EVENTS:
        sample |= {"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_use_id": "dry-run"}
    sample |= {"UserPromptSubmit": {"prompt": "Hello"}, "SessionStart": {"source": "startup"}}.get(event, {})
    command = redact(str(handler.get("command") or handler.get("bash") or ""))
    seconds = timeout if isinstance(timeout, int | float) else None
    return HookDetail(
        event,
        declaration["matcher"],
        command,
        seconds,
        handler.get("async") is True,
        digest(declaration),
        sample,
        list(console.hook_runs.get(entry.id, ())),
    )


def _common(event: str, session: str, cwd: str) -> dict[str, Any]:
    return {
        "hook_event_name": event,
        "session_id": session,
        "transcript_path": "",
        "cwd": cwd,
        "permission_mode": "default",
    }


async def _run(
    console: Console,
    entry: Entry,
    hook: Hook,
    said: dict[str, Any],
    caller: Environment,
    cwd: str,
    project: str,
    seconds: float,
) -> Verdict:
    """`said` is its input."""
    answers = _answers(console, entry)
    names = {key: f"CLAUDE_PLUGIN_OPTION_{key.upper()}" for key in answers}
    command, *args = with_options(
        [hook.command, *(hook.args or ())], {key: f"${{{name}}}" for key, name in names.items()}
    )
    variables = placeholders.variables(entry.root, console.servers.data_folder(entry), project, None)
    environment = scrub(caller) | variables | {names[key]: value for key, value in answers.items()}
    filled = replace(hook, command=command, args=None if hook.args is None else args)
    run = await run_hook(filled, entry.name, said, environment, cwd, seconds)
    _log(console, entry, run)
    return run.verdict


def _answers(console: Console, entry: Entry) -> dict[str, str]:
    """To its suite's options, the sensitive ones too."""
    if not entry.root:
        return {}
    options, stored = console.suites[entry.holder].options, console.servers.secrets.values
    return option_values(entry.holder, options, console.state.installs[entry.holder].options) | {
        item.key: stored.get(secret_name(entry.holder, item.key), item.default) for item in options if item.sensitive
    }


def _log(console: Console, entry: Entry, run: HookRun) -> None:
    def shown(text: str) -> str:
        secrets = [*console.servers.secrets.values.values(), *secrets_in(entry.resource.declaration)]
        # The last cut comes after the masking, or it could leave the first half of a secret.
        return redact(text[: 2 * LOGGED_CHARACTERS], secrets)[:LOGGED_CHARACTERS]

    stdout, stderr, reason, context = (
        text and shown(text) for text in (run.stdout, run.stderr, run.verdict.reason, run.verdict.context)
    )
    log = console.hook_runs.setdefault(entry.id, deque(maxlen=LOGGED_RUNS))
    was_failing = bool(log) and log[0].problem
    log.appendleft(
        replace(run, stdout=stdout, stderr=stderr, verdict=replace(run.verdict, reason=reason, context=context))
    )
    console.publish_hook_run(entry.id, is_news=bool(run.problem or was_failing))
