"""The one way a change is made: plan, check, journal, write, show, confirm.

Other files are written first and the state file last. Whenever the daemon dies, the next one finds in the journal
either a change that is all there, and records it, or one that is not, and takes back its parts.
"""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.lockfile import LOCK_FILE
from dsh_loadout.state import stored
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.console import Console
from dsh_loadout.state.history import FileEdit, Record
from dsh_loadout.state.scopes import SCOPE_FILE
from dsh_loadout.state.stored import State
from dsh_loadout.system.locks import sibling_lock
from dsh_loadout.system.reading import read_if_present
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome

UNCHANGED = Outcome(True, "unchanged", None)


class Change(NamedTuple):
    """`secrets` are new to the store."""

    state: State
    files: tuple[FileEdit, ...] = ()
    secrets: Mapping[str, str] = {}


async def commit(console: Console, operation: Operation, plan: Callable[[State], Change]) -> Outcome:
    """`plan` runs while nothing else can change the state. It raises a `Refusal` to change nothing."""
    async with console.writing:
        old = await writable_state(console)
        change = plan(old)
        keys = stored.difference(old, change.state)
        files = [edit for edit in change.files if edit.before != edit.after]
        if not keys and not files:
            return UNCHANGED
        operation.raise_if_cancelled()
        record = Record(
            replace(operation.row, phase="done", progress=None, undoable=True), keys, files, list(change.secrets)
        )
        await carry_out(console, record, change.state, change.secrets)
    return Outcome(True, await console.bridges.confirm(), record.row)


async def writable_state(console: Console) -> State:
    await console.reread_state()
    if console.file.problem:
        raise Refusal(console.file.problem)
    return console.state


async def carry_out(console: Console, intent: Record, state: State, secrets: Mapping[str, str]) -> None:
    """Writes the intent's edits, of which `state` is the result. The caller holds the console's `writing`."""
    old = console.state
    await console.library.load(state)
    if await writable_state(console) is not old:
        raise Fault.FILE_CHANGED.refusal(console.file.path)
    console.history.announce(intent)
    try:
        console.servers.secrets.write(secrets)
        for edit in intent.files:
            _swap(Path(edit.path), edit.before, edit.after)
            if edit.executable:
                Path(edit.path).chmod(0o700)
        if intent.keys:
            console.file.write(state)
    except Refusal:
        _take_back(console, intent)
        console.history.settle()
        raise
    console.history.settle(_for_the_record(intent), console.file.content)
    if any(not edit.path.endswith((SCOPE_FILE, LOCK_FILE)) for edit in intent.files):
        await console.library.read_shelves()
        console.read_link()
        console.state = state
        console.publish_catalog()
    else:
        console.show(state)
        if intent.files:
            console.publish_workspaces()
    console.activity.publish()


def recover(console: Console) -> None:
    intent = console.history.unfinished()
    if intent is None:
        return
    has_keys = all(stored.value_of(console.file.state, edit) == edit.after for edit in intent.keys)
    if has_keys and (intent.keys or all(_holds(edit.path, edit.after) for edit in intent.files)):
        console.history.settle(_for_the_record(intent))
        return
    _take_back(console, intent)
    failed = replace(intent.row, phase="failed", undoable=False, problem=Fault.INTERRUPTED.at(intent.row.action))
    console.history.settle(Record(failed) if intent.row.phase == "done" else None)


def _for_the_record(intent: Record) -> Record:
    """What has been undone no longer needs its edits, nor the copies that they name."""
    return intent if intent.row.undoable else Record(intent.row)


def _swap(path: Path, expected: bytes | None, content: bytes | None) -> None:
    with sibling_lock(path):
        if read_if_present(path) != expected:
            raise Fault.FILE_CHANGED.refusal(path)
        write_atomically(path, content)


def _take_back(console: Console, intent: Record) -> None:
    with contextlib.suppress(Refusal):
        console.servers.secrets.write(dict.fromkeys(intent.secrets))
    for edit in reversed(intent.files):
        # A file that was not reached, or that someone has changed since, stays as it is.
        with contextlib.suppress(Refusal):
            if _holds(edit.path, edit.after):
                _swap(Path(edit.path), edit.after, edit.before)


def _holds(path: str, content: bytes | None) -> bool:
    try:
        return read_if_present(path) == content
    except Refusal:
        return False
