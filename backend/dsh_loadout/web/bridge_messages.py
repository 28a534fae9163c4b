"""One bridge's side of the conversation: its reports, and its questions, each answered in a task of its own."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from dsh_loadout.calls import language_servers, tools
from dsh_loadout.calls.probes import probe_for_model
from dsh_loadout.formats.redaction import redact_problem
from dsh_loadout.operations import personas
from dsh_loadout.sessions import hooks, lifecycle, mcp_command, on_demand
from dsh_loadout.sessions.rendering import render
from dsh_loadout.sessions.usage import count_use
from dsh_loadout.state.bridges import NO_MOUNTS, BridgeConnection
from dsh_loadout.state.console import Console
from dsh_loadout.state.mcp_servers import Caller
from dsh_loadout.state.server_views import PROMPT_PREFIX
from dsh_loadout.wire import bridge
from dsh_loadout.wire.bridge import Answer, AnyQuestion, FromBridge, Mounts
from dsh_loadout.wire.problems import Fault, Refusal

_decoder: msgspec.json.Decoder[FromBridge] = msgspec.json.Decoder(FromBridge)

log = logging.getLogger(__name__)


async def converse(console: Console, link: BridgeConnection, receive: Callable[[], Awaitable[str]]) -> None:
    answering: dict[int, asyncio.Task[None]] = {}

    async def answer(question: AnyQuestion) -> None:
        try:
            reply = Answer(question.call, await _answer(console, link, question), None)
        except Refusal as refusal:
            reply = Answer(question.call, None, redact_problem(refusal.problem))
        except Exception as error:
            log.exception("A bridge's question could not be answered")
            reply = Answer(question.call, None, Fault.INTERNAL.at("dsh-loadout", reason=type(error).__name__))
        answering.pop(question.call, None)
        await link.send(reply)

    try:
        while True:
            try:
                message = _decoder.decode(await receive())
            except (msgspec.DecodeError, RecursionError):
                continue
            if isinstance(message, AnyQuestion):
                answering[message.call] = asyncio.create_task(answer(message))
            elif isinstance(message, bridge.Cancel):
                if task := answering.pop(message.call, None):
                    task.cancel()
            else:
                _hear(console, link, message)
    finally:
        for task in answering.values():
            task.cancel()
        console.servers.pool.release(link.key)
        hooks.harness_left(console, link)
        _hear(console, link, NO_MOUNTS)


def _hear(console: Console, link: BridgeConnection, report: FromBridge) -> None:
    if isinstance(report, bridge.Applied):
        link.applied = report.revision
    elif isinstance(report, Answer):
        link.answered(report)
    elif isinstance(report, bridge.UsageReport):
        count_use(console, report)
    elif isinstance(report, bridge.SessionEnded):
        console.servers.pool.release(link.key, report.session)
        hooks.session_ended(console, link, report.session)
    elif isinstance(report, bridge.Natives):
        if console.library.learn_natives(link.hello.profile, report):
            console.publish_catalog()
    elif isinstance(report, bridge.WorkspacesReport):
        if console.workspaces.learn(report):
            console.publish_workspaces()
    elif isinstance(report, bridge.DefaultsApplied):
        lifecycle.note_defaults(console, report)
    elif isinstance(report, bridge.FirstRequest):
        with contextlib.suppress(Refusal):
            console.sessions.note_first_request(report.session, report.skills, report.tools)
        console.publish_workspaces(for_sessions=False)
    elif isinstance(report, Mounts):
        before, link.mounts = link.mounts, report
        if any(mounts.rows or mounts.tools or mounts.handed_over for mounts in (before, report)):
            console.publish_catalog()
    console.bridges.moved()


async def _answer(console: Console, link: BridgeConnection, question: AnyQuestion) -> Any:
    caller = Caller(link.hello.environment, question.cwd, (link.key, question.session) if question.session else None)
    if isinstance(question, bridge.Forward):
        return await tools.forward(console, question.id, caller, question.method, question.params)
    if isinstance(question, bridge.RunHooks):
        return await hooks.happened(console, question, link.hello.environment)
    if isinstance(question, bridge.Delegate):
        return await personas.delegate(console, question)
    if isinstance(question, bridge.AskLanguageServer):
        return await language_servers.ask(console, question, caller)
    if isinstance(question, bridge.Find):
        return await on_demand.find_for_model(console, question)
    if isinstance(question, bridge.Use):
        return await on_demand.direct_call(console, question)
    if isinstance(question, bridge.AskSessionPlan):
        link.sessions.add(question.session or "")
        if question.session and question.moment == "request" and not question.is_subagent:
            link.started[question.session] = question.cwd
        return await lifecycle.enter(console, question)
    if isinstance(question, bridge.Render):
        if question.id.startswith(PROMPT_PREFIX):
            return bridge.Rendered(await tools.render_prompt(console, question.id, question.input or "", caller), [])
        rendered = render(console, question)
        if question.input is not None:
            console.usage.note(question.id)
        return rendered
    if isinstance(question, bridge.Handover):
        return tools.handed_over(console, question.id, caller)
    if isinstance(question, bridge.McpCommand):
        return await mcp_command.answer(console, link, question.input, question.cwd)
    return probe_for_model(console, question.name, link.hello.environment)
