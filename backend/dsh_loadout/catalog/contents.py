"""Lists a suite's files, computes the digest that detects an update, and compares two versions of them."""

import hashlib
import os
from collections.abc import Collection, Iterator

from dsh_loadout.catalog.model import Suite
from dsh_loadout.formats.differences import hunks
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import mask_known
from dsh_loadout.formats.visibility import made_visible
from dsh_loadout.system.reading import is_inside, read_text
from dsh_loadout.wire.kinds import MANIFEST_KEYS
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.suites import FileChange

# Past these limits a file is still listed, but without its diff.
DIFFED_BYTES = 256 * 1024
DIFFED_FILES = 300

# A server makes these in its own folder as it runs.
_NOT_CONTENT = {".git", "__pycache__", ".venv"}
_ENTRY_KEYS = (*MANIFEST_KEYS, "strict", "userConfig")
_PASSIVE = (".md", ".mdc", ".markdown", ".txt", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".pdf", ".csv")


def files_of(suite: Suite) -> dict[str, str]:
    """Maps each file's relative path in an installed copy to its current path."""
    return {name: path for place, source in suite.shares().items() for name, path in _walk(source, place, source)}


def content_of(suite: Suite) -> str:
    """Returns a digest of a suite's files and of the parts and options that its catalog entry declares.

    The entry's version number does not count.
    """
    declared = {key: suite.entry[key] for key in _ENTRY_KEYS if key in suite.entry}
    return digest([declared, {name: _fingerprint(path) for name, path in files_of(suite).items()}])


def changes(old: Suite, new: Suite, known: Collection[str] = ()) -> list[FileChange]:
    """Lists the files that differ, starting with those that can run.

    Any file but a plain document or picture can run, and so can a document with an inline command. Only
    the `known` secrets are masked.
    """
    before, after = files_of(old), files_of(new)
    running = {
        resource.path for suite in (old, new) for resource in suite.resources if resource.declaration is not None
    }
    found = []
    for name in before.keys() | after.keys():
        was, now = before.get(name), after.get(name)
        if not (was and now) or _fingerprint(was) != _fingerprint(now):
            is_passive = name.lower().endswith(_PASSIVE) and not any(
                path in running or os.access(path, os.X_OK) for path in (was, now) if path
            )
            found.append((is_passive, name, was, now))
    return [
        FileChange(
            name,
            "changed" if was and now else "added" if now else "removed",
            not is_passive,
            _diff(was, now, known) if index < DIFFED_FILES else None,
        )
        for index, (is_passive, name, was, now) in enumerate(sorted(found, key=lambda change: change[:2]))
    ]


def _walk(path: str, name: str, root: str) -> Iterator[tuple[str, str]]:
    if os.path.islink(path):
        # A link that leads outside the suite is not copied.
        if is_inside(os.path.realpath(path), root):
            yield name, path
    elif os.path.isdir(path):
        for child in os.listdir(path):
            if child not in _NOT_CONTENT:
                yield from _walk(os.path.join(path, child), f"{name}/{child}".lstrip("/"), root)
    elif os.path.isfile(path):
        yield name.encode(errors="replace").decode(), path


def _fingerprint(path: str) -> str:
    try:
        if os.path.islink(path):
            return os.readlink(path).encode(errors="replace").decode()
        with open(path, "rb", buffering=0) as file:
            return f"{os.fstat(file.fileno()).st_mode & 0o100} {hashlib.file_digest(file, 'sha256').hexdigest()}"
    except OSError:
        return ""


def _diff(was: str | None, now: str | None, known: Collection[str]) -> str | None:
    def lines(path: str | None) -> list[str]:
        if path is None or os.path.islink(path):
            return [f"-> {_fingerprint(path)}"] if path else []
        return read_text(path).splitlines()

    try:
        if any(path and os.lstat(path).st_size > DIFFED_BYTES for path in (was, now)):
            return None
        difference = "\n".join(hunks(lines(was), lines(now)))
    except (Refusal, OSError):
        return None
    return made_visible(mask_known(difference, known))
