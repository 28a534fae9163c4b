"""Turns a change to one of the user's JSON files into an edit that keeps all the rest of it."""

import codecs
from collections.abc import Callable, Mapping
from operator import methodcaller
from pathlib import Path
from typing import Any

from dsh_loadout.formats.jsonc import parse_joined
from dsh_loadout.formats.jsonc_edit import with_value
from dsh_loadout.formats.repeated_keys import Join, join_declarations
from dsh_loadout.state.history import FileEdit
from dsh_loadout.system.home import Home
from dsh_loadout.system.reading import decode, read_if_present
from dsh_loadout.wire.kinds import TRAITS, Kind
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault


def edit_json_section(path: Path, key: str, change: Callable[[dict[str, Any]], object]) -> FileEdit:
    """Edits a JSON file. `change` is given the object under `key`, or the whole document if it lacks that key."""
    before = read_if_present(path)
    document = parse_joined(decode(before or b"", path), path).value
    if isinstance(document, dict) and not document.keys() - {"$schema"}:
        document[key] = {}
    section = document.get(key, document) if isinstance(document, dict) else None
    if not isinstance(section, dict):
        raise Fault.BAD_FIELD.refusal(path, field=key, expected=Phrase.OBJECT)
    change(section)
    return rewrite_json(str(path), before, document)


def edit_server_files(home: Home, servers: Mapping[Kind, dict[str, Any]]) -> list[FileEdit]:
    """Puts these, by kind and name, in the user's own files."""
    return [
        edit_json_section(home.agents / TRAITS[kind].path, TRAITS[kind].manifest_key, methodcaller("update", named))
        for kind, named in servers.items()
        if named
    ]


def rewrite_json(path: str, before: bytes | None, document: Any, join: Join = join_declarations) -> FileEdit:
    """Edits a file to hold a document. Its repeated keys are first joined, as they were when it was read."""
    text = parse_joined(decode(before or b"", path), path, join).text
    mark = codecs.BOM_UTF8 if before and before.startswith(codecs.BOM_UTF8) else b""
    return FileEdit(path, before, mark + with_value(text, document, path).encode())
