"""Issues and checks the daemon's tokens. No token is ever stored, because the model can read the user's files.

A client makes up a token and writes its SHA-256 under `clients/`, which a sandboxed model cannot do.

A page sends its token to whatever listens on the daemon's port, so its token is good for one run of the daemon. To get
another, it signs the new run's id and its own origin with a key that never leaves it. A signature that was made for a
program on another port, or before this run began, is worth nothing here.
"""

import functools
import hashlib
import os
import re
import time
from pathlib import Path

import msgspec

from dsh_loadout.system.caches import read_cache
from dsh_loadout.system.home import Home
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.discovery import ClientRecord

DAY_SECONDS = 24 * 60 * 60

_KEY = "key"
_SIGNED = re.compile(r"(?P<key>[0-9a-f]{130})\.(?P<r>[0-9a-f]{64})(?P<s>[0-9a-f]{64})")


def issue(home: Home, seconds: float, *, once: bool = False, pid: int | None = None) -> str:
    token = os.urandom(32).hex()
    register(home, token, seconds, once=once, pid=pid)
    return token


def register(home: Home, token: str, seconds: float, *, once: bool = False, pid: int | None = None) -> None:
    _write(home, _entry(home, token), ClientRecord(time.time() + seconds, once, pid))


def register_for_this_run(home: Home, token: str, seconds: float, *, once: bool) -> None:
    _write(home, _entry(home, token, run_id()), ClientRecord(time.time() + seconds, once, None))


def register_key(home: Home, key: str, seconds: float) -> None:
    """Registers the public half of a page's key, given as a P-256 point in hexadecimal."""
    _write(home, _entry(home, key, _KEY), ClientRecord(time.time() + seconds, False, None))


@functools.cache
def run_id() -> str:
    """Returns the id of this run of the daemon. It is no secret, but nobody can know it beforehand."""
    return os.urandom(16).hex()


def revoke(home: Home, token: str) -> None:
    _entry(home, token).unlink(missing_ok=True)


def admit(home: Home, token: str) -> bool:
    for entry in (_entry(home, token), _entry(home, token, run_id())):
        if (record := _current(entry)) and record.pid in (None, os.getpid()):
            if record.once:
                entry.unlink(missing_ok=True)
            return True
    return False


def admit_signature(home: Home, signed: str, origin: str) -> bool:
    """Checks a `<key>.<signature>` that a page at `origin` made for this run."""
    parts = _SIGNED.fullmatch(signed)
    if parts is None or _current(_entry(home, parts["key"], _KEY)) is None:
        return False
    # Only a page that outlived a daemon needs these, and they are slow to import.
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric import ec, utils
    from cryptography.hazmat.primitives.hashes import SHA256

    try:
        key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), bytes.fromhex(parts["key"]))
        signature = utils.encode_dss_signature(int(parts["r"], 16), int(parts["s"], 16))
        key.verify(signature, f"{origin} {run_id()}".encode(), ec.ECDSA(SHA256()))
    except (InvalidSignature, ValueError):
        return False
    return True


def forget_expired(home: Home) -> None:
    for entry in home.clients.glob("[!.]*"):
        if _current(entry) is None:
            entry.unlink(missing_ok=True)


def _entry(home: Home, token: str, suffix: str = "") -> Path:
    """Returns a record's path. The suffix is outside the hash, so no text sent as a token can name a key's record."""
    name = hashlib.sha256(token.encode()).hexdigest()
    return home.clients / (f"{name}.{suffix}" if suffix else name)


def _write(home: Home, entry: Path, record: ClientRecord) -> None:
    home.create()
    write_atomically(entry, msgspec.json.encode(record), durable=False)


def _current(entry: Path) -> ClientRecord | None:
    record = read_cache(entry, ClientRecord, None)
    return record if record and record.expires > time.time() else None
