"""Lists the stored secrets and sign-ins by name, with what uses each, and what a removal would leave unused."""

from dsh_loadout.formats.addresses import origin_of, plain_address
from dsh_loadout.formats.ids import source_of
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.grant_store import GrantStore
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.lookup import find_server
from dsh_loadout.state.secret_owners import LOCAL, UNKNOWN, addresses_of, is_for, secret_users
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.wire.credentials import Credentials, SecretRow, SignInRow
from dsh_loadout.wire.problems import Fault


def credentials(inventory: Inventory, secrets: Secrets, grants: GrantStore) -> Credentials:
    users = _receivers(inventory, secrets)
    return Credentials(
        [_secret_row(secrets, name, users[name]) for name in sorted(secrets.names)],
        [_sign_in_row(inventory, key, address) for key, address in grants.sign_ins().items()],
    )


def left_by_server(inventory: Inventory, secrets: Secrets, grants: GrantStore, name: str) -> Credentials:
    """Returns the secrets and sign-ins that only this server uses."""
    entry = inventory.entries.get(name) or find_server(inventory, name)
    return _used_only_by(inventory, secrets, grants, {entry.id}, None)


def left_by_source(inventory: Inventory, secrets: Secrets, grants: GrantStore, source_id: str) -> Credentials:
    """Returns the secrets and sign-ins that only this source's suites use, or that were given for it."""
    if source_id not in inventory.state.sources:
        raise Fault.NOT_FOUND.refusal(source_id, name=source_id)
    ids = {key for key, entry in inventory.shared.items() if entry.root and source_of(entry.holder) == source_id}
    return _used_only_by(inventory, secrets, grants, ids, plain_address(inventory.state.sources[source_id].location))


def sign_in_users(inventory: Inventory, address: str) -> list[Entry]:
    """Returns the servers with a sign-in's address. Where a variable is a part of one's, its origin is enough."""
    return [
        entry
        for entry in inventory.servers
        if entry.server and entry.server.declaration.uses_oauth()
        for url in [plain_address(entry.server.declaration.url)]
        if url == address or ("${" in url and origin_of(url) in ("", origin_of(address)))
    ]


def _receivers(inventory: Inventory, secrets: Secrets) -> dict[str, list[Entry]]:
    """Returns what is given each secret, which leaves out what refers to one that was given for another address."""
    users = secret_users(inventory)
    return {
        name: [entry for entry in users[name] if is_for(secrets, name, addresses_of(inventory.state, entry))]
        for name in secrets.names
    }


def _used_only_by(
    inventory: Inventory, secrets: Secrets, grants: GrantStore, ids: set[str], address: str | None
) -> Credentials:
    users = _receivers(inventory, secrets)

    def is_left(entries: list[Entry], is_its: bool) -> bool:
        return (bool(entries) or is_its) and all(entry.id in ids for entry in entries)

    return Credentials(
        [
            _secret_row(secrets, name, users[name])
            for name in sorted(secrets.names)
            if is_left(users[name], secrets.given_for(name) == address)
        ],
        [
            _sign_in_row(inventory, key, signed_in_at)
            for key, signed_in_at in grants.sign_ins().items()
            if is_left(sign_in_users(inventory, signed_in_at), False)
        ],
    )


def _secret_row(secrets: Secrets, name: str, users: list[Entry]) -> SecretRow:
    owner = secrets.given_for(name)
    names = list(dict.fromkeys(entry.name for entry in users))
    return SecretRow(name, names, None if owner in ("", LOCAL, UNKNOWN) else owner, bool(owner))


def _sign_in_row(inventory: Inventory, key: str, address: str) -> SignInRow:
    return SignInRow(key, address, [entry.name for entry in sign_in_users(inventory, address)])
