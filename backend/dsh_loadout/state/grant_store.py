"""Stores the OAuth grants and registrations of the MCP SDK, encrypted. The key is loaded only for a server with one."""

import contextlib
import math
import shutil
import sqlite3
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from dsh_loadout.formats.addresses import plain_address
from dsh_loadout.formats.redaction import mask_known
from dsh_loadout.state.encrypted_file import Encrypted, EncryptedFile
from dsh_loadout.state.signals import Signal
from dsh_loadout.state.store_key import StoreKey
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault, Problem

if TYPE_CHECKING:
    from mcp.client import oauth


class _Context(Struct):
    server_url: str


class _Tokens(Struct):
    """Holds what we read of the SDK's `StoredTokens`."""

    context: _Context
    tokens: object = None


class GrantStore:
    """Implements the SDK's `OAuthStore`. An entry with tokens is a sign-in, and is given for its server's address."""

    def __init__(self, home: Home, key: StoreKey, secrets: Callable[[], list[str]]) -> None:
        self.changed: Signal[[]] = Signal()
        self._key, self._secrets, self._clear_folder = key, secrets, home.clear_grants
        self._file = EncryptedFile(home.grants_file, key)

    @property
    def problem(self) -> Problem | None:
        return self._file.problem

    @property
    def has_any_in_clear(self) -> bool:
        return self._clear_folder.exists()

    def sign_ins(self) -> dict[str, str]:
        """Returns each sign-in's address by its id."""
        return {name: entry.given_for for name, entry in self._file.entries.items() if entry.given_for}

    async def url_of(self, sign_in: str) -> str:
        await self._key.load()
        return msgspec.json.decode(self._decrypted(sign_in) or "", type=_Tokens).context.server_url

    def remove(self, sign_in: str) -> None:
        self._file.write({sign_in: None})
        self.changed.send()

    async def get(self, key: "oauth.StoreKey", /) -> str | None:
        await self.encrypt_those_in_clear()
        if str(key) in self._file.entries:
            await self._key.load()
        return self._decrypted(str(key))

    async def compare_and_set(
        self, key: "oauth.StoreKey", expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        await self.encrypt_those_in_clear()
        await self._key.load()
        if self._decrypted(str(key)) != expected:
            return False
        expired = {name: None for name, entry in self._file.entries.items() if _has_expired(entry)}
        entry = None if value is None else self._encrypted(value, None if ttl is None else time.time() + ttl)
        self._file.write({**expired, str(key): entry})
        self.changed.send()
        return True

    async def encrypt_those_in_clear(self) -> None:
        """Takes over the database that release 0.1.0 had the SDK keep. An empty one needs no key."""
        if rows := self._rows_in_clear():
            await self._key.load()
            # Another caller may have done it meanwhile, and a token may have been refreshed since.
            rows = self._rows_in_clear()
            self._file.write({name: self._encrypted(value, None if math.isinf(at) else at) for name, value, at in rows})
            self.changed.send()
        if self.has_any_in_clear:
            shutil.rmtree(self._clear_folder)

    def _rows_in_clear(self) -> list[tuple[str, str, float]]:
        path = self._clear_folder / "oauth.sqlite3"
        if not path.exists() or not path.stat().st_size:
            return []
        try:
            with contextlib.closing(sqlite3.connect(path)) as database:
                query = "SELECT key, value, expires_at FROM entries WHERE expires_at > ?"
                return database.execute(query, (time.time(),)).fetchall()
        except sqlite3.Error as error:
            raise Fault.UNREADABLE.refusal(path, reason=error) from error

    def _decrypted(self, name: str) -> str | None:
        entry = self._file.entries.get(name)
        if entry is None or _has_expired(entry):
            return None
        return self._key.decrypt(entry.value, self._file.path).decode()

    def _encrypted(self, value: str, expires: float | None) -> Encrypted:
        address = ""
        with contextlib.suppress(msgspec.DecodeError):
            if (stored := msgspec.json.decode(value, type=_Tokens)).tokens:
                address = plain_address(mask_known(stored.context.server_url, self._secrets()))
        return Encrypted(self._key.encrypt(value.encode()), address, expires)


def _has_expired(entry: Encrypted) -> bool:
    return entry.expires is not None and entry.expires < time.time()
