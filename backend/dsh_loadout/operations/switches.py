"""Switches suites, resources and single tools on and off. No file of theirs is touched."""

from collections.abc import Callable, Iterable

from dsh_loadout.formats.ids import USER, USERS_SUITE, kind_key, make_id, tool_key
from dsh_loadout.formats.names import tool_name
from dsh_loadout.formats.stored_state import OFF, Position, State, with_switches, without
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import on_behalf_of
from dsh_loadout.state.lookup import (
    find_server,
    installed_suites,
    look_up,
    require_not_harness_owned,
    require_server,
    resources_named,
)
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetEnabled
from dsh_loadout.wire.rows import Action
from dsh_loadout.wire.servers import SetTool

_ACTIONS: dict[Position | None, Action] = {None: "enable", "off": "disable", "on-demand": "on-demand"}


async def set_enabled(writer: Writer, views: ServerViews, request: SetEnabled) -> Outcome:
    def find() -> dict[str, str]:
        kind, names = request.kind, requested_names(writer.inventory, request, writer.inventory.shared.values())
        if request.only and kind != "suites":
            raise Fault.BAD_REQUEST.refusal("only", reason=Phrase.KIND_SWITCH_NEEDS_SUITE)
        if kind == "suites" and request.only:
            return {
                kind_key(key, request.only): f"{key} ({request.only})"
                for key in installed_suites(writer.inventory, names)
            }
        if kind == "suites":
            return {key: key for key in installed_suites(writer.inventory, names)}
        if kind == "tools":
            return _tools(views, names)
        return {key: writer.inventory.entries[key].name for key in resources_named(writer.inventory, kind, names)}

    with on_behalf_of(request.environment):
        return await switch(writer, find, None if request.enabled else OFF)


async def set_tool(writer: Writer, request: SetTool) -> Outcome:
    def find() -> dict[str, str]:
        holder = USER if request.suite_id == USERS_SUITE else request.suite_id
        entry, server = require_server(
            require_not_harness_owned(find_server(writer.inventory, make_id("mcp", holder, request.server_key)))
        )
        return {tool_key(entry.id, request.tool): tool_name(server.mount, request.tool)}

    return await switch(writer, find, None if request.enabled else OFF)


async def switch(writer: Writer, find: Callable[[], dict[str, str]], position: Position | None) -> Outcome:
    """Sets global switches, where None is on. `find` returns the key of each switch, and what to call it."""
    operation = writer.activity.begin(_ACTIONS[position])

    def plan(state: State) -> Change:
        flipped = {key: name for key, name in find().items() if state.switches.get(key) != position}
        operation.set_subjects(list(flipped.values()))
        if position is None:
            return Change(without(state, ["switches"], flipped.__contains__))
        return Change(with_switches(state, flipped, position))

    return await writer.commit(operation, plan)


def requested_names(inventory: Inventory, request: SetEnabled, entries: Iterable[Entry]) -> list[str]:
    if request.names != "all":
        return request.names
    if request.kind == "tools":
        raise Fault.BAD_REQUEST.refusal("names", reason=Phrase.SWITCH_THE_SERVER)
    if request.kind == "suites":
        return list(inventory.state.installs)
    of_kind = (entry for entry in entries if entry.resource.kind == request.kind and entry.valid and not entry.shadowed)
    is_global = not (request.workspace or request.preset)
    return [entry.id for entry in of_kind if not (is_global and entry.server and entry.owner == "harness")]


def _tools(views: ServerViews, names: list[str]) -> dict[str, str]:
    keys = {}
    for entry in views.inventory.shared.values():
        if entry.server and entry.owner != "harness" and not entry.shadowed:
            view = views.of(entry)
            for tool in view.denied.union(priced.plan.raw_name for priced in views.every_tool(entry)):
                keys[tool_name(entry.server.mount, tool)] = tool_key(entry.id, tool)
    return {keys[name]: name for name in look_up(names, keys, list)}
