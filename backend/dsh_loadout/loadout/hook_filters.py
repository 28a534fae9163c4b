"""Tells a bridge which events and tools a session's hooks could match."""

from collections import defaultdict
from collections.abc import Iterable

from dsh_loadout.formats.hooks import TOOL_EVENTS, parse_hook
from dsh_loadout.formats.tool_names import tools_called
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.wire.plans import NameFilter


def hook_filters(entries: Iterable[Entry]) -> dict[str, NameFilter]:
    """Returns the tools that each event's hooks could match, so that any other call costs no round trip."""
    tools: defaultdict[str, set[str | None]] = defaultdict(set)
    for hook in (
        parse_hook(entry.resource.declaration, entry.id) for entry in entries if entry.resource.kind == "hooks"
    ):
        exact = hook.exact_names() if hook.event in TOOL_EVENTS else None
        tools[hook.event].update([tool for name in exact for tool in tools_called(name)] if exact else [None])
    return {
        event: NameFilter(False, []) if None in names else NameFilter(True, sorted(filter(None, names)))
        for event, names in tools.items()
    }
