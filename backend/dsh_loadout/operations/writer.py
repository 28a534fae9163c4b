"""The one way a change is made: plan, check, journal, write, show, confirm.

Other files are written first and the state file last. Whenever the daemon dies, the next one finds in the journal
either a change that is all there, and records it, or one that is not, and takes back its parts.
"""

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.lockfile import LOCK_FILE
from dsh_loadout.formats.stored_state import State
from dsh_loadout.operations.outcomes import UNCHANGED, confirmed
from dsh_loadout.state import key_edits
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.console import Console
from dsh_loadout.state.history import FileEdit, Record
from dsh_loadout.state.scopes import SCOPE_FILE
from dsh_loadout.system.reading import is_inside, read_if_present
from dsh_loadout.system.sibling_locks import release_abandoned, sibling_lock
from dsh_loadout.system.spare_files import drop_spare, keep_spare, put_back, spare_of
from dsh_loadout.system.writing import mode_of, remove_unfinished, write_atomically
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome


class Change(NamedTuple):
    """`secrets` go into the store."""

    state: State
    files: tuple[FileEdit, ...] = ()
    secrets: Mapping[str, str] = {}


async def commit(console: Console, operation: Operation, plan: Callable[[State], Change]) -> Outcome:
    """`plan` runs while nothing else can change the state. It raises a `Refusal` to change nothing."""
    async with console.writing:
        old = await writable_state(console)
        change = plan(old)
        keys = key_edits.difference(old, change.state)
        files = [
            replace(edit, mode=mode_of(edit.path)) if edit.after is None else edit
            for edit in change.files
            if edit.before != edit.after
        ]
        if not keys and not files:
            # One write is whole or absent by itself.
            console.servers.secrets.write(change.secrets)
            return UNCHANGED
        operation.raise_if_cancelled()
        added = [name for name in change.secrets if name not in console.servers.secrets.values]
        record = Record(replace(operation.row, phase="done", progress=None, undoable=True), keys, files, added)
        await carry_out(console, record, change.state, change.secrets)
    return await confirmed(console, record.row)


async def writable_state(console: Console) -> State:
    await finish_earlier(console)
    await console.reread_state()
    if console.file.problem:
        raise Refusal(console.file.problem)
    return console.state


async def finish_earlier(console: Console) -> None:
    """No change is made on top of one that could not be taken back. The caller holds the console's `writing`."""
    if intent := console.history.unfinished:
        _finish(console, intent)
        await console.library.read_user_folders()
        console.read_link()
        console.publish_catalog()
        console.activity.publish()


async def carry_out(console: Console, intent: Record, state: State, secrets: Mapping[str, str]) -> None:
    """Writes the intent's edits, of which `state` is the result. The caller holds the console's `writing`."""
    old = console.state
    await console.library.load(state)
    if await writable_state(console) is not old:
        raise Fault.FILE_CHANGED.refusal(console.file.path)
    for edit in intent.files:
        _require_unchanged(edit)
    # One that outlived its journal would be taken for this change's.
    drop_spare(console.home.secrets_file)
    console.history.announce(intent)
    _write(console, intent, state, secrets)
    _tidy(console, intent, is_done=True)
    console.history.conclude(_for_the_record(intent), console.file.content)
    if any(not edit.path.endswith((SCOPE_FILE, LOCK_FILE)) for edit in intent.files):
        await console.library.read_user_folders()
        console.read_link()
        console.state = state
        console.publish_catalog()
    else:
        console.show(state)
        if intent.files:
            console.publish_workspaces()
    console.activity.publish()


def recover(console: Console) -> None:
    """Clears up after a daemon that was killed. What cannot be taken back yet is tried again before the next change."""
    home = console.home
    for folder in (home.root, home.backups, home.listings):
        remove_unfinished(folder)
    if intent := console.history.unfinished:
        with contextlib.suppress(Refusal):
            _finish(console, intent)


