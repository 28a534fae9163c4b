"""Writes a workspace's lock file."""

import os

from dsh_loadout.formats.stored_state import State
from dsh_loadout.operations.outcomes import reported
from dsh_loadout.operations.plain_values import with_marks
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.lock_draft import draft_lock
from dsh_loadout.queries.lock_file import lock_path
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.loadouts import Loadouts
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import read_if_present
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.sharing import Reported, WriteLock


async def write_lock(writer: Writer, loadouts: Loadouts, request: WriteLock) -> Reported:
    """Writes the file, and remembers in the same operation which values were marked plain."""
    path, before = lock_path(writer.inventory, request.workspace), writer.inventory.state
    operation = writer.activity.begin("lock", [shorten(os.path.dirname(path))])
    draft = await draft_lock(loadouts, writer.secrets, request)

    def plan(state: State) -> Change:
        if state is not before:
            raise Fault.FILE_CHANGED.refusal(writer.state_file.path)
        edit = FileEdit(draft.path, read_if_present(draft.path), draft.preview.text.encode())
        return Change(with_marks(state, draft.marks), (edit,))

    return reported(await writer.commit(operation, plan), draft.problems)
