"""Stores secrets, encrypted. A value goes in, and comes out only into the launch of a server or a hook."""

import contextlib
from collections.abc import Iterable, Mapping, Set
from pathlib import Path

from msgspec.structs import replace

from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.state.encrypted_file import Encrypted, EncryptedFile
from dsh_loadout.state.signals import Signal
from dsh_loadout.state.store_key import Environment, StoreKey
from dsh_loadout.system.home import Home
from dsh_loadout.system.spare_files import drop_spare
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.problems import Problem, Refusal


class Secrets:
    """Holds the values. `changed` is sent when they change, and when they first become readable.

    Release 0.1.0 kept them `in_clear`. Those stay in use, and nothing is written, until they have been encrypted.
    """

    def __init__(self, home: Home, key: StoreKey) -> None:
        self.key = key
        self.changed: Signal[[]] = Signal()
        self.in_clear: dict[str, str] = {}
        self._file, self._clear_file = EncryptedFile(home.secrets_file, key), home.clear_secrets_file
        self._clear_problem: Problem | None = None
        self._decrypted: dict[str, str] = {}
        key.changed.connect(self.changed.send)
        self._read_clear_file()

    @property
    def problem(self) -> Problem | None:
        return self._file.problem or self._clear_problem or self.key.problem

    @property
    def names(self) -> Set[str]:
        """Returns the names in the store, which needs no key."""
        return self._file.entries.keys() | self.in_clear.keys()

    @property
    def values(self) -> Mapping[str, str]:
        """Returns all the values. It refuses unless `unlock` has succeeded."""
        return {name: self._value(name) for name in self.names}

    @property
    def readable(self) -> dict[str, str]:
        """Returns the values that can be read without waiting. No other has been given to anything."""
        found = {}
        for name in self.names if self.key.is_loaded else self.in_clear:
            with contextlib.suppress(Refusal):
                found[name] = self._value(name)
        return found

    @property
    def known(self) -> list[str]:
        """Returns the values to mask."""
        return list(self.readable.values())

    async def unlock(self) -> None:
        """Makes `values` readable, or refuses."""
        await self.values_of(self.names)

    async def values_of(self, names: Iterable[str], environment: Environment | None = None) -> dict[str, str]:
        """Returns the values of those names that are stored. The key is loaded only if there is one."""
        if self._file.entries.keys() & (wanted := set(names)) - self.in_clear.keys():
            await self.key.load(environment)
        return {name: self._value(name) for name in wanted & self.names}

    def given_for(self, name: str) -> str:
        return self._file.entries[name].given_for if name in self._file.entries else ""

    def version_of(self, name: str) -> str:
        """Returns a text that changes whenever the secret does, and tells nothing of it."""
        return self._file.entries[name].value if name in self._file.entries else ""

    def reread(self) -> None:
        self._file.reread()
        self.changed.send()

    async def prepare_to_write(self, environment: Environment | None = None) -> None:
        """Loads or makes the key, and encrypts whatever is still in clear."""
        await self.key.load(environment)
        self._read_clear_file()
        if self._clear_problem:
            raise Refusal(self._clear_problem)
        if self._clear_file.exists():
            self._file.write({name: self._encrypted(value) for name, value in self.in_clear.items()})
            _erase(self._clear_file)
            self.in_clear = {}
            self.changed.send()

    def write(self, changes: Mapping[str, str | None]) -> None:
        """Stores the changes, after `prepare_to_write`. None removes that secret, which needs no key."""
        if changes:
            self._file.write({name: None if text is None else self._encrypted(text) for name, text in changes.items()})
            self._decrypted = {}
            self.changed.send()

    def bind(self, owners: Mapping[str, str]) -> None:
        """Records whom each of these secrets was given for."""
        entries = self._file.entries
        changes = {name: replace(entries[name], given_for=owners[name]) for name in owners.keys() & entries.keys()}
        if any(entry != entries[name] for name, entry in changes.items()):
            self._file.write(changes)
            self.changed.send()

    def _value(self, name: str) -> str:
        if name in self.in_clear:
            return self.in_clear[name]
        token = self._file.entries[name].value
        if token not in self._decrypted:
            self._decrypted[token] = self.key.decrypt(token, name).decode()
        return self._decrypted[token]

    def _encrypted(self, value: str) -> Encrypted:
        return Encrypted(self.key.encrypt(value.encode()))

    def _read_clear_file(self) -> None:
        try:
            stored = load_object(self._clear_file) if self._clear_file.exists() else {}
            self.in_clear, self._clear_problem = {name: str(value) for name, value in stored.items()}, None
        except Refusal as refusal:
            self._clear_problem = refusal.problem


def _erase(path: Path) -> None:
    """Removes a file, with its spare, and with the file that it links to."""
    drop_spare(path)
    write_atomically(path, None)
    path.unlink(missing_ok=True)
