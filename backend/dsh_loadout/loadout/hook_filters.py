"""Tells a bridge which events and tools a session's hooks could match. A filter is never narrower than its matchers."""

from collections import defaultdict
from collections.abc import Iterable

from dsh_loadout.formats.hooks import TOOL_EVENTS, Hook, parse_hook
from dsh_loadout.formats.selection import Subset, all_but
from dsh_loadout.formats.tool_names import CLAUDE_NAMES, SERVER_PREFIX, tools_acting_as
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.wire.plans import NameFilter


def hook_filters(entries: Iterable[Entry]) -> dict[str, NameFilter]:
    """Returns the tools that each event's hooks could match, so that any other call costs no round trip."""
    unmatched: defaultdict[str, Subset] = defaultdict(lambda: all_but(()))
    for entry in entries:
        if entry.resource.kind == "hooks":
            hook = parse_hook(entry.resource.declaration, entry.id)
            unmatched[hook.event] &= ~tools_matched(hook)
    return {event: NameFilter(not tools.only, sorted(tools.keys)) for event, tools in unmatched.items()}


def tools_matched(hook: Hook) -> Subset:
    exact = hook.exact_names() if hook.event in TOOL_EVENTS else None
    if exact is None:
        return all_but(())
    tools = frozenset(tool for name in exact for tool in tools_acting_as(name))
    if any(name.startswith(SERVER_PREFIX) for name in exact):
        # What the harness calls a server's tool depends on the server, which may not have listed it yet.
        return all_but(CLAUDE_NAMES.keys() - tools)
    return Subset(True, tools)
