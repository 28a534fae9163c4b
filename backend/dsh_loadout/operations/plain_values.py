"""Remembers which values the user has said are no secrets, while they were sharing them."""

from collections.abc import Mapping

from dsh_loadout.formats.stored_state import State
from dsh_loadout.operations.mcp_servers import with_policy
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.export import draft_export
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.servers import Policy
from dsh_loadout.wire.sharing import ShareChoices


async def remember_export(writer: Writer, views: ServerViews, choices: ShareChoices) -> Outcome:
    before = writer.inventory.state
    draft, _ = await draft_export(views, writer.secrets, choices)
    operation = writer.activity.begin("edit-server", [item.name for item in draft.items if item.id in draft.marks])

    def plan(state: State) -> Change:
        if state is not before:
            raise Fault.FILE_CHANGED.refusal(writer.state_file.path)
        return Change(with_marks(state, draft.marks))

    return await writer.commit(operation, plan)


def with_marks(state: State, marks: Mapping[str, list[str]]) -> State:
    for key, plain in marks.items():
        state = with_policy(state, key, Policy(), plain=plain)
    return state
