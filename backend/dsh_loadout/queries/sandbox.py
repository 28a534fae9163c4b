"""Lists the hooks and servers that run a workspace's files, and whether the user has let each out of the sandbox."""

from collections.abc import Iterable, Iterator

from dsh_loadout.formats.hooks import parse_hook
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import Launcher
from dsh_loadout.state.lookup import find_entry
from dsh_loadout.state.sandboxes import is_let_out
from dsh_loadout.state.workspaces import real_folder
from dsh_loadout.wire.sandbox import Confinement


def confinements_of(inventory: Inventory, launcher: Launcher, key: str) -> list[Confinement]:
    entry = find_entry(inventory, key)
    projects = [entry.project] if entry.project else sorted(launcher.sandboxes.writable(None))
    return list(_confinements(inventory, launcher, entry, projects))


def confinements_in(inventory: Inventory, launcher: Launcher, workspace: str) -> list[Confinement]:
    location = inventory.visit(real_folder(workspace))
    return [
        confinement
        for entry in inventory.entries_at(location)
        if entry.server or entry.resource.kind == "hooks"
        for confinement in _confinements(inventory, launcher, entry, [entry.project or location.project])
    ]


def _confinements(
    inventory: Inventory, launcher: Launcher, entry: Entry, projects: Iterable[str]
) -> Iterator[Confinement]:
    state, resource = inventory.state, entry.resource
    if not (entry.valid and entry.trusted):
        return
    if resource.kind == "hooks":
        hook = parse_hook(resource.declaration, entry.id)
        confined = [exposed for each in projects if (exposed := launcher.sandboxes.exposure_of_hook(entry, hook, each))]
    else:
        confined = launcher.workspaces_whose_files_it_runs(entry, projects)
    for project in dict.fromkeys(confined):
        yield Confinement(
            id=entry.id,
            kind=resource.kind,
            name=entry.name,
            description=resource.description,
            workspace=project,
            let_out=is_let_out(state, entry, project),
        )
