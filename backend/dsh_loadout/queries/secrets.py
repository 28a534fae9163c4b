"""Lists the stored secrets by name, with the servers that refer to each."""

from collections import defaultdict

from dsh_loadout.formats.variables import names_in, secret_references
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.wire.servers import SecretRow


def secret_rows(inventory: Inventory, secrets: Secrets) -> list[SecretRow]:
    users = secret_users(inventory)
    return [SecretRow(name, [entry.name for entry in users[name]]) for name in sorted(secrets.values)]


def secret_users(inventory: Inventory) -> defaultdict[str, list[Entry]]:
    users = defaultdict(list)
    for entry in inventory.entries.values():
        if entry.server or entry.resource.kind == "lsp":
            for name in (
                secret_references(entry.server.declaration) if entry.server else names_in(entry.resource.declaration)
            ):
                users[name].append(entry)
    return users
