"""Computes the approval hash of a declaration and the scripts that it names, which can change after approval.

Only programs and scripts count. A database or a log that the declaration names is no part of its approval.
"""

import contextlib
import hashlib
import os
import re
import shlex
import stat
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from dsh_loadout.catalog.guard_code import CODE_NAME, ROOT_VARIABLE, GuardCode
from dsh_loadout.catalog.guards import guard_in
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.values import texts_in
from dsh_loadout.system.limits import PATH_CHARACTERS
from dsh_loadout.system.reading import is_inside
from dsh_loadout.system.remembered_reads import remembering

_SHELL_PUNCTUATION = re.compile(r"[;&|()<>=`]")
_SHELL_WORD = re.compile(r"""(?:[^\s'"\\]++|\\.|'[^']*+'|"(?:[^"\\]++|\\.)*+")++""", re.DOTALL)
_REDIRECTION = re.compile(r""">>?\|?[ \t]*+(?:[^\s'";&|()`]++|'[^']*+'|"[^"]*+")++""")
_COMMAND_END = re.compile(r"[;&|()`\n]")
_INTERPRETER = re.compile(
    r"(?:(?:ba|z|da|k|fi)?sh|source|exec|python[\d.]*|node|bun|tsx|ruby|perl|php|lua|pwsh|powershell|g?awk)(?:\.exe)?"
)
# A script's first line, and the programs of Linux and macOS.
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
# Past this, a file's size and time stand in for its content.
_HASHED_BYTES = 16 * 1024 * 1024


def approval_hash_of(root: str, declaration: Any, as_if_in: str | None = None) -> str:
    """Hashes what a declaration runs in `root`. With `as_if_in`, it is the hash that the same files have there."""
    contents = _covered(root, declaration)
    if as_if_in:
        contents = {os.path.join(as_if_in, os.path.relpath(path, root)): each for path, each in contents.items()}
    return digest([declaration, contents])


def first_release_hashes(root: str, declaration: Any) -> list[str]:
    """Returns the hashes that release 0.1.0 may have approved: with the data files that are named, and before any were.

    Neither covers more of a guard than the files that it names.
    """
    with_data = _files(root, declaration, _texts(declaration))
    return [digest([declaration, _contents(paths)]) for paths in (with_data, _named_scripts(root, declaration))]


def script_hashes(root: str, declaration: Any) -> dict[str, str | None]:
    """Returns the hash of each script, by its path from `root`."""
    return {os.path.relpath(path, root): each for path, each in _covered(root, declaration).items()}


def scripts_of(root: str, declaration: Any) -> list[str]:
    """Returns the programs and scripts under `root` that the declaration's approval covers, and a guard's tasks."""
    named = _named_scripts(root, declaration)
    code = _guard_code(root, declaration, named)
    return sorted([*code.files, *code.tasks]) if code else named


def _covered(root: str, declaration: Any) -> dict[str, str | None]:
    named = _named_scripts(root, declaration)
    if not (code := _guard_code(root, declaration, named)):
        return _contents(named)
    # A script that can no longer be executed fails, and a guard that fails lets the call through.
    files = {path: f"{_content(path)}{' executable' * os.access(path, os.X_OK)}" for path in code.files}
    return dict(sorted((files | {key: digest(text) for key, text in code.tasks.items()}).items()))


def _guard_code(root: str, declaration: Any, named: list[str]) -> GuardCode | None:
    hook = guard_in(declaration)
    if hook is None:
        return None
    return GuardCode(root, hook, named, lambda folder, line: _named_scripts(folder, {"command": line}))


def _named_scripts(root: str, declaration: Any) -> list[str]:
    """Returns the programs and scripts under `root` that the declaration could name, other than to write to them."""
    named = _files(root, declaration, [_REDIRECTION.sub(" ", text) for text in _texts(declaration)])
    started = _paths(root, declaration, _started_words(declaration)) if named else set()
    return [path for path in named if path in started or _is_program(path)]


def words_of(text: str) -> list[str]:
    """Splits a command line twice: as an inner `sh -c` would, ignoring quotes, and then as the outer shell does."""
    words = re.sub("[\"']", "", text).split()
    # The library takes quadratic time over a long word, and such a word names no file.
    for word in dict.fromkeys(_SHELL_WORD.findall(text)):
        if len(word) <= PATH_CHARACTERS:
            words += shlex.split(word)
    return words


def _texts(declaration: Any) -> list[str]:
    return [ROOT_VARIABLE.sub(".", text) for text in texts_in(declaration)]


def _files(root: str, declaration: Any, texts: list[str]) -> list[str]:
    words = {*texts, *(word for text in texts for word in words_of(_SHELL_PUNCTUATION.sub(" ", text)))}
    return sorted(path for path in _paths(root, declaration, words) if is_inside(path, root) and os.path.isfile(path))


def _paths(root: str, declaration: Any, words: Iterable[str]) -> set[str]:
    start = declaration.get("cwd") if isinstance(declaration, dict) else None
    folders = {root, os.path.join(root, ROOT_VARIABLE.sub(".", start))} if isinstance(start, str) else {root}
    return {os.path.normpath(os.path.join(folder, word)) for word in words for folder in folders}


def _started_words(declaration: Any) -> Iterator[str]:
    """Yields each word that starts a command, or that an interpreter is given first, whatever its file looks like."""
    fields = declaration.get("handler", declaration) if isinstance(declaration, dict) else None
    if isinstance(fields, dict):
        command, arguments = _texts([fields.get("command"), fields.get("bash")]), _texts(fields.get("args"))
        yield from command
        yield from _started_in(command + arguments)
        lines = command + [argument for argument in arguments if " " in argument]
    else:
        lines = _texts(declaration)
    for line in lines:
        for part in _COMMAND_END.split(_REDIRECTION.sub(" ", line)):
            yield from _started_in(re.sub("[\"']", "", part).split())
            yield from _started_in([re.sub("[\"']", "", word) for word in _SHELL_WORD.findall(part)])


def _started_in(words: list[str]) -> Iterator[str]:
    plain = [word for word in words if not word.startswith("-")]
    yield from plain[: 2 if plain[:1] == ["."] else 1]
    yield from (word for before, word in pairwise(plain) if _INTERPRETER.fullmatch(os.path.basename(before)))


def _is_program(path: str) -> bool:
    if CODE_NAME.search(path):
        return True
    with contextlib.suppress(OSError), open(path, "rb") as file:
        # Some file systems mark every file as executable, so the mark counts only for a name with no suffix.
        if not os.path.splitext(path)[1] and os.fstat(file.fileno()).st_mode & stat.S_IXUSR:
            return True
        return file.read(max(map(len, _PROGRAM_STARTS))).startswith(_PROGRAM_STARTS)
    return False


def _contents(paths: list[str]) -> dict[str, str | None]:
    return {path: _content(path) for path in paths}


def _content(path: str) -> str | None:
    try:
        return _hash_of_file(path)
    except OSError:
        return None


@remembering
def _hash_of_file(path: str) -> str | None:
    status = os.stat(path)
    # A folder's remembered listing cannot tell that a link in it now leads to a pipe.
    if not stat.S_ISREG(status.st_mode):
        return None
    if status.st_size > _HASHED_BYTES:
        return f"{status.st_size} {status.st_ctime_ns}"
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
