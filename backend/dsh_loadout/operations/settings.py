"""Changes settings. One that is at its default is not stored."""

import msgspec
from msgspec.structs import replace

from dsh_loadout.formats.stored_state import DEFAULT_SETTINGS, State
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetSettings


async def set_settings(writer: Writer, request: SetSettings) -> Outcome:
    given = msgspec.to_builtins(request)
    operation = writer.activity.begin("change-settings", list(given))

    def plan(state: State) -> Change:
        every = state.settings | given
        chosen = {name: value for name, value in every.items() if value not in (None, DEFAULT_SETTINGS.get(name))}
        return Change(replace(state, settings=chosen))

    return await writer.commit(operation, plan)
