"""Lets a hook or a server out of the sandbox in one workspace, or confines it again."""

from msgspec.structs import replace

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.stored_state import KnownFolder, State
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.sandbox import confinements_in
from dsh_loadout.state.launcher import Launcher, on_behalf_of
from dsh_loadout.state.lookup import look_up, require_approved
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.sandbox import SetConfinement


async def set_confinement(writer: Writer, launcher: Launcher, request: SetConfinement) -> Outcome:
    """Records the choice against the declaration as it is now, so that a changed one is confined again."""
    operation = writer.activity.begin("let-out" if request.let_out else "confine")

    def plan(state: State) -> Change:
        found = {each.id: each for each in confinements_in(writer.inventory, launcher, request.workspace)}
        (key,) = look_up([request.id], found, lambda: ((each.name, each.id) for each in found.values()))
        entry, project = writer.inventory.entries[key], found[key].workspace
        operation.set_subjects([shorten(project), entry.name])
        folder = state.folders.get(project, KnownFolder())
        let_out = {other: kept for other, kept in folder.let_out.items() if other != key}
        if request.let_out:
            let_out[key] = digest(require_approved(entry).resource.declaration)
        if let_out == folder.let_out:
            return Change(state)
        return Change(replace(state, folders=state.folders | {project: replace(folder, let_out=let_out)}))

    with on_behalf_of(request.environment):
        return await writer.commit(operation, plan)
