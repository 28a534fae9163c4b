"""Takes back one operation, or goes back to the last good state.

The state file is undone key by key, so an old operation can be undone while later, unrelated ones stay.
"""

import contextlib
import time

from msgspec.structs import replace

from dsh_loadout.formats.ids import source_of
from dsh_loadout.formats.variables import names_in
from dsh_loadout.operations.outcomes import UNCHANGED, confirmed
from dsh_loadout.operations.writer import Writer
from dsh_loadout.state import key_edits
from dsh_loadout.state.activity import Activity
from dsh_loadout.state.history import FileEdit, Record
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.key_edits import KeyEdit
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import read_if_present
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Undo


async def undo_operation(writer: Writer, request: Undo) -> Outcome:
    async with writer.exclusive():
        state = await writer.writable_state()
        record = await writer.sealer.opened(_undoable(writer.activity, request.id))
        changed = [edit.key for edit in record.keys if key_edits.value_of(state, edit) != edit.after]
        changed += [shorten(edit.path) for edit in record.files if read_if_present(edit.path) != edit.after]
        keys = [KeyEdit(edit.section, edit.key, edit.after, edit.before) for edit in record.keys]
        earlier = key_edits.edited(state, keys)
        # A suite cannot outlive its source.
        changed += [source_of(key) for key in earlier.installs if source_of(key) not in earlier.sources]
        if changed:
            raise Fault.UNDO_CONFLICT.refusal(record.row.id, name=changed[0])
        files = [FileEdit(edit.path, edit.after, edit.before, edit.mode) for edit in record.files]
        row = replace(record.row, phase="undone", undoable=False)
        await writer.carry_out(Record(row, keys, files, record.secrets), earlier, {})
        forget_secrets(writer.inventory, writer.secrets, writer.activity)
    return await confirmed(writer.bridges, row)


async def restore_state(writer: Writer) -> Outcome:
    """Replaces a damaged state file with the last good state, and keeps the damaged file beside it."""
    async with writer.reloader.lock:
        await writer.reloader.reread_state()
        file = writer.state_file
        if file.problem is None:
            return UNCHANGED
        if file.problem.code is Fault.STATE_TOO_NEW:
            raise Refusal(file.problem)
        if not file.known:
            raise Fault.NO_GOOD_STATE.refusal(file.path)
        damaged = file.path.resolve()
        aside = damaged.with_name(f"{damaged.name}.damaged-{time.time_ns()}")
        try:
            # A second name, not a move: there is never a moment with no state file, which would read as empty.
            aside.hardlink_to(damaged)
        except OSError as error:
            raise Fault.UNWRITABLE.refusal(aside, reason=error.strerror) from error
        file.write(file.state)
        operation = writer.activity.begin("restore", [shorten(aside)])
        row = writer.activity.record(operation)
        writer.inventory.rebuild()
    return await confirmed(writer.bridges, row)


def _undoable(activity: Activity, operation_id: str | None) -> Record:
    records = activity.history.records
    if operation_id is not None and operation_id not in records:
        raise Fault.NOT_FOUND.refusal(operation_id, name=operation_id)
    for record in [records[operation_id]] if operation_id else reversed(records.values()):
        if record.row.undoable:
            return record
    raise Fault.NOTHING_TO_UNDO.refusal(operation_id or "history")


def forget_secrets(inventory: Inventory, secrets: Secrets, activity: Activity) -> None:
    """Removes the secrets that undone operations stored, unless the user has set one since or something refers to it.

    Their names stay in the history until this has worked, so that neither a crash nor a full disk leaves them behind.
    """
    records = list(activity.history.records.values())
    for record in (each for each in records if each.secrets and each.row.phase == "undone"):
        later = [each for each in records if each.row.at > record.row.at]
        wanted = {name for each in later if each.row.action == "set-secret" for name in each.row.subjects}
        wanted |= {name for each in later if each.row.undoable for name in each.secrets}
        wanted |= names_in([entry.resource.declaration for entry in inventory.entries.values()])
        with contextlib.suppress(Refusal):
            secrets.write(
                {name: None for name in record.secrets if name in secrets.names - wanted - secrets.in_clear.keys()}
            )
            activity.history.settle(Record(record.row))
