"""Puts an event into Claude Code's words, and picks the hooks that it concerns."""

import asyncio
from typing import NamedTuple

from dsh_loadout.formats.hooks import TOOL_EVENTS, Hook, parse_hook
from dsh_loadout.formats.tool_names import claude_input, names_of
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.workspaces import Location
from dsh_loadout.wire.servers import Json

_SUBJECT_FIELDS = ("source", "agent_type", "trigger", "reason")


class SelectedHook(NamedTuple):
    """Holds a hook that is to run, with the `input` for its stdin."""

    entry: Entry
    hook: Hook
    input: Json


async def select_hooks(
    inventory: Inventory, entries: list[Entry], location: Location, event: Json
) -> list[SelectedHook]:
    """Returns the hooks among `entries` that match an event, which has the harness's name and fields for a tool."""
    names = tuple(str(event[key]) for key in _SUBJECT_FIELDS if key in event)
    if event["hook_event_name"] in TOOL_EVENTS:
        tool = str(event["tool_name"])
        names = names_of(tool)
        event = event | {"tool_name": names[0], "tool_input": claude_input(tool, event.get("tool_input"), event["cwd"])}
    selected = []
    for entry in (item for item in entries if item.resource.kind == "hooks"):
        hook = parse_hook(entry.resource.declaration, entry.id)
        if hook.event != event["hook_event_name"]:
            continue
        # Each matcher is bounded, but a suite can have any number of them.
        await asyncio.sleep(0)
        if hook.applies(names, event.get("tool_input")):
            selected.append(SelectedHook(entry, hook, event))
    return selected
