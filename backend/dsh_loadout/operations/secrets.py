"""Sets and removes secrets, and signs out. The history gets only names, so none of these can be undone."""

import asyncio
import contextlib
from collections.abc import Iterable

from dsh_loadout.formats.servers import Declaration
from dsh_loadout.operations.outcomes import UNCHANGED, confirmed
from dsh_loadout.operations.writer import Writer
from dsh_loadout.queries.secrets import sign_in_users
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.state.bridges import Environment
from dsh_loadout.state.grant_store import GrantStore
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.language_servers import LanguageServers
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.secret_owners import addresses_of, bind_old_options, bind_options, is_for, secret_users
from dsh_loadout.system.environment import scrub
from dsh_loadout.wire.credentials import Forget, SetSecret
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome

# Signing out succeeds here even if the authorization server does not answer.
REVOKING_SECONDS = 5


async def set_secret(writer: Writer, servers: McpServers, languages: LanguageServers, request: SetSecret) -> Outcome:
    """Stores a secret. A new value is for whom the old one was, unless something else is asking for it."""
    name, inventory, secrets = request.name, writer.inventory, writer.secrets
    operation = writer.activity.begin("set-secret", [name])
    await encrypt_old_files(writer, servers.grants, request.environment)
    await secrets.prepare_to_write(request.environment)
    async with writer.exclusive():
        users = secret_users(inventory)[name]
        is_same = all(is_for(secrets, name, addresses_of(inventory.state, entry)) for entry in users)
        owner = secrets.given_for(name) if users and is_same else ""
        secrets.write({name: request.value})
        secrets.bind({name: owner})
        bind_options(inventory, secrets)
    restart_users(inventory, servers, languages, [name], request.environment)
    return await confirmed(writer.bridges, writer.activity.record(operation))


async def forget(writer: Writer, servers: McpServers, languages: LanguageServers, request: Forget) -> Outcome:
    """Removes secrets and sign-ins. Neither needs the key, so this works with the keychain locked or gone."""
    inventory, secrets, sign_ins = writer.inventory, writer.secrets, servers.grants.sign_ins()
    for name in [*(set(request.secrets) - secrets.names), *(set(request.sign_ins) - sign_ins.keys())]:
        raise Fault.NOT_FOUND.refusal(name, name=name)
    row = None
    if request.secrets:
        operation = writer.activity.begin("remove-secret", request.secrets)
        await encrypt_old_files(writer, servers.grants, request.environment)
        async with writer.exclusive():
            secrets.write(dict.fromkeys(request.secrets))
        restart_users(inventory, servers, languages, request.secrets, request.environment)
        row = writer.activity.record(operation)
    if request.sign_ins:
        operation = writer.activity.begin("sign-out", [sign_ins[key] for key in request.sign_ins])
        for key in request.sign_ins:
            await _revoke(servers, key, writer.bridges.environment(request.environment))
            servers.grants.remove(key)
            for entry in sign_in_users(inventory, sign_ins[key]):
                servers.recheck(entry.id, request.environment)
        row = writer.activity.record(operation)
    return await confirmed(writer.bridges, row) if row else UNCHANGED


async def encrypt_old_files(writer: Writer, grants: GrantStore, environment: Environment | None = None) -> None:
    """Encrypts the secrets and the sign-ins that release 0.1.0 kept in clear."""
    if writer.home.clear_secrets_file.exists():
        names = list(writer.secrets.in_clear)
        await writer.secrets.prepare_to_write(environment)
        bind_old_options(writer.inventory, writer.secrets, names)
    await grants.encrypt_those_in_clear()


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


async def _revoke(servers: McpServers, sign_in: str, environment: Environment) -> None:
    with contextlib.suppress(Refusal, TimeoutError):
        async with asyncio.timeout(REVOKING_SECONDS):
            declaration = Declaration(transport="http", url=await servers.grants.url_of(sign_in))
            launch = Launch(
                name="", key="", declaration=declaration, environment=scrub(environment), secrets=[], startup_seconds=0
            )
            await (await servers.pool.grants()).revoke(launch)
