"""Reads MCP and LSP server declarations. One bad server is one problem."""

import os
from collections.abc import Iterator
from typing import Any

from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.layouts import MANIFEST_KEYS
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.redaction import as_text, redact_arguments
from dsh_loadout.formats.servers import parse_server, refuse_unknown_fields
from dsh_loadout.wire.base import Kind
from dsh_loadout.wire.problems import Fault, Refusal


def read_servers(folder: Folder, kind: Kind, document: dict[str, Any], origin: str) -> Iterator[Resource]:
    servers = document.get(MANIFEST_KEYS[kind], document)
    if not isinstance(servers, dict):
        folder.problems.append(Fault.BAD_FIELD.at(origin, field=MANIFEST_KEYS[kind], expected="object"))
        return
    for name, server in servers.items():
        if name == "$schema":
            continue
        try:
            if not isinstance(server, dict):
                raise Fault.BAD_FIELD.refusal(origin, field=name, expected="object")
            endpoint = _mcp_endpoint(folder, server, origin) if kind == "mcp" else _lsp_endpoint(server, origin)
            is_off = server.get("disabled") is True or server.get("enabled") is False
            yield Resource(kind, name, endpoint, origin, disabled=is_off, declaration=server)
        except Refusal as refusal:
            yield Resource(kind, name, "", origin, [refusal.problem], declaration=server)


def _mcp_endpoint(folder: Folder, server: dict[str, Any], origin: str) -> str:
    if folder.dialect.closed_mcp and origin == os.path.join(folder.root, "mcp.json"):
        refuse_unknown_fields(server, origin)
    return parse_server(server, origin).endpoint()


def _lsp_endpoint(server: dict[str, Any], origin: str) -> str:
    if not isinstance(server.get("extensionToLanguage"), dict) or not server["extensionToLanguage"]:
        raise Fault.MISSING_FIELD.refusal(origin, field="extensionToLanguage")
    return _command_line(server, origin)


def _command_line(server: dict[str, Any], origin: str) -> str:
    arguments = server.get("args") or []
    if not isinstance(arguments, list):
        raise Fault.BAD_FIELD.refusal(origin, field="args", expected="array")
    return " ".join(redact_arguments([required_text(server, "command", origin), *map(as_text, arguments)]))


def required_text(declaration: dict[str, Any], field: str, origin: str) -> str:
    value = declaration.get(field)
    if not value:
        raise Fault.MISSING_FIELD.refusal(origin, field=field)
    if not isinstance(value, str):
        raise Fault.BAD_FIELD.refusal(origin, field=field, expected="string")
    return value
