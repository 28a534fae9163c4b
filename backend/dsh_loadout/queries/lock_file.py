"""Reads a workspace's lock file, and says how this machine differs from it."""

import asyncio
import os

from dsh_loadout.catalog.contents import content_of
from dsh_loadout.formats.lockfile import LOCK_FILE, Lock, read_lock, server_kind, server_label, with_variables
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.queries.export import secret_names, without_secrets
from dsh_loadout.state.bridges import Bridges, Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.workspaces import real_folder
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import decode, is_inside, read_bytes
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import Difference, Drift


def lock_path(inventory: Inventory, workspace: str) -> str:
    root = inventory.visit(real_folder(workspace), afresh=False).root
    path = os.path.join(root, LOCK_FILE)
    # The model can make a link here, and we would write through it with the user's rights.
    if not is_inside(os.path.realpath(path), root):
        raise Fault.PATH_ESCAPES.refusal(shorten(path), path=LOCK_FILE)
    return path


def load_lock(path: str) -> Lock:
    if not os.path.exists(path):
        raise Fault.NO_LOCK.refusal(shorten(path))
    return read_lock(decode(read_bytes(path), path), shorten(path))


async def workspace_drift(
    inventory: Inventory, secrets: Secrets, bridges: Bridges, workspace: str, environment: Environment | None
) -> Drift:
    """Compares this machine with the lock file, without fetching. Anything that the file does not list is ignored."""
    path = lock_path(inventory, workspace)
    return (
        await drift_from(inventory, secrets, bridges, load_lock(path), path, environment)
        if os.path.exists(path)
        else Drift(None, [], [])
    )


async def drift_from(
    inventory: Inventory, secrets: Secrets, bridges: Bridges, lock: Lock, path: str, environment: Environment | None
) -> Drift:
    state, root = inventory.state, os.path.dirname(path)
    contents = await content_digests(inventory, [key for key in lock.suites if key in state.installs])
    differences = [
        Difference("suites", key, "different" if key in contents else "missing")
        for key, suite in lock.suites.items()
        if contents.get(key) != suite.content or with_variables(state.installs[key].options, root) != suite.options
    ]
    at_hand = set(secrets.names).union(bridges.environment(environment))
    for key, config in lock.servers().items():
        entry = inventory.shared.get(key)
        if entry and entry.valid and shared_declaration(inventory, secrets, entry, root) == config:
            # A secret that is written out in the user's own file need not be in the store.
            at_hand |= set(secret_names(config)) - set(secret_names(entry.resource.declaration))
        else:
            differences.append(Difference(server_kind(key), server_label(key), "different" if entry else "missing"))
    for key in sorted(filter(lock.governs, state.switches.keys() | lock.switches.keys())):
        if state.switches.get(key) != lock.switches.get(key):
            differences.append(Difference("switch", key, lock.switches.get(key) or "on"))
    return Drift(shorten(path), differences, [name for name in lock.secrets if name not in at_hand])


async def content_digests(inventory: Inventory, ids: list[str]) -> dict[str, str]:
    suites = {key: inventory.suites[key] for key in ids}
    return await asyncio.to_thread(lambda: {key: content_of(suite) for key, suite in suites.items()})


def shared_declaration(inventory: Inventory, secrets: Secrets, entry: Entry, root: str) -> Json:
    return with_variables(without_secrets(inventory, secrets, entry), root)
