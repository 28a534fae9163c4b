"""Routes a bridge's reports and questions to the parts that handle them. Each question is answered in its own task."""

import asyncio
import contextlib
import logging
import re
from collections.abc import Awaitable, Callable
from typing import assert_never

import msgspec

from dsh_loadout.daemon.wiring import Daemon
from dsh_loadout.formats.redaction import redact_problem
from dsh_loadout.sessions.document_names import resolve_name
from dsh_loadout.sessions.hooks import run_hooks
from dsh_loadout.sessions.lsp_tool import answer_lsp_tool
from dsh_loadout.sessions.mcp_command import answer_mcp_command
from dsh_loadout.sessions.on_demand import direct_call, find_for_model
from dsh_loadout.sessions.personas import delegate
from dsh_loadout.sessions.probe_tool import probe_for_model
from dsh_loadout.sessions.rendering import render
from dsh_loadout.sessions.server_calls import forward, handover_config, render_prompt
from dsh_loadout.sessions.usage import count_use
from dsh_loadout.state.bridges import BridgeConnection
from dsh_loadout.state.launcher import Caller
from dsh_loadout.state.server_views import PROMPT_PREFIX
from dsh_loadout.wire import bridge as wire
from dsh_loadout.wire import bridge_reports as reports
from dsh_loadout.wire import json_text
from dsh_loadout.wire.bridge import Answer, AnyQuestion, FromBridge
from dsh_loadout.wire.problems import Fault, Refusal

_decoder: msgspec.json.Decoder[FromBridge] = msgspec.json.Decoder(FromBridge)
_US = "dsh-loadout"
# A message's `call` follows its type or comes last, so it can be found in a text that no parser takes.
_FIRST_CALL = re.compile(r'\{"type": ?"[\w-]+", ?"call": ?(\d{1,15})\b')
_LAST_CALL = re.compile(r'"call": ?(\d{1,15})\}$')
_CALL_CHARACTERS = 32
_ANSWER = re.compile(r'\{"type": ?"answer"')

log = logging.getLogger(__name__)


async def converse(daemon: Daemon, bridge: BridgeConnection, receive: Callable[[], Awaitable[str]]) -> None:
    """Handles a bridge's messages until it goes. Every question gets an answer, unless the bridge takes it back."""
    answering: dict[int, asyncio.Task[None]] = {}

    async def answer(question: AnyQuestion) -> None:
        try:
            await bridge.send(Answer(question.call, await _answer(daemon, bridge, question), None))
        except Refusal as refusal:
            await bridge.send(Answer(question.call, None, redact_problem(refusal.problem)))
        except (Exception, asyncio.CancelledError) as error:
            # A cancellation may also come from some other task, which this one was waiting for.
            if isinstance(error, asyncio.CancelledError) and question.call not in answering:
                raise
            log.exception("A bridge's question could not be answered")
            await bridge.send(Answer(question.call, None, Fault.INTERNAL.at(_US, reason=type(error).__name__)))
        finally:
            answering.pop(question.call, None)

    try:
        while True:
            text = await receive()
            try:
                message = json_text.decode(text, _decoder)
            except (msgspec.DecodeError, RecursionError) as error:
                await _refuse_unreadable(bridge, text, error)
                continue
            if isinstance(message, AnyQuestion):
                answering[message.call] = asyncio.create_task(answer(message))
            elif isinstance(message, wire.Cancel):
                if task := answering.pop(message.call, None):
                    task.cancel()
            elif isinstance(message, wire.Heartbeat):
                await bridge.send(message)
            else:
                try:
                    _hear(daemon, bridge, message)
                except Exception:
                    log.exception("A bridge's report could not be handled")
    finally:
        while answering:
            answering.popitem()[1].cancel()
        daemon.servers.pool.release(bridge.key)
        daemon.endings.note_disconnection(bridge.hello.pid)


