"""Adds the bridge to every harness profile, or takes it out again."""

from dsh_loadout.formats.stored_state import State
from dsh_loadout.harness import link
from dsh_loadout.operations.writer import Change, commit
from dsh_loadout.state.console import Console
from dsh_loadout.state.history import FileEdit
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import read_if_present
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetLinked


async def set_linked(console: Console, request: SetLinked) -> Outcome:
    path = console.home.patch_file
    operation = console.activity.begin("link" if request.linked else "unlink", [shorten(path)])

    def plan(state: State) -> Change:
        before = read_if_present(path)
        after = link.linked(before, path) if request.linked else link.unlinked(before, path)
        return Change(state, (FileEdit(str(path), before, after),))

    return await commit(console, operation, plan)
