"""Issues and checks the daemon's tokens. No token is ever stored, because the model can read the user's files.

A client makes up a token and writes its SHA-256 under `clients/`, which a sandboxed model cannot do.
"""

import hashlib
import os
import time
from pathlib import Path

import msgspec

from dsh_loadout.system.caches import read_cache
from dsh_loadout.system.home import Home
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.discovery import ClientRecord

DAY_SECONDS = 24 * 60 * 60


def issue(home: Home, seconds: float, *, once: bool = False, pid: int | None = None) -> str:
    token = os.urandom(32).hex()
    register(home, token, seconds, once=once, pid=pid)
    return token


def register(home: Home, token: str, seconds: float, *, once: bool = False, pid: int | None = None) -> None:
    home.create()
    record = ClientRecord(time.time() + seconds, once, pid)
    write_atomically(_entry(home, token), msgspec.json.encode(record), durable=False)


def revoke(home: Home, token: str) -> None:
    _entry(home, token).unlink(missing_ok=True)


def admit(home: Home, token: str) -> bool:
    record = _current(_entry(home, token))
    if record is None or record.pid not in (None, os.getpid()):
        return False
    if record.once:
        revoke(home, token)
    return True


def forget_expired(home: Home) -> None:
    for entry in home.clients.glob("[!.]*"):
        if _current(entry) is None:
            entry.unlink(missing_ok=True)


def _entry(home: Home, token: str) -> Path:
    return home.clients / hashlib.sha256(token.encode()).hexdigest()


def _current(entry: Path) -> ClientRecord | None:
    record = read_cache(entry, ClientRecord, None)
    return record if record and record.expires > time.time() else None
