"""Reads a workspace's lock file, and says how this machine differs from it."""

import asyncio
import os

from dsh_loadout.catalog.contents import content_of
from dsh_loadout.formats.lockfile import LOCK_FILE, Lock, read_lock, server_kind, server_label, with_folders
from dsh_loadout.formats.own_values import OwnValues
from dsh_loadout.formats.stored_state import ServerPolicy, State
from dsh_loadout.queries.sharing import SUPPLIED, holder_name, unset_names, with_timeouts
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
    suites = {key: (suite.options, options_here(state, key, suite.options, root)) for key, suite in lock.suites.items()}
    differences = [
        Difference("suites", key, "different" if key in contents else "missing")
        for key, (_, options) in suites.items()
        if contents.get(key) != lock.suites[key].content or state.installs[key].options != options
    ]
    pairs: list[tuple[Json, Json]] = list(suites.values())
    for key, config in lock.servers().items():
        entry, here = inventory.shared.get(key), server_here(inventory, key, config, root)
        pairs.append((config, here))
        if not (entry and entry.valid and with_timeouts(state, entry) == here):
            differences.append(Difference(server_kind(key), server_label(key), "different" if entry else "missing"))
    # A value that is written out in the user's own file need not be in the store.
    written_out = unset_names([shared for shared, _ in pairs]) - unset_names([here for _, here in pairs])
    at_hand = written_out.union(secrets.names, bridges.environment(environment))
    for key in sorted(filter(lock.governs, state.switches.keys() | lock.switches.keys())):
        if state.switches.get(key) != lock.switches.get(key):
            differences.append(Difference("switch", key, lock.switches.get(key) or "on"))
    return Drift(shorten(path), differences, [name for name in lock.secrets if name not in at_hand])


async def content_digests(inventory: Inventory, ids: list[str]) -> dict[str, str]:
    suites = {key: inventory.suites[key] for key in ids}
    return await asyncio.to_thread(lambda: {key: content_of(suite) for key, suite in suites.items()})


def server_here(inventory: Inventory, key: str, shared: Json, root: str) -> Json:
    """Returns a locked server as this machine should have it, with any values that the user has written out in it."""
    entry, state = inventory.shared.get(key), inventory.state
    if entry is None or not isinstance(entry.resource.declaration, dict):
        return shared
    # What a suite ships is not the user's value, and must not pass for the one that an override withholds.
    if entry.owner != "user" and not state.policies.get(key, ServerPolicy()).override:
        return shared
    return OwnValues(root, SUPPLIED).merged(holder_name(key), shared, with_timeouts(state, entry))


def options_here(state: State, key: str, shared: dict[str, str], root: str) -> dict[str, str]:
    """Returns a locked suite's options as this machine should have them, with the user's own for those withheld."""
    own, values = state.installs[key].options if key in state.installs else {}, OwnValues(root, SUPPLIED)
    return {
        name: own[name] if name in own and values.fit(text, own[name]) else with_folders(text, root)
        for name, text in shared.items()
    }
