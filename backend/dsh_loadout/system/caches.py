"""Reads and writes small JSON files of ours that can be lost without harm. Neither can fail."""

import contextlib
import sys
from pathlib import Path
from typing import TypeVar

import msgspec

from dsh_loadout.system.reading import read_if_present
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.problems import Refusal

Value = TypeVar("Value")
Fallback = TypeVar("Fallback")


def read_cache(path: Path, shape: type[Value], otherwise: Fallback) -> Value | Fallback:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (OSError, msgspec.DecodeError):
        return otherwise


def write_cache(path: Path, value: object) -> None:
    content = msgspec.json.encode(value)
    with contextlib.suppress(Refusal):
        if read_if_present(path, sys.maxsize) != content:
            write_atomically(path, content, durable=False)
