"""Adds the bridge to every harness profile, or takes it out again."""

from dsh_loadout.formats.stored_state import State
from dsh_loadout.harness import link
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.state.history import FileEdit
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import read_if_present
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetLinked


async def set_linked(writer: Writer, request: SetLinked) -> Outcome:
    path = writer.home.patch_file
    operation = writer.activity.begin("link" if request.linked else "unlink", [shorten(path)])

    def plan(state: State) -> Change:
        before = read_if_present(path)
        after = link.linked(before, path) if request.linked else link.unlinked(before, path)
        return Change(state, (FileEdit(str(path), before, after),))

    return await writer.commit(operation, plan)
