"""Sets and removes secrets. The history gets a secret's name and never its value, so neither can be undone."""

from collections.abc import Iterable

from dsh_loadout.operations.outcomes import confirmed
from dsh_loadout.operations.writer import Writer
from dsh_loadout.queries.secrets import secret_users
from dsh_loadout.state.bridges import Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.language_servers import LanguageServers
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome


async def set_secret(
    writer: Writer,
    servers: McpServers,
    languages: LanguageServers,
    name: str,
    value: str | None,
    environment: Environment | None,
) -> Outcome:
    """Stores a secret, or removes it if the value is None."""
    if value is None and name not in writer.secrets.values:
        raise Fault.NOT_FOUND.refusal(name, name=name)
    operation = writer.activity.begin("remove-secret" if value is None else "set-secret", [name])
    async with writer.exclusive():
        writer.secrets.write({name: value})
    restart_users(writer.inventory, servers, languages, [name], environment)
    row = writer.activity.record(operation)
    return await confirmed(writer.bridges, row)


def restart_users(
    inventory: Inventory,
    servers: McpServers,
    languages: LanguageServers,
    names: Iterable[str],
    environment: Environment | None,
) -> None:
    """Restarts the servers that use these secrets. A language server starts again when it is next asked."""
    users = secret_users(inventory)
    for entry in {entry.id: entry for name in names for entry in users[name]}.values():
        if entry.server:
            servers.recheck(entry.id, environment)
        else:
            languages.stop(entry.id)
