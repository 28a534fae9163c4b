"""Reads every kind from one folder, from its layout's usual places and from what its manifest declares."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from dsh_loadout.catalog.documents import read_inline_commands, read_prompts, read_skills
from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.hooks import read_hooks
from dsh_loadout.catalog.layouts import KindPaths
from dsh_loadout.catalog.model import Resource, ResourceFolder
from dsh_loadout.catalog.servers import read_servers
from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.wire.kinds import TRAITS, Kind, PerKind
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal


class Declared(NamedTuple):
    """Holds a manifest's fields and path.

    With `exclusive`, a kind that it declares is read from nowhere else, except for hooks, which may be safeguards.
    """

    fields: dict[str, Any]
    origin: str
    exclusive: bool = False


class _Reader(NamedTuple):
    from_path: Callable[[Folder, Kind, str], Iterable[Resource]]
    from_object: Callable[[Folder, Kind, dict[str, Any], str], Iterable[Resource]] | None = None
    later_wins: bool = False


def _read_json(folder: Folder, kind: Kind, path: str) -> Iterator[Resource]:
    from_object = _READERS[kind].from_object
    assert from_object
    files = (
        [child for name, child, _ in folder.children(path) if name.endswith(".json")] if os.path.isdir(path) else [path]
    )
    for file in files:
        try:
            if folder.first_visit(kind, file):
                yield from from_object(folder, kind, load_object(file, folder.problems), file)
        except Refusal as refusal:
            folder.problems.append(refusal.problem)


_READERS: PerKind[_Reader] = {
    "skills": _Reader(read_skills),
    "commands": _Reader(read_prompts, read_inline_commands),
    "personas": _Reader(read_prompts),
    "mcp": _Reader(_read_json, read_servers, later_wins=True),
    "lsp": _Reader(_read_json, read_servers, later_wins=True),
    "hooks": _Reader(_read_json, read_hooks),
}


def read_resources(folder: Folder, places: dict[Kind, KindPaths], declared: Declared) -> list[Resource]:
    found: dict[tuple[Kind, str], Resource] = {}
    for kind, place in places.items():
        for resource in _read_kind(folder, kind, place, declared):
            if (kind, resource.name) in found and not _READERS[kind].later_wins:
                folder.problems.append(Fault.DUPLICATE.at(resource.path, name=resource.name))
            else:
                found[kind, resource.name] = resource
    return list(found.values())


def read_resource_folder(path: str | os.PathLike[str], places: dict[Kind, KindPaths]) -> ResourceFolder:
    folder = Folder(os.path.realpath(path), is_user_owned=True)
    return ResourceFolder(os.fspath(path), read_resources(folder, places, Declared({}, "")), folder.problems)


def _read_kind(folder: Folder, kind: Kind, place: KindPaths, declared: Declared) -> Iterator[Resource]:
    if declared.fields.get(TRAITS[kind].manifest_key) is None:
        yield from _read_defaults(folder, kind, place)
    elif kind == "hooks":
        # Hooks are numbered as they are read, so the manifest's keep their names whether or not there are others.
        yield from _read_declared(folder, kind, declared)
        for path in _default_paths(folder, place):
            if not place.replaces:
                yield from _READERS[kind].from_path(folder, kind, path)
            elif folder.first_visit(kind, path):
                folder.problems.append(Fault.IGNORED.at(declared.origin, field=os.path.relpath(path, folder.root)))
    else:
        if not (place.replaces or declared.exclusive):
            yield from _read_defaults(folder, kind, place)
        yield from _read_declared(folder, kind, declared)


def _default_paths(folder: Folder, place: KindPaths) -> Iterator[str]:
    return itertools.islice(filter(None, map(folder.find, place.defaults)), 1 if place.first_only else None)


def _read_defaults(folder: Folder, kind: Kind, place: KindPaths) -> Iterator[Resource]:
    for path in _default_paths(folder, place):
        yield from _READERS[kind].from_path(folder, kind, path)


def _read_declared(folder: Folder, kind: Kind, declared: Declared) -> Iterator[Resource]:
    reader, key = _READERS[kind], TRAITS[kind].manifest_key
    declaration = declared.fields[key]
    for item in declaration if isinstance(declaration, list) else [declaration]:
        if isinstance(item, str):
            if path := folder.declared(item):
                yield from reader.from_path(folder, kind, path)
        elif isinstance(item, dict) and reader.from_object:
            yield from reader.from_object(folder, kind, item, declared.origin)
        else:
            folder.problems.append(Fault.BAD_FIELD.at(declared.origin, field=key, expected=Phrase.STRING))
