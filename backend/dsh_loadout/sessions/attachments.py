"""Attaches the files that a skill or a command names as `@path`."""

import contextlib
import html
import os
import re
from collections.abc import Iterable
from pathlib import Path

from dsh_loadout.formats.placeholders import without_code_blocks
from dsh_loadout.system.reading import read_text
from dsh_loadout.wire.problems import Refusal

# What is attached stays in the conversation, so the model is left to read more than this by itself.
MOST_FILES = 10
MOST_BYTES = 50_000
# Each costs a look at the disk, and a text may be full of handles and packages.
MOST_REFERENCES = 100

_REFERENCE = re.compile(r"(?<!\S)@([^\s`\"']+)")


def references(text: str) -> list[str]:
    found = _REFERENCE.findall(without_code_blocks(text)) if "@" in text else []
    return list(dict.fromkeys(path.rstrip(".,;:!?)") for path in found))[:MOST_REFERENCES]


def attachments(paths: Iterable[str], starts: list[str], folders: list[str]) -> list[str]:
    """Returns a block for each path that is a file within `folders`. A relative one is tried from each of `starts`."""
    allowed = [os.path.realpath(folder) for folder in folders]
    files: dict[str, str] = {}
    for path in paths:
        found = (os.path.join(start, path) for start in starts)
        if file := next(map(os.path.realpath, filter(os.path.isfile, found)), None):
            files.setdefault(file, path)
    return [
        _block(file, path, index < MOST_FILES and any(map(Path(file).is_relative_to, allowed)))
        for index, (file, path) in enumerate(files.items())
    ]


def _block(file: str, path: str, may_attach: bool) -> str:
    with contextlib.suppress(OSError, Refusal):
        if may_attach and os.path.getsize(file) <= MOST_BYTES and "\0" not in (text := read_text(file)):
            return f'<file path="{html.escape(path)}">\n{text.rstrip()}\n</file>'
    return f"The file {path} is not attached. Read it if you need it."
