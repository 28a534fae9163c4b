"""Sends a session's or a user's request to a server, once it is sure that they may."""

import time
from typing import Any

import msgspec

from dsh_loadout.formats.content import text_of
from dsh_loadout.formats.ids import tool_key
from dsh_loadout.formats.placeholders import split_words
from dsh_loadout.formats.redaction import mask_everywhere
from dsh_loadout.harness.mcp_rows import native
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.bridges import BridgeConnection
from dsh_loadout.state.console import Console
from dsh_loadout.state.lookup import find_server, require_not_harness_owned, require_on, require_server
from dsh_loadout.state.mcp_servers import Caller
from dsh_loadout.state.server_views import PROMPT_PREFIX, ServerView
from dsh_loadout.system.limits import DOCUMENT_BYTES
from dsh_loadout.system.waiting import within
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Browse, Json, Trial, TryTool

_SHARED_TOOLS = {
    "resources/list": "list_mcp_resources",
    "resources/templates/list": "list_mcp_resource_templates",
    "resources/read": "read_mcp_resource",
}


async def forward(console: Console, server_id: str, caller: Caller, method: str, params: Json) -> Json:
    """A denied tool is refused here too, whatever the harness still has registered."""
    entry = require_not_harness_owned(_switched_on(console, server_id))
    if method == "tools/call":
        _require_allowed(console, entry, str(params.get("name")))
    return await console.servers.request(entry, caller, method, params)


def handed_over(console: Console, server_id: str, caller: Caller) -> Json:
    entry, server = require_server(_switched_on(console, server_id))
    launch = console.servers.launch_or_note(entry, caller)
    return native(server.mount, launch.declaration) | {"toolCallTimeoutMs": server.call_timeout.effective}


async def render_prompt(console: Console, prompt_id: str, typed: str, caller: Caller) -> str:
    """Arguments are given in order, or as `name=value`. The last takes all that is left."""
    server_id, _, index = prompt_id.removeprefix(PROMPT_PREFIX).rpartition("#")
    listing = console.view(_switched_on(console, server_id)).listing
    if listing is None or int(index) >= len(listing.prompts):
        raise Fault.NOT_FOUND.refusal(prompt_id, name=prompt_id)
    prompt, words = listing.prompts[int(index)], split_words(typed)
    names = [argument["name"] for argument in prompt.arguments]
    arguments = {name: value for name, sign, value in (word.partition("=") for word in words) if sign and name in names}
    loose = [word for word in words if "=" not in word or word.partition("=")[0] not in names]
    if open_names := [name for name in names if name not in arguments]:
        last = len(open_names) - 1
        values, loose = [*loose[:last], " ".join(loose[last:])], []
        arguments |= {name: value for name, value in zip(open_names, values, strict=False) if value}
    for argument in prompt.arguments:
        if argument.get("required") and argument["name"] not in arguments:
            raise Fault.MISSING_FIELD.refusal(prompt.name, field=argument["name"])
    result = await forward(console, server_id, caller, "prompts/get", {"name": prompt.name, "arguments": arguments})
    return "\n\n".join([*(text_of(message["content"]) for message in result["messages"]), " ".join(loose)]).strip()


async def try_tool(console: Console, request: TryTool, link: BridgeConnection | None = None) -> Trial:
    async with within(console.state.chosen.trial_timeout_ms, request.tool):
        return await _try_tool(console, request, link)


async def _try_tool(console: Console, request: TryTool, link: BridgeConnection | None) -> Trial:
    entry = _switched_on(console, request.id)
    caller = Caller(request.environment, request.workspace)
    if not console.view(entry).offers:
        await console.servers.check(entry, caller)
        await console.bridges.confirm()
    view = console.view(entry)
    tool = next((offer.plan for offer in view.offers if request.tool in (offer.plan.raw_name, offer.plan.name)), None)
    if tool is None:
        raise Fault.NOT_FOUND.refusal(request.tool, name=request.tool)
    _require_allowed(console, entry, tool.raw_name)
    if not (tool.read_only or request.confirmed):
        raise Refusal(Fault.UNCONFIRMED.at(request.tool, name=tool.raw_name), "confirmed")
    link, started = link if link and not entry.project else _pipeline(console, view), time.perf_counter()
    if link is None:
        params = {"name": tool.raw_name, "arguments": request.arguments}
        result = await console.servers.request(entry, caller, "tools/call", params)
        return _trial(console, view, caller, result, started, through_harness=False)
    outcome = await link.run_tool(tool.name, request.arguments, request.workspace, view.server.patience_ms / 1000)
    own: Json = outcome.get("value") or {}
    # The pipeline's content is what the model would get, policies applied. Only media is missing from it.
    media = [block for block in own.get("content", []) if block.get("type") in ("image", "audio")]
    texts = [block for block in outcome.get("content", []) if block.get("type") == "text"]
    result = own | {"content": texts + media, "isError": bool(outcome.get("isError"))}
    return _trial(console, view, caller, result, started, through_harness=True)


async def browse(console: Console, request: Browse) -> Trial:
    entry = _switched_on(console, request.id)
    view, caller = console.view(entry), Caller(request.environment)
    params = dict(request.params)
    if params.pop("server", view.server.mount) != view.server.mount:
        raise Refusal(Fault.WRONG_SERVER.at("server", name=view.server.mount), "server")
    link, started = _pipeline(console, view), time.perf_counter()
    is_shared = link and link.mounts.shares_resources and (not view.is_ours or view.plan().has_resources)
    if link is None or not is_shared or request.method not in _SHARED_TOOLS:
        result = await console.servers.request(entry, caller, request.method, params)
        return _trial(console, view, caller, result, started, through_harness=False)
    arguments, seconds = params | {"server": view.server.mount}, view.server.patience_ms / 1000
    outcome = await link.run_tool(_SHARED_TOOLS[request.method], arguments, None, seconds)
    result = outcome if outcome.get("isError") else outcome.get("value") or {}
    return _trial(console, view, caller, result, started, through_harness=True)


def _switched_on(console: Console, name: str) -> Entry:
    return require_on(console, find_server(console, name))


def _require_allowed(console: Console, entry: Entry, tool: str) -> None:
    if tool_key(entry.id, tool) in console.state.switches or (entry.server and entry.server.is_limited(tool)):
        raise Fault.TOOL_DENIED.refusal(entry.name, name=tool)


def _pipeline(console: Console, view: ServerView) -> BridgeConnection | None:
    """A harness that has this server's tools."""
    if view.is_ours:
        # A project's tools exist only in its sessions, and a trial is in none.
        return None if view.entry.project else console.bridges.preferred()
    report = console.bridges.report_on(view.server.mount, view.is_handed_over)
    return next((link for link in console.bridges.links.values() if link.mounts is report), None)


def _trial(
    console: Console, view: ServerView, caller: Caller, result: Any, started: float, *, through_harness: bool
) -> Trial:
    milliseconds = round((time.perf_counter() - started) * 1000, 1)
    result = mask_everywhere(result, view.known_secrets(caller.environment))
    encoded = msgspec.json.encode(result)
    raw = msgspec.json.format(encoded).decode()
    longest = console.state.chosen.trial_characters
    raw = raw if len(raw) <= longest else f"{raw[:longest]}…"
    return Trial(
        result if len(encoded) <= DOCUMENT_BYTES else None,
        raw,
        bool(result.get("isError")),
        milliseconds,
        through_harness,
    )
