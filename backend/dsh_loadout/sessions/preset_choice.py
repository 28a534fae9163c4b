"""Reads and changes a session's choice of preset."""

from dsh_loadout.operations.outcomes import confirmed
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.loadouts import Loadouts
from dsh_loadout.state.lookup import find_preset
from dsh_loadout.state.session_store import PresetCopy, SessionRecord
from dsh_loadout.state.workspaces import real_folder
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.workspaces import Choice, ChoosePreset, SessionChoice


def session_choice(loadouts: Loadouts, sessions: LiveSessions, session_id: str, workspace: str | None) -> SessionChoice:
    session = sessions.store.get(session_id) or SessionRecord()
    problem = session.problem
    if session.scope is None and workspace:
        scope = loadouts.scope_at(loadouts.inventory.visit(real_folder(workspace), afresh=False)).scope
        problem = scope.problem if scope else None
    presets = sorted(
        (Choice(key, preset.name) for key, preset in loadouts.inventory.state.presets.items()),
        key=lambda choice: choice.name.casefold(),
    )
    return SessionChoice(Choice(session.chosen.id, session.chosen.name) if session.chosen else None, presets, problem)


async def choose_session_preset(
    sessions: LiveSessions, inventory: Inventory, bridges: Bridges, request: ChoosePreset
) -> Outcome:
    """Gives a session its own copy of a preset. The choice belongs to the session, so it is not in the history."""
    copy = None
    if request.preset:
        key = find_preset(inventory.state, request.preset)
        preset = inventory.state.presets[key]
        copy = PresetCopy(key, preset.name, sessions.store.keep(preset.selection))
    sessions.choose(request.session, copy)
    return await confirmed(bridges, None)
