"""Keeps what was read from checkouts and installed copies, so that a daemon with many starts fast."""

import contextlib
import os
from pathlib import Path

import msgspec
from msgspec import Struct

from dsh_loadout import __version__, catalog, formats
from dsh_loadout.catalog.model import Market, Suite
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.problems import Refusal


class Scans(Struct, frozen=True):
    """Holds `markets` by checkout and location, and `copies` by name, each with its `_stamp`.

    `version` is the release that read them, since an installer may give every release's files the same time.
    """

    readers: int = 0
    markets: dict[tuple[str, str], Market] = {}
    copies: dict[str, tuple[int, Suite]] = {}
    version: str = ""


def load_scans(file: Path) -> tuple[dict[tuple[str, str], Market], dict[str, tuple[int, Suite]]]:
    """Loads the scans that are still true. A checkout never changes, but someone may edit a copy."""
    with contextlib.suppress(OSError, msgspec.DecodeError):
        scans = msgspec.msgpack.decode(file.read_bytes(), type=Scans)
        if (scans.version, scans.readers) == (__version__, _readers()):
            markets = {key: market for key, market in scans.markets.items() if os.path.isdir(key[0])}
            return markets, {
                name: kept for name, kept in scans.copies.items() if kept[0] and _stamp(kept[1]) == kept[0]
            }
    return {}, {}


def stamped(suite: Suite) -> tuple[int, Suite]:
    """Stamps a suite. Call this as soon as the suite has been read."""
    return _stamp(suite), suite


def save_scans(file: Path, markets: dict[tuple[str, str], Market], copies: dict[str, tuple[int, Suite]]) -> None:
    # A third party's file may hold what MessagePack cannot, and is then read afresh each time.
    with contextlib.suppress(Refusal, OverflowError, UnicodeError):
        write_atomically(file, msgspec.msgpack.encode(Scans(_readers(), markets, copies, __version__)), durable=False)


def _stamp(suite: Suite) -> int:
    """Hashes the times of a suite's files, or returns zero if any is gone."""
    try:
        return hash(
            tuple(
                os.stat(path).st_mtime_ns
                for path in (suite.folder or "", *(item.path for item in suite.resources if item.path))
            )
        )
    except OSError:
        return 0


def _readers() -> int:
    """Stamps our own readers, because another release or checkout may read the same files differently."""
    return max(
        path.stat().st_mtime_ns for package in (catalog, formats) for path in Path(package.__path__[0]).glob("*.py")
    )
