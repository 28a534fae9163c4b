"""Calls a server's tool, or reads its resources and prompts, for a user who is trying them out."""

import time
from typing import Any

import msgspec

from dsh_loadout.formats.redaction import mask_everywhere
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.bridges import BridgeConnection, Bridges
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import Caller
from dsh_loadout.state.lookup import (
    find_server_that_is_on,
    require_allowed_tool,
)
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.server_views import ServerView, ServerViews
from dsh_loadout.system.limits import DOCUMENT_BYTES
from dsh_loadout.system.waiting import within
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Browse, Json, Trial, TryTool

_SHARED_TOOLS = {
    "resources/list": "list_mcp_resources",
    "resources/templates/list": "list_mcp_resource_templates",
    "resources/read": "read_mcp_resource",
}


async def run_tool_trial(
    views: ServerViews,
    servers: McpServers,
    bridges: Bridges,
    request: TryTool,
    caller: Caller,
    bridge: BridgeConnection | None = None,
) -> Trial:
    async with within(views.inventory.state.chosen.trial_timeout_ms, request.tool):
        return await _try_tool(views, servers, bridges, request, caller, bridge)


async def _try_tool(
    views: ServerViews,
    servers: McpServers,
    bridges: Bridges,
    request: TryTool,
    caller: Caller,
    bridge: BridgeConnection | None,
) -> Trial:
    entry = find_server_that_is_on(views.inventory, request.id)
    caller = _where_listed(views, entry, caller)
    if not views.at(entry, caller.project).tools:
        await servers.check(entry, caller)
        await bridges.confirm()
    view = views.at(entry, caller.project)
    tool = next(
        (priced.plan for priced in view.tools if request.tool in (priced.plan.raw_name, priced.plan.name)), None
    )
    if tool is None:
        raise Fault.NOT_FOUND.refusal(request.tool, name=request.tool)
    require_allowed_tool(views.inventory, entry, tool.raw_name)
    if not (tool.read_only or request.confirmed):
        raise Refusal(Fault.UNCONFIRMED.at(request.tool, name=tool.raw_name), "confirmed")
    bridge, started = _pipeline(bridges, view, caller, bridge), time.perf_counter()
    if bridge is None:
        params = {"name": tool.raw_name, "arguments": request.arguments}
        result = await servers.request(entry, caller, "tools/call", params)
        return _trial(views.inventory, view, caller, result, started, through_harness=False)
    outcome = await bridge.run_tool(tool.name, request.arguments, caller, view.server.patience_ms / 1000)
    value: Json = outcome.value or {}
    # The pipeline's content is what the model would get, policies applied. Only media is missing from it.
    media = [block for block in value.get("content", []) if block.get("type") in ("image", "audio")]
    texts = [block for block in outcome.content if block.get("type") == "text"]
    result = value | {"content": texts + media, "isError": outcome.is_error}
    return _trial(views.inventory, view, caller, result, started, through_harness=True)


async def browse_server(
    views: ServerViews, servers: McpServers, bridges: Bridges, request: Browse, caller: Caller
) -> Trial:
    entry = find_server_that_is_on(views.inventory, request.id)
    caller = _where_listed(views, entry, caller)
    view = views.at(entry, caller.project)
    params = dict(request.params)
    if params.pop("server", view.server.mount) != view.server.mount:
        raise Refusal(Fault.WRONG_SERVER.at("server", name=view.server.mount), "server")
    bridge, started = _pipeline(bridges, view, caller), time.perf_counter()
    is_shared = bridge and bridge.mounts.shares_resources and (not view.is_ours or view.plan().has_resources)
    if bridge is None or not is_shared or request.method not in _SHARED_TOOLS:
        result = await servers.request(entry, caller, request.method, params)
        return _trial(views.inventory, view, caller, result, started, through_harness=False)
    arguments, seconds = params | {"server": view.server.mount}, view.server.patience_ms / 1000
    outcome = await bridge.run_tool(_SHARED_TOOLS[request.method], arguments, caller, seconds)
    result = {"isError": True, "content": outcome.content} if outcome.is_error else outcome.value or {}
    return _trial(views.inventory, view, caller, result, started, through_harness=True)


def _where_listed(views: ServerViews, entry: Entry, caller: Caller) -> Caller:
    """Gives a caller that names no project the one whose listing the page shows, if that is a project's own."""
    cache = views.servers.caches[entry.id]
    latest = cache.latest_project()
    is_shown = latest is not None and cache.latest().listing is not cache.known.listing
    return caller._replace(project=latest) if is_shown and not caller.project else caller


def _pipeline(
    bridges: Bridges, view: ServerView, caller: Caller, asking: BridgeConnection | None = None
) -> BridgeConnection | None:
    """Returns a harness that has this server's tools, if one is connected."""
    if view.is_ours:
        # A project's tools exist only in its sessions, and a trial is in none.
        is_shared = not (view.entry.project or view.cache.has_own_listing(caller.project or ""))
        return (asking or bridges.preferred()) if is_shared else None
    if asking:
        return asking
    report = bridges.report_on(view.server.mount, view.is_handed_over)
    return next((bridge for bridge in bridges.connections.values() if bridge.mounts is report), None)


def _trial(
    inventory: Inventory, view: ServerView, caller: Caller, result: Any, started: float, *, through_harness: bool
) -> Trial:
    milliseconds = round((time.perf_counter() - started) * 1000, 1)
    result = mask_everywhere(result, view.known_secrets(caller.environment))
    encoded = msgspec.json.encode(result)
    raw = msgspec.json.format(encoded).decode()
    longest = inventory.state.chosen.trial_characters
    raw = raw if len(raw) <= longest else f"{raw[:longest]}…"
    return Trial(
        result if len(encoded) <= DOCUMENT_BYTES else None,
        raw,
        bool(result.get("isError")),
        milliseconds,
        through_harness,
    )
