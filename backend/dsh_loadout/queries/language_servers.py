"""Describes a language server for its detail and its editor."""

from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import redact_declaration
from dsh_loadout.formats.stored_state import ServerPolicy
from dsh_loadout.loadout.builtin_tools import servers_by_extension
from dsh_loadout.loadout.resolver import status_of
from dsh_loadout.queries.mcp_servers import written_config
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.language_servers import LanguageServers, LastRun
from dsh_loadout.state.lookup import find_resource
from dsh_loadout.wire.servers import LanguageServerConfig, LanguageServerDetail


def language_server_detail(inventory: Inventory, languages: LanguageServers, name: str) -> LanguageServerDetail:
    entry = find_resource(inventory, "lsp", name)
    rivals = [entry] * bool(entry.project) + list(inventory.per_session)
    winners = servers_by_extension(item for item in rivals if status_of(item, inventory.state.switches) == "on")
    extensions = parse_language_server(entry.resource.declaration, entry.id).languages if entry.valid else {}
    lost = {
        key: f"{winners[key].name} ({winners[key].origin})"
        for key in extensions
        if winners.get(key, entry).id != entry.id
    }
    return LanguageServerDetail(
        list(extensions),
        lost,
        sorted({site.root for site in languages.sites(entry.id)}),
        languages.last.get(entry.id, LastRun()).diagnosis,
    )


def language_server_config(inventory: Inventory, name: str | None) -> LanguageServerConfig:
    entry = find_resource(inventory, "lsp", name) if name else None
    config = written_config(inventory, entry) if entry else {"command": "", "extensionToLanguage": {}}
    key, is_editable = entry.id if entry else None, not (entry and entry.project)
    return LanguageServerConfig(
        kind="lsp",
        id=key,
        key=entry.name if entry else "",
        editable=is_editable,
        overridden=bool(inventory.state.policies.get(key or "", ServerPolicy()).override),
        config=redact_declaration(config),
        revision=digest(config),
    )
