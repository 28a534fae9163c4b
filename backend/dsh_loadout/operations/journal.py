"""Writes a change's files so that all of it is there, or none.

Other files are written first and the state file last. Whenever the daemon dies, the next one finds in the journal
either a change that is all there, and records it, or one that is not, and takes back its parts.
"""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from dsh_loadout.formats.stored_state import State
from dsh_loadout.state import key_edits
from dsh_loadout.state.history import FileEdit, History, Record
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.state_file import StateFile
from dsh_loadout.system.home import Home
from dsh_loadout.system.reading import is_inside, read_if_present
from dsh_loadout.system.sibling_locks import release_abandoned, sibling_lock
from dsh_loadout.system.spare_files import drop_spare, keep_spare, put_back, spare_of
from dsh_loadout.system.writing import remove_unfinished, write_atomically
from dsh_loadout.wire.problems import Fault, Refusal


class Journal:
    def __init__(self, home: Home, history: History, file: StateFile, secrets: Secrets) -> None:
        self._home, self._history, self._file, self._secrets = home, history, file, secrets

    def write(self, intent: Record, state: State, secrets: Mapping[str, str]) -> None:
        """Writes and records the intent's edits, of which `state` is the result."""
        for edit in intent.files:
            _require_unchanged(edit)
        # A spare that outlived its journal would be taken for this change's.
        drop_spare(self._home.secrets_file)
        self._history.announce(intent)
        self._write_files(intent, state, secrets)
        self._tidy(intent, is_done=True)
        self._history.conclude(_for_the_record(intent), self._file.content)

    def recover(self) -> None:
        """Clears up after a daemon that was killed. What cannot be taken back yet is tried before the next change."""
        for folder in (self._home.root, self._home.backups, self._home.listings):
            remove_unfinished(folder)
        with contextlib.suppress(Refusal):
            self.finish()

    def finish(self) -> bool:
        """Records or takes back a change that was cut short. Returns whether it could."""
        if (intent := self._history.unfinished) is None or intent.sealed:
            return False
        for edit in intent.files:
            target = Path(os.path.realpath(edit.path))
            remove_unfinished(target.parent, {target.name, spare_of(target).name})
        for path in (shared := self._shared_with_harness(intent)):
            release_abandoned(path)
        has_keys = all(key_edits.value_of(self._file.state, edit) == edit.after for edit in intent.keys)
        if has_keys and (intent.keys or all(_holds(edit.path, edit.after) for edit in intent.files)):
            self._tidy(intent, is_done=True)
            self._history.conclude(_for_the_record(intent))
            return True
        with contextlib.ExitStack() as locks:
            for path in shared:
                locks.enter_context(sibling_lock(path))
            self._take_back(intent, intent.files)
        self._tidy(intent, is_done=False)
        failed = replace(intent.row, phase="failed", undoable=False, problem=Fault.INTERRUPTED.at(intent.row.action))
        self._history.conclude(Record(failed) if intent.row.phase == "done" else None)
        return True

    def _write_files(self, intent: Record, state: State, secrets: Mapping[str, str]) -> None:
        written: list[FileEdit] = []
        with contextlib.ExitStack() as locks:
            try:
                for path in self._shared_with_harness(intent):
                    locks.enter_context(sibling_lock(path))
                if secrets:
                    keep_spare(self._home.secrets_file)
                    self._secrets.write(secrets)
                for edit in intent.files:
                    keep_spare(Path(edit.path))
                    _require_unchanged(edit)
                    write_atomically(Path(edit.path), edit.after, mode=edit.mode)
                    written.append(edit)
                if intent.keys:
                    self._file.write(state)
            except Exception:
                # If this fails too, the journal stays open.
                with contextlib.suppress(Refusal):
                    self._take_back(intent, written)
                    locks.close()
                    self._tidy(intent, is_done=False)
                    self._history.conclude()
                raise

    def _shared_with_harness(self, intent: Record) -> list[Path]:
        """Returns the files to lock. Beside any other file, one that ends in `.lock` may be the user's own."""
        return [path for edit in intent.files if (path := Path(edit.path)).name == self._home.patch_file.name]

    def _take_back(self, intent: Record, edits: list[FileEdit]) -> None:
        for edit in reversed(edits):
            path = Path(edit.path)
            # A file that was not reached, or that someone has changed since, stays as it is.
            if not _holds(path, edit.after):
                continue
            if edit.before is not None and _holds(spare_of(path), edit.before):
                put_back(path)
            else:
                write_atomically(path, edit.before, mode=edit.mode)
        if spare_of(self._home.secrets_file).exists():
            put_back(self._home.secrets_file)
            self._secrets.reread()
        elif intent.row.undoable:
            self._secrets.write({name: None for name in intent.secrets if name in self._secrets.names})

    def _tidy(self, intent: Record, *, is_done: bool) -> None:
        for path in (self._home.secrets_file, *(Path(edit.path) for edit in intent.files)):
            drop_spare(path)
        # The folders that a change made go with it, whether it is undone or fails.
        if is_done != intent.row.undoable:
            for edit in intent.files:
                _remove_empty_folders(edit.path, str(self._home.agents))


def _for_the_record(intent: Record) -> Record:
    """Returns what the history keeps. An undone operation no longer needs its edits, nor the copies that they name."""
    return intent if intent.row.undoable else Record(intent.row, secrets=intent.secrets)


def _require_unchanged(edit: FileEdit) -> None:
    if read_if_present(edit.path) != edit.before:
        raise Fault.FILE_CHANGED.refusal(edit.path)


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
