"""Says what guards may have checked, for a daemon that has no state and so must ask the user in their place."""

from dsh_loadout.catalog.guards import is_guard
from dsh_loadout.loadout.hook_filters import hook_filters
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.workspaces import Location
from dsh_loadout.system.caches import read_cache
from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.hooks import Guards, GuardsFile
from dsh_loadout.wire.plans import NameFilter


def last_guards(inventory: Inventory, location: Location) -> dict[str, NameFilter]:
    """Goes by the user's own files, and by what was written down for the bridges while the state was still known."""
    declared = hook_filters(entry for entry in inventory.per_session if is_guard(entry.resource))
    kept: list[Guards] = []
    if file := read_cache(inventory.library.home.guarded_file, GuardsFile, None):
        kept = [file, *(guards for root, guards in file.projects.items() if is_inside(location.cwd, root))]
    tools = [NameFilter(guards.only, guards.names) for guards in kept] + [
        declared.get("PreToolUse", NameFilter(True, []))
    ]
    names = sorted({name for each in tools for name in each.names})
    filters = {"PreToolUse": NameFilter(True, names) if all(each.only for each in tools) else NameFilter(False, [])}
    if "UserPromptSubmit" in declared or any(guards.prompts for guards in kept):
        filters["UserPromptSubmit"] = NameFilter(False, [])
    return filters
