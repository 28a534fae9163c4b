"""Searches the resources and tools for the user."""

from dsh_loadout.loadout.on_demand import items_of
from dsh_loadout.loadout.resolver import USABLE
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.loadouts import Loadouts, SelectionContext
from dsh_loadout.state.resource_search import ResourceSearch
from dsh_loadout.wire.budget import Found


async def find_items(
    loadouts: Loadouts, search: ResourceSearch, context: SelectionContext, query: str, limit: int
) -> list[Found]:
    """Searches as the model would, but among what is on too, so that it can be tried before anything is on demand."""
    resolver = loadouts.resolver(context.selection, context.location)
    usable = [verdict for verdict in resolver.judge() if verdict[1] in USABLE]
    deferred = {entry.id for entry, status in usable if status == "on-demand"}
    items = {
        item.key: item
        for item in items_of((entry for entry, _ in usable), resolver, loadouts.offers_at(context.location))
    }
    found = await search.best_items(items, query, limit, lambda item: True)
    return [Found(item.kind, item.name, item.entry.id, item.description, item.entry.id in deferred) for item in found]


async def matching_rows(inventory: Inventory, search: ResourceSearch, query: str) -> list[str]:
    """Returns the ids of the rows that have every word. A server also has the words of its tools."""
    keys = await search.matching(query)
    return list(dict.fromkeys(key if key in inventory.entries else key.rpartition("#")[0] for key in keys))
