"""Computes the approval hash of a declaration and the scripts that it names, which can change after approval."""

import contextlib
import hashlib
import os
import re
import shlex
from typing import Any

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.placeholders import variables
from dsh_loadout.formats.values import texts_in
from dsh_loadout.formats.variables import PROJECT_NAMES
from dsh_loadout.system.limits import PATH_CHARACTERS
from dsh_loadout.system.reading import is_inside

_ROOT_NAMES = sorted(PROJECT_NAMES | variables("root", None, None, None).keys(), key=len, reverse=True)
_ROOT_VARIABLE = re.compile(r"\$\{{?(?:{})(?::-[^}}]*)?\}}?".format("|".join(_ROOT_NAMES)))
_SHELL_PUNCTUATION = re.compile(r"[;&|()<>=`]")
_SHELL_WORD = re.compile(r"""(?:[^\s'"\\]++|\\.|'[^']*+'|"(?:[^"\\]++|\\.)*+")++""", re.DOTALL)
# Past this a file is a program or data, whose size and time stand in for its content.
_HASHED_BYTES = 16 * 1024 * 1024


def approval_hash_of(root: str, declaration: Any) -> str:
    return digest([declaration, {path: _content(path) for path in scripts_of(root, declaration)}])


def scripts_of(root: str, declaration: Any) -> list[str]:
    """Returns the files under `root` that any string in the declaration, or any word of one, could name."""
    texts = [_ROOT_VARIABLE.sub(".", text) for text in texts_in(declaration)]
    words = {*texts, *(word for text in texts for word in words_of(_SHELL_PUNCTUATION.sub(" ", text)))}
    start = declaration.get("cwd") if isinstance(declaration, dict) else None
    folders = {root, os.path.join(root, _ROOT_VARIABLE.sub(".", start))} if isinstance(start, str) else {root}
    paths = {os.path.normpath(os.path.join(folder, word)) for folder in folders for word in words}
    return sorted(path for path in paths if is_inside(path, root) and os.path.isfile(path))


def words_of(text: str) -> list[str]:
    """Splits a command line twice: as an inner `sh -c` would, ignoring quotes, and then as the outer shell does."""
    words = re.sub("[\"']", "", text).split()
    # The library takes quadratic time over a long word, and such a word names no file.
    for word in dict.fromkeys(_SHELL_WORD.findall(text)):
        if len(word) <= PATH_CHARACTERS:
            words += shlex.split(word)
    return words


def _content(path: str) -> str | None:
    with contextlib.suppress(OSError):
        status = os.stat(path)
        if status.st_size > _HASHED_BYTES:
            return f"{status.st_size} {status.st_ctime_ns}"
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return None
