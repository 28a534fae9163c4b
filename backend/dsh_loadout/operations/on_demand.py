"""Puts resources on demand, everywhere or in one selection."""

from dsh_loadout.formats.selection import Selection
from dsh_loadout.formats.stored_state import ON_DEMAND
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import USABLE
from dsh_loadout.operations.selections import change_selection, with_resources
from dsh_loadout.operations.switches import switch
from dsh_loadout.operations.writer import Writer
from dsh_loadout.state.launcher import on_behalf_of
from dsh_loadout.state.loadouts import Loadouts, SelectionContext
from dsh_loadout.state.lookup import entries_named, installed_suites, look_up, resources_named
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetOnDemand


async def set_on_demand(writer: Writer, loadouts: Loadouts, request: SetOnDemand) -> Outcome:
    def change(context: SelectionContext) -> tuple[Selection, list[str]]:
        found = _requested_entries(loadouts, request, context)
        return with_resources(loadouts.views, context, found, ON_DEMAND), [entry.called for entry in found]

    def find() -> dict[str, str]:
        return {
            entry.id: entry.name for entry in _requested_entries(loadouts, request, loadouts.context_of(None, None))
        }

    if request.workspace or request.preset:
        return await change_selection(writer, loadouts, "on-demand-here", request.workspace, request.preset, change)
    with on_behalf_of(request.environment):
        return await switch(writer, find, ON_DEMAND)


def _requested_entries(loadouts: Loadouts, request: SetOnDemand, context: SelectionContext) -> list[Entry]:
    kind, names = request.kind, request.names
    if names == "all" or kind == "suites":
        suites = set(
            loadouts.inventory.state.installs if names == "all" else installed_suites(loadouts.inventory, names)
        )
        judged = loadouts.resolver(context.selection, context.location).judge()
        usable = (entry for entry, status in judged if status in USABLE and entry.is_deferrable)
        return [
            entry
            for entry in usable
            if (entry.holder in suites if kind == "suites" else kind in (None, entry.resource.kind))
        ]
    if kind and (context.location or context.preset):
        found = entries_named(loadouts.inventory.entries_at(context.location), kind, names)
    else:
        ids = (
            resources_named(loadouts.inventory, kind, names)
            if kind
            else look_up(names, loadouts.inventory.entries, list)
        )
        found = [loadouts.inventory.entries[key] for key in ids]
    for entry in found:
        if not entry.is_deferrable:
            raise Fault.NOT_DEFERRABLE.refusal(entry.name, name=entry.name)
    return found
