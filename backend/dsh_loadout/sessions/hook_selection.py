"""Puts an event into Claude Code's words, and picks the hooks that it concerns."""

import asyncio
import os
from typing import NamedTuple

from dsh_loadout.formats.hook_matching import Subject, matches
from dsh_loadout.formats.hooks import TOOL_EVENTS, Hook, parse_hook
from dsh_loadout.formats.path_rules import Folders
from dsh_loadout.formats.tool_names import SERVER_PREFIX, claude_fields, claude_input, names_of
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.server_names import tool_spellings
from dsh_loadout.sessions.tool_spellings import aliases_of, servers_at
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.state.workspaces import Location
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.servers import Json

_SUBJECT_FIELDS = ("source", "agent_type", "trigger", "reason")
# Has the kind of resource that each of these tools asks for, and the field that names it.
_ASKED_FOR: dict[str, tuple[Kind, str]] = {"skill": ("skills", "name"), "persona": ("personas", "persona")}


class SelectedHook(NamedTuple):
    """Holds a hook that is to run, with the `input` for its stdin."""

    entry: Entry
    hook: Hook
    input: Json


async def select_hooks(views: ServerViews, entries: list[Entry], location: Location, event: Json) -> list[SelectedHook]:
    """Returns the hooks among `entries` that match an event, which has the harness's name and fields for a tool."""
    is_call = event["hook_event_name"] in TOOL_EVENTS
    subjects: dict[str, Subject] = {}
    selected = []
    for entry in (item for item in entries if item.resource.kind == "hooks"):
        hook = parse_hook(entry.resource.declaration, entry.id)
        if hook.event != event["hook_event_name"]:
            continue
        # Each matcher is bounded, but a suite can have any number of them.
        await asyncio.sleep(0)
        if entry.holder not in subjects:
            subjects[entry.holder] = _call(views, location, event, entry) if is_call else _other(views, location, event)
        if hook.applies(subject := subjects[entry.holder]):
            selected.append(SelectedHook(entry, hook, _told(hook, subject, event) if is_call else event))
    return selected


def _call(views: ServerViews, location: Location, event: Json, hook: Entry) -> Subject:
    """Describes a call as the hooks of one holder see it."""
    tool, arguments, inventory = str(event["tool_name"]), event.get("tool_input"), views.inventory
    names, is_cut_short = names_of(tool, arguments), False
    if tool.startswith(SERVER_PREFIX):
        names, is_cut_short = tool_spellings(tool, servers_at(views, location, hook.holder, tool))
    aliases: tuple[str, ...] = ()
    if tool in _ASKED_FOR and isinstance(arguments, dict):
        kind, field = _ASKED_FOR[tool]
        aliases = aliases_of(inventory, location, kind, str(arguments.get(field)))
    own = hook.root or hook.project or os.fspath(inventory.library.user.folder)
    folders = Folders(event["cwd"], (location.cwd, location.project), (own,))
    return Subject(names, claude_fields(tool, arguments), folders, aliases, is_cut_short)


def _other(views: ServerViews, location: Location, event: Json) -> Subject:
    names = tuple(str(event[key]) for key in _SUBJECT_FIELDS if key in event)
    if "agent_type" in event:
        names += aliases_of(views.inventory, location, "personas", str(event["agent_type"]))
    return Subject(names)


def _told(hook: Hook, call: Subject, event: Json) -> Json:
    """Returns a hook's input. A server's tool goes by the name that the matcher uses, which the script will expect."""
    tool, name = str(event["tool_name"]), call.names[0]
    if tool.startswith(SERVER_PREFIX):
        name = next((each for each in call.names if matches(hook.matcher, (each,))), name)
    return event | {"tool_name": name, "tool_input": claude_input(tool, event.get("tool_input"), event["cwd"])}