async def _refuse_unreadable(bridge: BridgeConnection, text: str, error: Exception) -> None:
    """Ends the wait of whichever side is waiting on a message that cannot be decoded."""
    log.warning("A bridge's message could not be read: %s", error)
    if call := _FIRST_CALL.match(text) or _LAST_CALL.search(text[-_CALL_CHARACTERS:]):
        if _ANSWER.match(text):
            bridge.answered(Answer(int(call[1]), None, None))
        else:
            await bridge.send(Answer(int(call[1]), None, Fault.BAD_REQUEST.at(_US, reason=error)))


def _hear(daemon: Daemon, bridge: BridgeConnection, report: FromBridge) -> None:
    match report:
        case reports.Applied():
            bridge.applied = report.revision
        case wire.Answer():
            bridge.answered(report)
        case reports.UsageReport():
            count_use(daemon.sessions, daemon.inventory, daemon.usage, report)
        case reports.SessionEnded():
            daemon.servers.pool.release(bridge.key, report.session)
            daemon.endings.end(bridge.hello.pid, report.session)
        case reports.Natives():
            daemon.inventory.library.learn_natives(bridge.hello.profile, report)
        case reports.WorkspacesReport():
            daemon.inventory.workspaces.learn(report)
        case reports.DefaultsApplied():
            daemon.inventory.workspaces.note_rule_failures(report, daemon.inventory.state)
        case reports.FirstRequest():
            with contextlib.suppress(Refusal):
                daemon.session_store.note_first_request(report.session, report.skills, report.tools)
        case reports.Mounts():
            daemon.bridges.note_mounts(bridge, report)
    daemon.bridges.wake_waiters()


async def _answer(daemon: Daemon, bridge: BridgeConnection, question: AnyQuestion) -> object:
    environment = bridge.hello.environment
    caller = Caller(environment, None, (bridge.key, question.session) if question.session else None)
    daemon.endings.note_question(bridge.hello, question)
    match question:
        case wire.Forward():
            caller = bridge.trials.get(question.trial or 0) or await daemon.sessions.caller_of(question, caller)
            return await forward(
                daemon.inventory, daemon.servers, question.id, caller, question.method, question.params
            )
        case wire.RunHooks():
            return await run_hooks(daemon.sessions, daemon.hooks, question, environment, bridge)
        case wire.Delegate():
            return await delegate(daemon.sessions, daemon.inventory, daemon.home, question)
        case wire.AskLanguageServer():
            return await answer_lsp_tool(daemon.sessions, daemon.inventory, daemon.languages, question, caller)
        case wire.Find():
            return await find_for_model(daemon.sessions, daemon.views, daemon.search, question)
        case wire.Use():
            return await direct_call(daemon.sessions, daemon.views, question)
        case wire.AskSessionPlan():
            return await daemon.sessions.answer(question, caller)
        case wire.Render() if question.id.startswith(PROMPT_PREFIX):
            caller = await daemon.sessions.caller_of(question, caller)
            return wire.Rendered(
                await render_prompt(daemon.views, daemon.servers, question.id, question.input or "", caller), []
            )
        case wire.Render():
            rendered = render(
                daemon.inventory, daemon.home, question, daemon.sessions.location_of(question.session or "")
            )
            if daemon.inventory.entries[question.id].resource.kind == "commands":
                daemon.usage.note(question.id)
            return rendered
        case wire.ResolveName():
            return await resolve_name(daemon.sessions, daemon.usage, question)
        case wire.Handover():
            return await handover_config(daemon.inventory, daemon.servers, question.id, caller)
        case wire.McpCommand():
            caller = await daemon.sessions.caller_of(question, caller)
            return await answer_mcp_command(daemon.writer, daemon.views, daemon.servers, bridge, question.input, caller)
        case wire.StartProbe():
            caller = await daemon.sessions.caller_of(question, caller)
            return probe_for_model(daemon.inventory, daemon.servers, daemon.activity, question.name, caller)
        case _:
            assert_never(question)
