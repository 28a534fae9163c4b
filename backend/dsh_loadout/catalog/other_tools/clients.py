"""Finds other clients' servers, and Claude Code's own documents."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from dsh_loadout.catalog.layouts import AGENTS_FOLDER
from dsh_loadout.catalog.other_tools.findings import Findings
from dsh_loadout.catalog.resources import read_resource_folder
from dsh_loadout.formats.clients import CLIENT_FORMATS, Imported, servers_in
from dsh_loadout.formats.pasted_text import parse_document
from dsh_loadout.system.home import settings_folder, shorten
from dsh_loadout.system.limits import DOCUMENT_BYTES, MIB
from dsh_loadout.system.reading import decode, read_bytes
from dsh_loadout.wire.kinds import KINDS, is_document
from dsh_loadout.wire.problems import has_error
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import ImportClient

# Claude Code keeps each project's history in the same file as its servers.
CLAUDE_STATE_BYTES = 64 * MIB

_PLACE_PREFIX = re.compile(r"^(?:\$\w+\||APPS)")


def find_in_client(
    findings: Findings, client: ImportClient, environment: Mapping[str, str], workspace: str | None
) -> None:
    client_format = CLIENT_FORMATS[client]
    paths = [_located(place, environment) for place in client_format.places]
    paths += [Path(workspace, name) for name in client_format.in_project] if workspace else []
    for path in filter(os.path.exists, dict.fromkeys(map(os.path.realpath, paths))):
        with findings.collecting_problems():
            add_servers(findings, read_document(path), client, shorten(path))
    if client == "claude-code":
        resource_folder = read_resource_folder(
            _located("$CLAUDE_CONFIG_DIR|.claude/.", environment),
            {kind: AGENTS_FOLDER[kind] for kind in KINDS if is_document(kind)},
        )
        findings.documents += [
            (client_format.title, item) for item in resource_folder.resources if not has_error(item.problems)
        ]
        findings.problems += [
            *resource_folder.problems,
            *(item.problems[0] for item in resource_folder.resources if has_error(item.problems)),
        ]


def client_of(path: str) -> ImportClient | None:
    """Tells from a file's path which client it belongs to, for a file that the user names."""
    for client, client_format in CLIENT_FORMATS.items():
        for place in (*client_format.places, *client_format.in_project):
            ending = _PLACE_PREFIX.sub("", place)
            if "/" in ending and Path(path).as_posix().endswith(ending):
                return client
    return None


def add_servers(findings: Findings, document: Json, client: ImportClient | None, origin: str) -> None:
    for found in servers_in(document, client, origin):
        if isinstance(found, Imported):
            findings.servers.append((CLIENT_FORMATS[client].title if client else origin, found))
        else:
            findings.problems.append(found)


def read_document(path: str) -> Json:
    content = read_bytes(path, CLAUDE_STATE_BYTES if path.endswith(".claude.json") else DOCUMENT_BYTES)
    return parse_document(decode(content, path), shorten(path))


def _located(place: str, environment: Mapping[str, str]) -> Path:
    first, _, rest = place.partition("/")
    if first == "APPS":
        return settings_folder(environment) / rest
    variable, _, default = first.rpartition("|")
    return Path(environment.get(variable[1:], "").strip() or Path.home() / default, rest)
