"""Reads what a server offers. One bad tool costs only itself, and a list that never ends is cut short."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types import METHOD_NOT_FOUND
from pydantic import ValidationError

from dsh_loadout.formats.schemas import as_object
from dsh_loadout.services.mcp.envelopes import TOO_LARGE
from dsh_loadout.services.mcp.model import ConnectionMode, Listing, Prompt, Tool
from dsh_loadout.system.limits import TOOLS_PER_SERVER
from dsh_loadout.wire.problems import Fault, Problem
from dsh_loadout.wire.servers import Json

MOST_PAGES = 1000
# A server that means “no more” by an empty cursor may never answer a request for that page.
EMPTY_CURSOR_SECONDS = 5
# The harness's own limit.
INSTRUCTION_CHARACTERS = 32 * 1024

_pages: ContextVar[list[Json]] = ContextVar("pages")


async def keep_raw_pages(message: Any, send: Callable[[Any], Awaitable[Json]]) -> Json:
    """Records each raw reply, as SDK middleware. The SDK would reject a whole page for one bad item."""
    page = await send(message)
    _pages.get([]).append(page)
    return page


async def read_listing(client: Client, name: str, mode: ConnectionMode) -> Listing:
    offers = client.server_capabilities
    warnings: list[Problem] = []
    found = await _read_all(client.list_tools, "tools", name, warnings) if offers.tools else []
    found = list(filter(_is_for_a_model, found))
    usable = list(filter(None, map(_tool, found)))
    if unusable := len(found) - len(usable):
        warnings.append(Fault.BAD_TOOL.at(name, count=unusable))
    prompts = await _read_all(client.list_prompts, "prompts", name, warnings) if offers.prompts else []
    software = client.server_info
    return Listing(
        tools=list({tool.name: tool for tool in usable}.values()),
        prompts=list({prompt.name: prompt for prompt in map(_prompt, prompts) if prompt}.values()),
        has_resources=offers.resources is not None,
        instructions=(client.instructions or "")[:INSTRUCTION_CHARACTERS].strip(),
        software=f"{software.name} {software.version}".strip() if software else "",
        protocol=client.protocol_version,
        way=mode,
        warnings=warnings,
    )


async def _read_all(read: Callable[..., Awaitable[object]], key: str, name: str, warnings: list[Problem]) -> list[Any]:
    """Follows the cursors. An empty one is a cursor by the protocol, but some servers end their list with it."""
    items: list[Any] = []
    cursors: list[str | None] = [None]
    while True:
        is_guess = cursors[-1] == ""
        try:
            async with asyncio.timeout(EMPTY_CURSOR_SECONDS if is_guess else None):
                page = await _read_page(read, cursors[-1])
        except TimeoutError:
            warnings.append(Fault.ENDLESS_LIST.at(name))
            return items
        found = page[key] if isinstance(page.get(key), list) else []
        cursor = page.get("nextCursor")
        if is_guess and not _names(found) - _names(items) and (found or cursor in cursors):
            return items
        items += found
        if len(items) > TOOLS_PER_SERVER:
            raise Fault.TOO_MANY_TOOLS.refusal(name, limit=f"{TOOLS_PER_SERVER:,}")
        if not isinstance(cursor, str):
            return items
        if (cursor and cursor in cursors) or len(cursors) == MOST_PAGES:
            warnings.append(Fault.ENDLESS_LIST.at(name))
            return items
        cursors.append(cursor)


async def _read_page(read: Callable[..., Awaitable[object]], cursor: str | None) -> Json:
    """Returns a raw page, which is empty if the server says that it has no such page."""
    pages: list[Json] = []
    _pages.set(pages)
    try:
        with contextlib.suppress(ValidationError):
            await read(cursor=cursor)
    except MCPError as error:
        is_refused = not isinstance(error, ConnectionClosedError) and error.code != TOO_LARGE
        # Some servers declare what they do not implement.
        if error.code != METHOD_NOT_FOUND and not (cursor == "" and is_refused):
            raise
    finally:
        _pages.set([])
    return pages[-1] if pages else {}


def _names(items: list[Any]) -> set[str]:
    return {item["name"] for item in items if _is_named(item)}


def _is_for_a_model(item: Any) -> bool:
    """Says no for a tool that MCP Apps keeps for the server's own interface, such as the action behind a button."""
    match item:
        case {"_meta": {"ui": {"visibility": list(audience)}}}:
            return "model" in audience
    return True


def _tool(item: Any) -> Tool | None:
    schema = as_object(item.get("inputSchema")) if _is_named(item) else None
    if schema is None:
        return None
    output, notes = item.get("outputSchema"), item.get("annotations")
    read_only = isinstance(notes, dict) and notes.get("readOnlyHint") is True
    return Tool(item["name"], _description(item), schema, output if isinstance(output, dict) else None, read_only)


def _prompt(item: Any) -> Prompt | None:
    if not _is_named(item):
        return None
    arguments = item["arguments"] if isinstance(item.get("arguments"), list) else []
    return Prompt(item["name"], _description(item), list(filter(_is_named, arguments)))


def _is_named(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("name"), str) and bool(item["name"])


def _description(item: Json) -> str:
    return next((item[key] for key in ("description", "title") if isinstance(item.get(key), str)), "")
