"""Finds the other names that a session's servers, skills and personas have in Claude Code."""

from msgspec.structs import replace

from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.qualified_names import answers_to, called_name, is_qualified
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
    """Returns every name of the skill, command or persona that a call names, so that no spelling escapes a guard."""
    # The skill tool also loads commands.
    kinds = (kind, "commands") if kind == "skills" else (kind,)
    called = called_name(name)
    names: list[str] = []
    entries = [entry for entry in inventory.entries_at(location) if answers_to(entry, called, inventory.suites)]
    for each in kinds:
        of_kind = [entry for entry in entries if entry.resource.kind == each]
        # A bare name has one winner. Two sources' suites may share a qualified one.
        for entry in of_kind if is_qualified(called) else of_kind[:1]:
            written = entry.resource.name
            names += [written, *(f"{plugin}:{written}" for plugin in plugin_names(entry, inventory.suites)), entry.name]
    return tuple(dict.fromkeys(names))


def _listed_tools(views: ServerViews, server: Entry, project: str) -> dict[str, str]:
    return {priced.plan.name: priced.plan.raw_name for priced in views.at(server, project).tools}
