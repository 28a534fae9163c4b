"""Sets and removes secrets. The history gets a secret's name and never its value, so neither can be undone."""

from collections import defaultdict
from collections.abc import Iterable

from dsh_loadout.formats.variables import names_in, secret_references
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.operations.outcomes import confirmed
from dsh_loadout.operations.writer import finish_earlier
from dsh_loadout.state.console import Console
from dsh_loadout.state.mcp_servers import Environment
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.servers import SecretRow


def list_secrets(console: Console) -> list[SecretRow]:
    users = _users(console)
    return [SecretRow(name, [entry.name for entry in users[name]]) for name in sorted(console.servers.secrets.values)]


async def set_secret(console: Console, name: str, value: str | None, environment: Environment | None) -> Outcome:
    """None removes it."""
    if value is None and name not in console.servers.secrets.values:
        raise Fault.NOT_FOUND.refusal(name, name=name)
    operation = console.activity.begin("remove-secret" if value is None else "set-secret", [name])
    async with console.writing:
        await finish_earlier(console)
        console.servers.secrets.write({name: value})
    restart_users(console, [name], environment)
    row = console.activity.record(operation)
    return await confirmed(console, row)


def restart_users(console: Console, names: Iterable[str], environment: Environment | None) -> None:
    """No server goes on with a secret's old value. A language server starts again when it is next asked."""
    users = _users(console)
    for entry in {entry.id: entry for name in names for entry in users[name]}.values():
        if entry.server:
            console.servers.recheck(entry.id, environment)
        else:
            console.languages.stop(entry.id)
    console.publish_daemon()


def _users(console: Console) -> defaultdict[str, list[Entry]]:
    users = defaultdict(list)
    for entry in console.entries.values():
        if entry.server or entry.resource.kind == "lsp":
            for name in (
                secret_references(entry.server.declaration) if entry.server else names_in(entry.resource.declaration)
            ):
                users[name].append(entry)
    return users
