"""Puts a use, which a bridge knows only by name, down to its resource."""

from collections.abc import Iterable

from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.qualified_names import answers_to, called_name
from dsh_loadout.loadout.resolver import IN_SESSIONS, status_of
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.usage import UsageLog
from dsh_loadout.wire.bridge_reports import UsageReport


def count_use(sessions: LiveSessions, inventory: Inventory, usage: UsageLog, used: UsageReport) -> None:
    location = sessions.location_of(used.session)
    if used.kind == "tools":
        shared = (entry for entry in inventory.servers if not entry.project)
        entries: Iterable[Entry] = (*inventory.project_entries(location), *shared)
        named = [entry for entry in entries if entry.server and used.name.startswith(f"mcp__{entry.called}__")]
        # Of `a` and `a__b`, the tool `mcp__a__b__c` is taken to be the latter's.
        named.sort(key=lambda entry: -len(entry.called))
    else:
        entries = inventory.entries_at(location)
        named = [
            entry
            for entry in entries
            if entry.resource.kind == used.kind and answers_to(entry, called_name(used.name), inventory.suites)
        ]
    entry = next((each for each in named if status_of(each, inventory.state.switches) in IN_SESSIONS), None)
    if entry and entry.server:
        usage.note(entry.id, used.name, used.milliseconds, failed=used.failed)
    elif entry and not used.failed:
        usage.note(entry.id)
