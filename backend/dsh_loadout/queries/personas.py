"""Says which model and tools a persona has, with the user's override."""

from msgspec.structs import replace

from dsh_loadout.catalog.personas import persona_settings
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.wire.documents import PersonaDetail


def persona_detail(inventory: Inventory, entry: Entry) -> PersonaDetail:
    settings = persona_settings(entry.resource)
    route = inventory.state.routes.get(entry.id)
    return PersonaDetail(replace(settings, route=route or settings.route), route is not None)
