"""Gives a secret only to the source or the server that it was given for.

A secret that the user set by name, for nothing in particular, goes to whatever refers to it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from dsh_loadout.catalog.options import secret_name
from dsh_loadout.formats.addresses import origin_of, plain_address
from dsh_loadout.formats.ids import source_of
from dsh_loadout.formats.stored_state import State
from dsh_loadout.formats.variables import names_in
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.wire.kinds import is_server

# These stand for a local server, which has no address to hold a secret to, and for a source that is not known.
LOCAL, UNKNOWN = "local", "unknown"
_OPTION_NAME = re.compile(r"SUITE_\w+_[0-9A-F]{6}")


def source_address(state: State, suite_id: str) -> str:
    return plain_address(state.sources[source_of(suite_id)].location)


def addresses_of(state: State, entry: Entry, url: str | None = None) -> list[str]:
    """Returns the address of an entry's source and that of its server, whichever it has. A draft has another `url`."""
    source = [source_address(state, entry.holder)] if entry.owner == "suite" else []
    return [*source, origin_of(entry.server.declaration.url if url is None and entry.server else url or "")]


def is_for(secrets: Secrets, name: str, addresses: Iterable[str]) -> bool:
    """Tells whether a secret is stored, and may go to something with these addresses."""
    return name in secrets.names and secrets.given_for(name) in ("", LOCAL, *addresses)


def has_answer(secrets: Secrets, state: State, suite_id: str, option: str) -> bool:
    return is_for(secrets, secret_name(suite_id, option), [source_address(state, suite_id)])


def secret_users(inventory: Inventory) -> defaultdict[str, list[Entry]]:
    """Returns the servers that refer to each name, and the hooks that are given it as their suite's option."""
    users = defaultdict(list)
    for entry in inventory.entries.values():
        if is_server(entry.resource.kind):
            for name in names_in(entry.server.config if entry.server else entry.resource.declaration) | _bearer(entry):
                users[name].append(entry)
        elif entry.resource.kind == "hooks" and entry.owner == "suite":
            for option in (each for each in inventory.options_of(entry.holder) if each.sensitive):
                users[secret_name(entry.holder, option.key)].append(entry)
    return users


def bind_new_secrets(inventory: Inventory, secrets: Secrets, names: Iterable[str]) -> None:
    """Records whom the secrets of an operation were given for, once it is in force."""
    options, users = _option_owners(inventory, inventory.state.installs), secret_users(inventory)
    owners = {}
    for name in names:
        origins = {origin_of(entry.server.declaration.url) if entry.server else "" for entry in users[name]}
        owners[name] = options.get(name) or (len(origins) == 1 and origins.pop()) or LOCAL
    secrets.bind(owners)


def bind_options(inventory: Inventory, secrets: Secrets) -> None:
    """Gives an installed suite's source those of its answers that belong to nobody yet."""
    if unbound := {name for name in secrets.names if _OPTION_NAME.fullmatch(name) and not secrets.given_for(name)}:
        owners = _option_owners(inventory, inventory.state.installs)
        secrets.bind({name: owners[name] for name in unbound & owners.keys()})


def bind_old_options(inventory: Inventory, secrets: Secrets, names: Iterable[str]) -> None:
    """Gives each answer that release 0.1.0 stored to the source that offers its suite. If none does, nobody gets it."""
    owners = _option_owners(inventory, inventory.suites)
    secrets.bind({name: owners.get(name, UNKNOWN) for name in names if _OPTION_NAME.fullmatch(name)})


def _option_owners(inventory: Inventory, suite_ids: Iterable[str]) -> dict[str, str]:
    return {
        secret_name(key, option.key): source_address(inventory.state, key)
        for key in suite_ids
        for option in inventory.options_of(key)
        if option.sensitive
    }


def _bearer(entry: Entry) -> set[str]:
    return names_in(entry.server.declaration.headers) if entry.server else set()
