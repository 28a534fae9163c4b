"""Holds the key that encrypts secrets, sign-ins and the parts of the history that have a secret in them.

The key is loaded at its first use. Once it exists it is never replaced, whatever becomes of the keychain.
"""

import asyncio
import base64
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct

from dsh_loadout.state.signals import Signal
from dsh_loadout.system.keychain import KeychainAnswer, ask_keychain
from dsh_loadout.system.reading import read_if_present
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Problem, Refusal

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

Environment = Mapping[str, str]


class _KeyFile(Struct, frozen=True, omit_defaults=True):
    """Names the key in the keychain. On a system that had no keychain, it holds the `key` itself."""

    id: str
    key: str | None = None


class StoreKey:
    """Encrypts and decrypts once it is loaded. `changed` is sent then, and when `problem` comes or goes."""

    def __init__(self, path: Path, environment: Callable[[], Environment]) -> None:
        self.path = path
        self.changed: Signal[[]] = Signal()
        self.problem: Problem | None = None
        # Each of these says whether something is encrypted with the key, which then must not be made anew.
        self.users: list[Callable[[], bool]] = []
        self._environment = environment
        self._cipher: Fernet | None = None
        self._loading: asyncio.Task[None] | None = None

    @property
    def is_loaded(self) -> bool:
        return self._cipher is not None

    def place(self) -> Literal["keychain", "file"] | None:
        try:
            record = self._record()
        except Refusal:
            return None
        return None if record is None else "file" if record.key else "keychain"

    async def load(self, environment: Environment | None = None) -> None:
        """Loads the key, or makes the first one. Callers that come meanwhile share the outcome."""
        if self._cipher:
            return
        if self._loading is None or self._loading.done():
            self._loading = asyncio.create_task(self._load({**os.environ, **(environment or self._environment())}))
        await asyncio.shield(self._loading)
        if self.problem:
            raise Refusal(self.problem)

    def encrypt(self, content: bytes) -> str:
        return self._loaded().encrypt(content).decode()

    def decrypt(self, token: str, location: object) -> bytes:
        from cryptography.fernet import InvalidToken

        try:
            return self._loaded().decrypt(token)
        except (InvalidToken, ValueError):
            raise Fault.UNDECRYPTABLE.refusal(location) from None

    def _loaded(self) -> "Fernet":
        if self._cipher is None:
            raise Refusal(self.problem or Fault.KEYCHAIN_FAILED.at(self.path, reason=Phrase.KEYCHAIN_SILENT))
        return self._cipher

    async def _load(self, environment: Environment) -> None:
        from cryptography.fernet import Fernet

        try:
            record = self._record()
            key = await (self._find(record, environment) if record else self._make(environment))
            self._cipher, self.problem = Fernet(key), None
        except ValueError:
            self.problem = self._lost()
        except Refusal as refusal:
            self.problem = refusal.problem
        self.changed.send()

    def _record(self) -> _KeyFile | None:
        content = read_if_present(self.path)
        try:
            return None if content is None else msgspec.json.decode(content, type=_KeyFile)
        except msgspec.DecodeError:
            raise Refusal(self._lost()) from None

    async def _find(self, record: _KeyFile, environment: Environment) -> str:
        if record.key:
            return record.key
        answer = self._checked(await ask_keychain(record.id, None, environment))
        if not answer.has_keychain:
            raise Fault.KEYCHAIN_FAILED.refusal(self.path, reason=Phrase.NO_KEYCHAIN)
        if answer.key is None:
            raise Refusal(self._lost())
        return answer.key

    async def _make(self, environment: Environment) -> str:
        if any(is_using() for is_using in self.users):
            raise Refusal(self._lost())
        name, key = os.urandom(8).hex(), base64.urlsafe_b64encode(os.urandom(32)).decode()
        answer = self._checked(await ask_keychain(name, key, environment))
        write_atomically(self.path, msgspec.json.encode(_KeyFile(name, None if answer.key == key else key)))
        return key

    def _checked(self, answer: KeychainAnswer | None) -> KeychainAnswer:
        if answer is None or answer.error:
            raise Fault.KEYCHAIN_FAILED.refusal(self.path, reason=answer.error if answer else Phrase.KEYCHAIN_SILENT)
        return answer

    def _lost(self) -> Problem:
        return Fault.KEY_LOST.at(self.path, folder=self.path.parent)