def _write(console: Console, intent: Record, state: State, secrets: Mapping[str, str]) -> None:
    written: list[FileEdit] = []
    with contextlib.ExitStack() as locks:
        try:
            for path in _shared_with_harness(console, intent):
                locks.enter_context(sibling_lock(path))
            if secrets:
                keep_spare(console.home.secrets_file)
                console.servers.secrets.write(secrets)
            for edit in intent.files:
                keep_spare(Path(edit.path))
                _require_unchanged(edit)
                write_atomically(Path(edit.path), edit.after, mode=edit.mode)
                written.append(edit)
            if intent.keys:
                console.file.write(state)
        except Exception:
            # If this fails too, the journal stays open.
            with contextlib.suppress(Refusal):
                _take_back(console, intent, written)
                locks.close()
                _tidy(console, intent, is_done=False)
                console.history.conclude()
            raise


def _finish(console: Console, intent: Record) -> None:
    for edit in intent.files:
        target = Path(os.path.realpath(edit.path))
        remove_unfinished(target.parent, {target.name, spare_of(target).name})
    for path in (shared := _shared_with_harness(console, intent)):
        release_abandoned(path)
    has_keys = all(key_edits.value_of(console.file.state, edit) == edit.after for edit in intent.keys)
    if has_keys and (intent.keys or all(_holds(edit.path, edit.after) for edit in intent.files)):
        _tidy(console, intent, is_done=True)
        console.history.conclude(_for_the_record(intent))
        return
    with contextlib.ExitStack() as locks:
        for path in shared:
            locks.enter_context(sibling_lock(path))
        _take_back(console, intent, intent.files)
    _tidy(console, intent, is_done=False)
    failed = replace(intent.row, phase="failed", undoable=False, problem=Fault.INTERRUPTED.at(intent.row.action))
    console.history.conclude(Record(failed) if intent.row.phase == "done" else None)


def _shared_with_harness(console: Console, intent: Record) -> list[Path]:
    """Only these are locked. Beside any other file, one that ends in `.lock` may be the user's own."""
    return [path for edit in intent.files if (path := Path(edit.path)).name == console.home.patch_file.name]


def _for_the_record(intent: Record) -> Record:
    """What has been undone no longer needs its edits, nor the copies that they name."""
    return intent if intent.row.undoable else Record(intent.row, secrets=intent.secrets)


def _require_unchanged(edit: FileEdit) -> None:
    if read_if_present(edit.path) != edit.before:
        raise Fault.FILE_CHANGED.refusal(edit.path)


def _take_back(console: Console, intent: Record, edits: list[FileEdit]) -> None:
    for edit in reversed(edits):
        path = Path(edit.path)
        # A file that was not reached, or that someone has changed since, stays as it is.
        if not _holds(path, edit.after):
            continue
        if edit.before is not None and _holds(spare_of(path), edit.before):
            put_back(path)
        else:
            write_atomically(path, edit.before, mode=edit.mode)
    secrets = console.servers.secrets
    if spare_of(console.home.secrets_file).exists():
        put_back(console.home.secrets_file)
        secrets.reread()
    elif intent.row.undoable:
        secrets.write({name: None for name in intent.secrets if name in secrets.values})


def _tidy(console: Console, intent: Record, *, is_done: bool) -> None:
    for path in (console.home.secrets_file, *(Path(edit.path) for edit in intent.files)):
        drop_spare(path)
    # The folders that a change made go with it, whether it is undone or fails.
    if is_done != intent.row.undoable:
        for edit in intent.files:
            _remove_empty_folders(edit.path, str(console.home.agents))


def _remove_empty_folders(path: str, top: str) -> None:
    with contextlib.suppress(OSError):
        while (path := os.path.dirname(path)) != top and is_inside(path, top):
            with contextlib.suppress(FileNotFoundError):
                os.rmdir(path)


def _holds(path: str | Path, content: bytes | None) -> bool:
    try:
        return read_if_present(path) == content
    except Refusal:
        return False
