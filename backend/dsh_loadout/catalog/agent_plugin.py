"""Applies the agent-plugins.org v1 rules to a manifest and its servers. Its schemas are never downloaded."""

import re
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.layouts import AGENT_PLUGIN, COPILOT, NAMESPACE, NAMESPACED, Layout
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.formats.servers import parse_server
from dsh_loadout.system.environment import LOOPBACK_HOSTS
from dsh_loadout.wire.kinds import MANIFEST_KEYS
from dsh_loadout.wire.phrases import Phrase, Phrased
from dsh_loadout.wire.problems import Fault, Refusal

_SCHEMA = re.compile(r"https://agent-plugins\.org/schemas/(1\.[01]\.0)/plugin\.schema\.json")
_NAME = re.compile(r"(?!.*(?:--|\.\.))[a-z0-9](?:[a-z0-9.-]{0,62}[a-z0-9])?")
_TYPES: dict[str, tuple[type, Phrase]] = {
    **dict.fromkeys(
        ("$schema", "name", "version", "description", "homepage", "repository", "license"), (str, Phrase.STRING)
    ),
    "author": (dict, Phrase.OBJECT),
    "keywords": (list, Phrase.ARRAY),
}
_REMOTE_FIELDS = {"type", "url", "headers"}
_SERVER_FIELDS = {
    "stdio": {"type", "command", "args", "env", "cwd"},
    "streamable-http": _REMOTE_FIELDS,
    "sse": _REMOTE_FIELDS,
}
_POLICY_FIELDS = ("toolCallTimeoutMs", "startupTimeoutMs", "enabledTools", "disabledTools", "auth")
_SUITE_FOLDERS = ("./", "${PLUGIN_ROOT}", "${PLUGIN_DATA}")
_UNREAD = ("commands", "agents", "hooks", ".mcp.json", ".lsp.json", "lsp.json")


def is_agent_plugin(manifest: dict[str, Any]) -> bool:
    return bool(_SCHEMA.fullmatch(str(manifest.get("$schema"))))


def read_manifest(folder: Folder, manifest: dict[str, Any], path: str) -> tuple[Layout, dict[str, Any]]:
    """Validates a manifest, and returns the suite's layout and the manifest fields that are used."""
    for key, (kind, expected) in _TYPES.items():
        if key in manifest and not isinstance(manifest[key], kind):
            raise Fault.BAD_FIELD.refusal(path, field=key, expected=expected)
    if not _NAME.fullmatch(manifest.get("name", "")):
        raise Fault.BAD_NAME.refusal(path, name=manifest.get("name", ""))
    extensions = manifest.get("extensions")
    written = extensions if isinstance(extensions, dict) else {}
    blocks = {key: block for key, block in written.items() if isinstance(block, dict)}
    ignored = [key for key in manifest if key not in _TYPES and (key != "extensions" or blocks != extensions)]
    folder.problems += [Fault.IGNORED.at(path, field=key) for key in ignored]
    fields = {key: value for key, value in manifest.items() if key in _TYPES}
    if blocks.get(NAMESPACE, {}).get("schemaVersion") == "1.0.0":
        layout = replace(AGENT_PLUGIN, places=AGENT_PLUGIN.places | NAMESPACED)
        fields[NAMESPACE] = blocks[NAMESPACE]
    elif vendor := [block for key, block in blocks.items() if key.startswith("com.github.")]:
        # GitHub's own marketplace declares a suite's parts in its block, and otherwise lays it out as Copilot does.
        return COPILOT, fields | {key: block[key] for block in vendor for key in MANIFEST_KEYS if key in block}
    else:
        layout = AGENT_PLUGIN
    folder.problems += [Fault.IGNORED.at(folder.root, field=name) for name in _UNREAD if folder.find(name)]
    return layout, fields


def checked_servers(folder: Folder, servers: list[Resource], fields: dict[str, Any]) -> list[Resource]:
    """Validates each server and applies the manifest's policy to it. A fault in the whole file drops them all."""
    if not servers:
        return []
    path = servers[0].path or ""
    document, schema = load_object(path), fields["$schema"].replace("plugin.schema", "mcp.schema")
    if document.get("$schema") != schema or document.keys() != {"$schema", "mcpServers"}:
        folder.problems.append(Fault.OFF_SPECIFICATION.at(path, rule=Phrase.SCHEMA_RULE.of(schema=schema)))
        return []
    policies = fields.get(NAMESPACE, {}).get("mcpServers")
    return [_checked(server, policies.get(server.name) if isinstance(policies, dict) else None) for server in servers]


def _checked(resource: Resource, policy: Any) -> Resource:
    if resource.problems:
        return resource
    server, origin = resource.declaration, resource.path or ""
    if rule := _broken_rule(server):
        return replace(resource, problems=[Fault.OFF_SPECIFICATION.at(origin, rule=rule)])
    if isinstance(policy, dict):
        server = server | {key: policy[key] for key in _POLICY_FIELDS if key in policy}
    try:
        parse_server(server, origin)
    except Refusal as refusal:
        return replace(resource, problems=[refusal.problem])
    return replace(resource, declaration=server, starts_in_suite=True)


def _broken_rule(server: dict[str, Any]) -> Phrase | Phrased | None:
    allowed = _SERVER_FIELDS.get(str(server.get("type")))
    if allowed is None:
        return Phrase.TYPE_RULE
    if unknown := sorted(server.keys() - allowed):
        return Phrase.FIELD_RULE.of(field=unknown[0])
    return _broken_local_rule(server) if server["type"] == "stdio" else _broken_remote_rule(server)


def _broken_local_rule(server: dict[str, Any]) -> Phrase | None:
    command, cwd = server["command"], server.get("cwd") or "./"
    if "${" in command or ".." in command.split("/") or ("/" in command and not command.startswith("./")):
        return Phrase.COMMAND_RULE
    if {"PLUGIN_ROOT", "PLUGIN_DATA"} & set(server.get("env") or ()):
        return Phrase.ENV_RULE
    if not cwd.startswith(_SUITE_FOLDERS) or ".." in cwd.split("/"):
        return Phrase.CWD_RULE
    return None


def _broken_remote_rule(server: dict[str, Any]) -> Phrase | None:
    try:
        url = urlsplit(server["url"])
    except ValueError:
        return Phrase.URL_RULE
    if "@" in url.netloc or url.fragment or not (url.scheme == "https" or url.hostname in LOOPBACK_HOSTS):
        return Phrase.HTTPS_RULE
    names = [name.lower() for name in server.get("headers") or ()]
    return None if len(set(names)) == len(names) else Phrase.HEADER_RULE
