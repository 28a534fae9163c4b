"""Keeps stored secrets out of our other files, where one may have stood before it was moved to the store."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Collection, Iterator

import msgspec
from msgspec.structs import replace

from dsh_loadout.formats.credentials import credentials_in
from dsh_loadout.formats.redaction import mask_known
from dsh_loadout.state.history import KEPT_OPERATIONS, FileEdit, History, Record
from dsh_loadout.state.key_edits import KeyEdit
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.home import Home
from dsh_loadout.system.reading import read_bytes
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.problems import Refusal

_DECLARING_SECTIONS = ("settings", "policies", "sources")
_DECLARING_FILES = ("mcp.json", "lsp.json", "hooks.json", ".patch.yml")


class Sealer:
    """Encrypts the history's edits that hold a stored value or a credential, so that undo still restores them."""

    def __init__(self, home: Home, history: History, secrets: Secrets) -> None:
        self._home, self._history, self._secrets = home, history, secrets
        self._incoming: Collection[str] = ()
        self._swept: set[str] = set()
        self._suspects: deque[int] = deque(maxlen=4 * KEPT_OPERATIONS)
        history.seal = self._sealed
        secrets.key.users.append(self._has_sealed_journal)
        secrets.changed.connect(self._sweep_for_new_values)

    @contextlib.contextmanager
    def expecting(self, values: Collection[str]) -> Iterator[None]:
        """Treats these as stored within the block, since the journal is written before the store is."""
        self._incoming = values
        try:
            yield
        finally:
            self._incoming = ()

    async def expect_credentials_in(self, record: Record) -> bool:
        """Has the edits sealed that hold a plain credential, stored or not. Says whether there are any.

        With the keychain locked they stay in clear, as they are in the user's own file.
        """
        suspects = [hash(each) for each in _declarations_in(record) if credentials_in(each.decode(errors="replace"))]
        self._suspects.extend(suspects)
        if suspects and not self._secrets.key.problem:
            with contextlib.suppress(Refusal):
                await self._secrets.key.load()
        return bool(suspects)

    async def seal_old_credentials(self) -> None:
        """Goes once through the records that release 0.1.0 left."""
        if not self._history.has_been_searched:
            is_found = False
            for record in list(self._history.records.values()):
                is_found |= await self.expect_credentials_in(record)
                await asyncio.sleep(0)
            if is_found:
                self._history.seal_again()
            self._history.has_been_searched = not is_found or self._secrets.key.is_loaded

    async def opened(self, record: Record) -> Record:
        if not record.sealed:
            return record
        await self._secrets.key.load()
        keys, files = list(record.keys), list(record.files)
        for token in record.sealed:
            content = self._secrets.key.decrypt(token, self._home.history_file)
            more_keys, more_files = msgspec.json.decode(content, type=tuple[list[KeyEdit], list[FileEdit]])
            keys, files = keys + more_keys, files + more_files
        return replace(record, keys=keys, files=files, sealed=[])

    def sweep(self) -> None:
        """Goes through the history and the backups of the harness's patch file. A backup is masked."""
        if self._secrets.key.is_loaded and (values := self._secrets.known):
            self._swept = set(values)
            self._history.seal_again()
            self.mask_backups()

    def mask_backups(self) -> None:
        values = self._secrets.known
        for path in self._home.backups.glob("*") if values else ():
            with contextlib.suppress(Refusal):
                text = read_bytes(path).decode(errors="surrogateescape")
                if (masked := mask_known(text, values)) != text:
                    write_atomically(path, masked.encode(errors="surrogateescape"))

    def _sweep_for_new_values(self) -> None:
        # A change that is under way sweeps when it is over, once the last good state is its own.
        if not self._incoming and not self._swept.issuperset(self._secrets.known):
            self.sweep()

    def _has_sealed_journal(self) -> bool:
        return bool(self._history.unfinished and self._history.unfinished.sealed)

    def _sealed(self, record: Record) -> Record:
        if not (self._secrets.key.is_loaded and (record.keys or record.files)):
            return record
        values, suspected = [*self._secrets.known, *self._incoming], set(self._suspects)
        if not (values or suspected):
            return record

        def holds_any(*contents: bytes | None) -> bool:
            text = b"\0".join(filter(None, contents)).decode(errors="replace")
            return not suspected.isdisjoint(map(hash, contents)) or mask_known(text, values) != text

        files = [edit for edit in record.files if holds_any(edit.before, edit.after)]
        # One look at all the keys is quicker than one at each, and an install has thousands.
        suspects = record.keys if holds_any(msgspec.json.encode(record.keys)) else _declaring(record.keys)
        keys = [edit for edit in suspects if holds_any(_content_of(edit))]
        if not (keys or files):
            return record
        return replace(
            record,
            keys=[edit for edit in record.keys if edit not in keys],
            files=[edit for edit in record.files if edit not in files],
            sealed=[*record.sealed, self._secrets.key.encrypt(msgspec.json.encode([keys, files]))],
        )


def _declaring(keys: list[KeyEdit]) -> list[KeyEdit]:
    return [edit for edit in keys if edit.section in _DECLARING_SECTIONS]


def _content_of(edit: KeyEdit) -> bytes:
    return msgspec.json.encode([edit.before, edit.after])


def _declarations_in(record: Record) -> Iterator[bytes]:
    yield from map(_content_of, _declaring(record.keys))
    for edit in record.files:
        if edit.path.endswith(_DECLARING_FILES):
            yield from filter(None, (edit.before, edit.after))
