"""Overrides the model that a persona runs on."""

from msgspec.structs import replace

from dsh_loadout.formats.stored_state import State, without
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.state.lookup import find_resource
from dsh_loadout.wire.documents import SetRoute
from dsh_loadout.wire.replies import Outcome


async def set_route(writer: Writer, request: SetRoute) -> Outcome:
    operation = writer.activity.begin("set-route")

    def plan(state: State) -> Change:
        entry = find_resource(writer.inventory, "personas", request.id)
        operation.set_subjects([entry.name])
        state = without(state, ["routes"], entry.id.__eq__)
        return Change(replace(state, routes=state.routes | {entry.id: request.route}) if request.route else state)

    return await writer.commit(operation, plan)
