"""Writes the user's servers out for others, with a `${NAME}` in place of each secret."""

import json

from dsh_loadout.formats.secret_extraction import SecretExtractor
from dsh_loadout.formats.stored_state import OFF
from dsh_loadout.formats.variables import PROJECT_NAMES, REFERENCE, SUITE_NAMES
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.services.mcp.launch_variables import NEVER_SECRET
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import Exported


def export_servers(views: ServerViews, secrets: Secrets) -> Exported:
    servers = {}
    for entry in views.inventory.shared.values():
        if entry.owner == "user" and entry.server:
            denied = sorted(views.of(entry).denied.union(entry.server.declaration.disabled_tools))
            more = {"disabledTools": denied, "disabled": views.inventory.state.switches.get(entry.id) == OFF}
            servers[entry.name] = without_secrets(views.inventory, secrets, entry) | {
                key: value for key, value in more.items() if value
            }
    return Exported(json.dumps({"mcpServers": servers}, indent=2, ensure_ascii=False), secret_names(servers))


def without_secrets(inventory: Inventory, secrets: Secrets, entry: Entry) -> Json:
    """Returns a server's declaration with the user's timeouts in it, and a `${NAME}` in place of each secret."""
    config = dict(entry.resource.declaration)
    if policy := inventory.state.policies.get(entry.id):
        timeouts = {"toolCallTimeoutMs": policy.tool_call_timeout_ms, "startupTimeoutMs": policy.startup_timeout_ms}
        config |= {key: value for key, value in timeouts.items() if value}
    return SecretExtractor(secrets.values, secret_names(config)).extract(entry.name, config)


def secret_names(declarations: object) -> list[str]:
    """Returns the variables that have no default, and that we do not supply ourselves."""
    names = {match[1] for match in REFERENCE.finditer(json.dumps(declarations)) if match[2] is None}
    return sorted(names - NEVER_SECRET - PROJECT_NAMES - SUITE_NAMES)
