"""Sets and removes secrets. The history gets a secret's name and never its value, so neither can be undone."""

from dsh_loadout.formats.variables import secret_references
from dsh_loadout.operations.commit import finish_earlier
from dsh_loadout.state.console import Console
from dsh_loadout.state.entries import Entry
from dsh_loadout.state.servers import Environment
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.servers import SecretRow


def list_secrets(console: Console) -> list[SecretRow]:
    names = sorted(console.servers.secrets.values)
    return [SecretRow(name, [entry.name for entry in users_of(console, name)]) for name in names]


async def set_secret(console: Console, name: str, value: str | None, environment: Environment | None) -> Outcome:
    """None removes it. Each server that uses it is connected again."""
    if value is None and name not in console.servers.secrets.values:
        raise Fault.NOT_FOUND.refusal(name, name=name)
    operation = console.activity.begin("remove-secret" if value is None else "set-secret")
    operation.concerns([name])
    async with console.writing:
        await finish_earlier(console)
        console.servers.secrets.write({name: value})
    for entry in users_of(console, name):
        console.servers.recheck(entry.id, environment)
    console.publish_daemon()
    row = console.activity.record(operation)
    return Outcome(True, await console.bridges.confirm(), row)


def users_of(console: Console, name: str) -> list[Entry]:
    entries = console.entries.values()
    return [entry for entry in entries if entry.server and name in secret_references(entry.server.declaration)]
