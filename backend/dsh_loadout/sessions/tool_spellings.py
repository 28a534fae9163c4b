"""Finds the other names that a session's servers, skills and personas have in Claude Code."""

from msgspec.structs import replace

from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.server_names import ServerNames, harness_patterns, plugin_names, server_names
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.state.workspaces import Location
from dsh_loadout.wire.documents import PersonaSettings
from dsh_loadout.wire.kinds import Kind


def servers_at(views: ServerViews, location: Location, holder: str, tool: str | None = None) -> list[ServerNames]:
    """Names a session's servers as something of `holder` would, or only those that may have one `tool`."""
    inventory = views.inventory
    return [
        server_names(entry, inventory.suites, _listed_tools(views, entry, location.project), holder)
        for entry in inventory.servers
        if entry.project in (None, location.project) and (tool is None or tool.startswith(f"mcp__{entry.called}__"))
    ]


def with_harness_names(
    views: ServerViews, location: Location, holder: str, settings: PersonaSettings
) -> PersonaSettings:
    """Adds the harness's names for servers' tools to a persona's lists."""
    servers = servers_at(views, location, holder)
    return replace(
        settings,
        allow=settings.allow and harness_patterns(settings.allow, servers),
        deny=harness_patterns(settings.deny, servers),
    )


def aliases_of(inventory: Inventory, location: Location, kind: Kind, name: str) -> tuple[str, ...]:
    """Returns what a skill or a persona was called before it lost its name to another, alone and after its suite's."""
    named = (entry for entry in inventory.entries_at(location) if entry.name == name and entry.resource.kind == kind)
    if (entry := next(named, None)) is None:
        return ()
    written = entry.resource.name
    return (written, *(f"{plugin}:{written}" for plugin in plugin_names(entry, inventory.suites)))


def _listed_tools(views: ServerViews, server: Entry, project: str) -> dict[str, str]:
    return {priced.plan.name: priced.plan.raw_name for priced in views.at(server, project).tools}
