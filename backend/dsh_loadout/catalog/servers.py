"""Reads MCP and LSP server declarations. One bad server is one problem."""

import os
from collections.abc import Iterator
from typing import Any

from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.servers import parse_server, refuse_unknown_fields
from dsh_loadout.formats.values import is_switched_off
from dsh_loadout.wire.kinds import TRAITS, Kind
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal


def read_servers(folder: Folder, kind: Kind, document: dict[str, Any], origin: str) -> Iterator[Resource]:
    servers = document.get(TRAITS[kind].manifest_key, document)
    if not isinstance(servers, dict):
        folder.problems.append(Fault.BAD_FIELD.at(origin, field=TRAITS[kind].manifest_key, expected=Phrase.OBJECT))
        return
    for name, server in servers.items():
        if name == "$schema":
            continue
        try:
            if not isinstance(server, dict):
                raise Fault.BAD_FIELD.refusal(origin, field=name, expected=Phrase.OBJECT)
            endpoint = (
                _mcp_endpoint(folder, server, origin)
                if kind == "mcp"
                else parse_language_server(server, origin).process.endpoint()
            )
            yield Resource(
                kind=kind,
                name=name,
                description=endpoint,
                path=origin,
                disabled=is_switched_off(server, origin),
                declaration=server,
            )
        except Refusal as refusal:
            yield Resource(
                kind=kind, name=name, description="", path=origin, problems=[refusal.problem], declaration=server
            )


def _mcp_endpoint(folder: Folder, server: dict[str, Any], origin: str) -> str:
    if folder.dialect.closed_mcp and origin == os.path.join(folder.root, "mcp.json"):
        refuse_unknown_fields(server, origin)
    return parse_server(server, origin).endpoint()
