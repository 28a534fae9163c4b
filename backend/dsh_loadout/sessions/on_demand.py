"""Answers the model's calls of `loadout_find`, and turns its calls of `loadout_use` into direct calls."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from dsh_loadout.formats.arguments import argument_error
from dsh_loadout.loadout.builtin_tools import PERSONA, PERSONA_PARAMETERS
from dsh_loadout.loadout.on_demand import FIND, MATCHES, MOST_MATCHES, USE, OnDemandItem
from dsh_loadout.loadout.qualified_names import answers_to
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.state.resource_search import ResourceSearch
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.wire.bridge import DirectCall, Find, Use
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json

SHOWN_CHARACTERS = 2000
_RESOURCE_TOOLS: dict[str, Json] = {
    "list_mcp_resources": {},
    "list_mcp_resource_templates": {},
    "read_mcp_resource": {"uri": {"type": "string"}},
}
_DELEGATION: Json = {
    "type": "object",
    "properties": {name: part for name, part in PERSONA_PARAMETERS["properties"].items() if name != "persona"},
    "required": ["prompt"],
}
_LABELS = {"skills": "skill", "personas": "persona", "tools": "tool"}


class _Query(Struct):
    query: str
    limit: Annotated[int, Meta(ge=1)] = MATCHES


class _Use(Struct):
    name: str
    # Models often send an object as JSON text.
    arguments: Json | str | None = None


Arguments = TypeVar("Arguments", _Query, _Use)


async def find_for_model(sessions: LiveSessions, views: ServerViews, search: ResourceSearch, question: Find) -> str:
    asked, session = _read(question.arguments, _Query, FIND), await sessions.of(question)
    found = await search.best_items(
        session.loadout.on_demand,
        asked.query,
        min(asked.limit, MOST_MATCHES),
        lambda item: _is_still_there(views, item),
    )
    parts = [
        f"## {item.name} ({_LABELS[item.kind]})\n{item.description[:SHOWN_CHARACTERS]}{_takes(item)}" for item in found
    ]
    for entry in {item.entry.id: item.entry for item in found if item.tool}.values():
        if (listing := views.at(entry, session.project).listing) and listing.instructions:
            parts.append(f"## About the MCP server {entry.called}\n{listing.instructions[:SHOWN_CHARACTERS]}")
    return "\n\n".join(parts) or "Nothing matches. Try other words, or a name from the list of what is on demand."


async def direct_call(sessions: LiveSessions, views: ServerViews, question: Use) -> DirectCall | str:
    """Returns the call that a use stands for, or else what is wrong with its arguments, with their schema."""
    asked, session = _read(question.arguments, _Use, USE), (await sessions.of(question)).loadout
    arguments = asked.arguments or {}
    if asked.name in _RESOURCE_TOOLS and session.readable:
        texts = {"server": {"enum": session.readable}} | _RESOURCE_TOOLS[asked.name]
        return _checked(asked.name, arguments, {"type": "object", "properties": texts, "required": list(texts)})
    named = [
        item
        for item in session.on_demand.values()
        if _is_called(views, item, asked.name) and _is_still_there(views, item)
    ]
    if not named:
        raise Fault.NOT_ON_DEMAND.refusal(USE, name=asked.name)
    # A skill and a persona may share a name. Only the persona takes a prompt.
    item = max(named, key=lambda each: (each.kind == "personas") == ("prompt" in arguments))
    if item.tool:
        return _checked(item.name, arguments, item.tool.input_schema)
    if item.kind == "personas":
        return _checked(PERSONA, arguments, _DELEGATION, persona=item.name)
    return DirectCall("skill", {"name": item.name}, item.name)


def _is_called(views: ServerViews, item: OnDemandItem, name: str) -> bool:
    return item.name == name or (not item.tool and answers_to(item.entry, name, views.inventory.suites))


def _is_still_there(views: ServerViews, item: OnDemandItem) -> bool:
    """Checks an item against the switches, because a session's list is a moment behind them."""
    entry = views.inventory.entries.get(item.entry.id)
    return (
        entry is not None
        and is_usable(entry, views.inventory.state.switches)
        and (not item.tool or views.of(entry).allows(item.tool.raw_name))
    )


def _read(arguments: Json, shape: type[Arguments], tool: str) -> Arguments:
    try:
        return msgspec.convert(arguments, shape, strict=False)
    except msgspec.ValidationError as error:
        raise Fault.WRONG_ARGUMENTS.refusal(tool, reason=error) from error


def _checked(tool: str, given: Json | str, schema: Json, **more: str) -> DirectCall | str:
    try:
        arguments = msgspec.json.decode(given, type=Json) if isinstance(given, str) else given
        reason = argument_error(arguments, schema)
    except msgspec.DecodeError:
        reason = "they are not a JSON object"
    if reason:
        sentence = Fault.WRONG_ARGUMENTS.at(tool, reason=reason).message
        return f"{sentence} Their schema is: {msgspec.json.encode(schema).decode()}"
    return DirectCall(tool, arguments | more, None)


def _takes(item: OnDemandItem) -> str:
    schema = item.tool.input_schema if item.tool else _DELEGATION if item.kind == "personas" else None
    return f"\nArguments: {msgspec.json.encode(schema).decode()}" if schema else ""
