"""Puts a use, which a bridge knows only by name, down to its resource."""

from dsh_loadout.loadout.resolver import IN_SESSIONS, status_of
from dsh_loadout.state.console import Console
from dsh_loadout.state.loadouts import own_entries
from dsh_loadout.wire.bridge import UsageReport


def count_use(console: Console, used: UsageReport) -> None:
    session = console.live.get(used.session)
    own = own_entries(console, session.place if session else None)
    if used.kind == "tools":
        shared = filter(None, map(console.shared_entries.get, console.servers.caches))
        named = [entry for entry in (*own, *shared) if entry.server and used.name.startswith(f"mcp__{entry.called}__")]
        # Of `a` and `a__b`, the tool `mcp__a__b__c` is taken to be the latter's.
        named.sort(key=lambda entry: -len(entry.called))
    else:
        entries = (*own, *console.shared_entries.values())
        named = [entry for entry in entries if entry.name == used.name and entry.resource.kind == used.kind]
    entry = next((each for each in named if status_of(each, console.state.switches) in IN_SESSIONS), None)
    if entry and entry.server:
        console.usage.note(entry.id, used.name, used.milliseconds, failed=used.failed)
    elif entry and not used.failed:
        console.usage.note(entry.id)
