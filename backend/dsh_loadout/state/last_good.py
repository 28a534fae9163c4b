"""Keeps the servers and hooks that a file last declared, for while it cannot be read, also across restarts.

No secret is copied. A text that may hold one is stored masked, with its digest, and is found again in the broken file.
"""

import contextlib
import os
import re
from collections.abc import Collection, Iterator
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.catalog.guards import is_guard, renamed_around
from dsh_loadout.catalog.hooks import hook_summary
from dsh_loadout.catalog.model import Resource, ResourceFolder
from dsh_loadout.catalog.project import SECTIONS
from dsh_loadout.formats.blanking import blanked
from dsh_loadout.formats.hooks import parse_hook
from dsh_loadout.formats.language_servers import parse_declaration
from dsh_loadout.formats.names import digest
from dsh_loadout.system.caches import read_cache, write_cache
from dsh_loadout.system.reading import read_bytes
from dsh_loadout.system.writing import remove_unfinished
from dsh_loadout.wire.kinds import TRAITS
from dsh_loadout.wire.problems import UNPARSED, Fault, Problem, Refusal, has_error

_SCALAR = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"|-?\d[\d.]*+|true|false')
_HOOK_FILES = tuple(os.path.normpath(os.sep + section.file) for section in SECTIONS if section.kind == "hooks")

_Steps = list[str | int]


class _Kept(Struct, frozen=True):
    """Holds a masked resource. `masked` has the place and the digest of each value that the mask changed."""

    resource: Resource
    masked: list[tuple[_Steps, str]]


class LastGood:
    """Owns a file for each holder: the user, a trusted project or a suite that is read live."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kept: dict[str, list[Resource]] = {}
        remove_unfinished(folder)

    def mended(self, holder: str, found: ResourceFolder, before: list[Resource] | None) -> ResourceFolder:
        """Adds what the broken files declared `before`, or else what was kept of them."""
        broken = {problem.location for problem in found.problems if _is_unread(problem)}
        if not broken:
            return found
        if before is None:
            before = self._recall(holder, broken)
        present = {(item.kind, item.name) for item in found.resources if item.kind != "hooks"}
        last = [item for item in before if item.path in broken and (item.kind, item.name) not in present]
        known = {item.path for item in last if item.kind == "hooks"}
        unknown = [Fault.HOOKS_UNKNOWN.at(path) for path in sorted(broken - known) if _is_for_hooks(path, found.folder)]
        return ResourceFolder(found.folder, _joined(found.resources, last), found.problems + unknown)

    def keep(self, holder: str, resources: list[Resource]) -> None:
        # In an invalid declaration, a secret may stand anywhere.
        declared = [item for item in resources if TRAITS[item.kind].runs_code and not has_error(item.problems)]
        if declared == self._kept.get(holder):
            return
        self._kept[holder] = declared
        if declared:
            write_cache(self._file(holder), [_masked(item) for item in declared])
        else:
            _remove(self._file(holder))

    def prune(self, holders: Collection[str]) -> None:
        self._kept = {holder: kept for holder, kept in self._kept.items() if holder in holders}
        if files := set(self._folder.glob("*.json")):
            for file in files.difference(map(self._file, holders)):
                _remove(file)

    def _recall(self, holder: str, broken: set[str]) -> list[Resource]:
        kept = [item for item in read_cache(self._file(holder), list[_Kept], []) if item.resource.path in broken]
        values = {path: _values_in(path) for path in {item.resource.path for item in kept if item.masked} if path}
        return list(filter(None, (_restored(item, values.get(item.resource.path or "", {})) for item in kept)))

    def _file(self, holder: str) -> Path:
        return self._folder / f"{digest(os.fsencode(holder))}.json"


def _is_unread(problem: Problem) -> bool:
    is_no_object = problem.code is Fault.BAD_FIELD and problem.facts["field"] == "$"
    return problem.code in UNPARSED or problem.code is Fault.UNREADABLE or is_no_object


def _is_for_hooks(path: str, folder: str) -> bool:
    inside = path.removeprefix(os.path.realpath(folder))
    return inside.endswith(_HOOK_FILES) or (inside.endswith(".json") and "hook" in inside.lower())


def _joined(found: list[Resource], last: list[Resource]) -> list[Resource]:
    """Adds the `last` resources, whose hooks keep their names."""
    names, joined = {item.name for item in last if item.kind == "hooks"}, []
    for item in found:
        joined.append(renamed_around(item, names) if item.kind == "hooks" else item)
        names.update([joined[-1].name] if item.kind == "hooks" else [])
    return joined + last


def _masked(resource: Resource) -> _Kept:
    shown = blanked(resource.declaration, keeps_code=False)
    if resource.kind == "hooks":
        shown = resource.declaration | {"handler": shown["handler"]}
    return _Kept(
        replace(resource, declaration=shown, description=""), list(_differences(resource.declaration, shown, []))
    )


def _differences(original: Any, shown: Any, steps: _Steps) -> Iterator[tuple[_Steps, str]]:
    if isinstance(original, dict | list):
        for step, item in original.items() if isinstance(original, dict) else enumerate(original):
            yield from _differences(item, shown[step], [*steps, step])
    elif original != shown:
        yield steps, digest(original)


def _values_in(path: str) -> dict[str, Any]:
    """Returns the texts and numbers of a broken file by their digests."""
    values = {}
    with contextlib.suppress(Refusal):
        for token in set(_SCALAR.findall(read_bytes(path))):
            with contextlib.suppress(msgspec.DecodeError, UnicodeError):
                value = msgspec.json.decode(token)
                values[digest(value)] = value
    return values


def _restored(kept: _Kept, values: dict[str, Any]) -> Resource | None:
    """Puts the secrets back. Without them only a guard is of any use, since it can still ask."""
    resource = kept.resource
    if all(value in values for _, value in kept.masked):
        for steps, value in kept.masked:
            reduce(getitem, steps[:-1], resource.declaration)[steps[-1]] = values[value]
        return _described(resource)
    if not is_guard(resource):
        return None
    if any(steps == ["handler", "if"] for steps, _ in kept.masked):
        del resource.declaration["handler"]["if"]
    return replace(_described(resource), problems=[Fault.GUARD_INCOMPLETE.at(resource.path)])


def _described(resource: Resource) -> Resource:
    with contextlib.suppress(Refusal):
        if resource.kind == "hooks":
            return replace(resource, description=hook_summary(parse_hook(resource.declaration, "")))
        return replace(resource, description=parse_declaration(resource.kind, resource.declaration, "").endpoint())
    return resource


def _remove(file: Path) -> None:
    with contextlib.suppress(OSError):
        file.unlink()
