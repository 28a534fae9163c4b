"""Lists where other clients keep their MCP servers, and finds the servers in one of their documents."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from dsh_loadout.formats.client_entries import ClientQuirks, with_our_fields, with_our_variables
from dsh_loadout.formats.servers import parse_server
from dsh_loadout.formats.values import is_switched_off
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import ImportClient


class ClientFormat(NamedTuple):
    """Describes where and how a client stores its servers.

    A path in `places` may begin with a variable, as `$NAME|default`, or with `APPS`, the system's settings folder.
    """

    title: str
    places: tuple[str, ...]
    in_project: tuple[str, ...] = ()
    quirks: ClientQuirks = ClientQuirks()


_CONFIG = "$XDG_CONFIG_HOME|.config"
CLIENT_FORMATS: dict[ImportClient, ClientFormat] = {
    "claude-code": ClientFormat(
        "Claude Code", ("$CLAUDE_CONFIG_DIR|./.claude.json",), (".mcp.json",), ClientQuirks("toolCallTimeoutMs")
    ),
    "claude-desktop": ClientFormat("Claude Desktop", ("APPS/Claude/claude_desktop_config.json",)),
    "cursor": ClientFormat("Cursor", (".cursor/mcp.json",), (".cursor/mcp.json",)),
    "vscode": ClientFormat(
        "VS Code", ("APPS/Code/User/mcp.json", "APPS/Code/User/settings.json"), (".vscode/mcp.json",)
    ),
    "codex": ClientFormat("Codex", ("$CODEX_HOME|.codex/config.toml",), (".codex/config.toml",)),
    "gemini": ClientFormat(
        "Gemini CLI",
        (".gemini/settings.json",),
        (".gemini/settings.json",),
        ClientQuirks("toolCallTimeoutMs", bare_variables=True, url_is_sse=True),
    ),
    "copilot": ClientFormat(
        "Copilot CLI", ("$COPILOT_HOME|.copilot/mcp-config.json",), (), ClientQuirks("toolCallTimeoutMs")
    ),
    "windsurf": ClientFormat("Windsurf", (".codeium/windsurf/mcp_config.json",)),
    "zed": ClientFormat("Zed", (f"{_CONFIG}/zed/settings.json", "APPS/Zed/settings.json"), (".zed/settings.json",)),
    "opencode": ClientFormat(
        "OpenCode",
        (f"{_CONFIG}/opencode/opencode.json", f"{_CONFIG}/opencode/opencode.jsonc"),
        ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
        ClientQuirks("startupTimeoutMs"),
    ),
}

_CONTAINERS = ("mcpServers", "servers", "mcp_servers", "context_servers", "mcp.servers", "mcp")
_GEMINIS_FIELDS = ("httpUrl", "trust", "includeTools")
_ENDPOINT_FIELDS = ("command", "url", "serverUrl", "httpUrl")


class Imported(NamedTuple):
    """Holds a server from another client. `config` is in our format, and may hold secrets."""

    name: str
    config: Json
    is_off: bool
    notes: list[Problem]


def servers_in(document: Json, client: ImportClient | None, origin: str) -> Iterator[Imported | Problem]:
    """Yields each server in a document, or its problem. With no `client`, the document's shape decides the format."""
    container = next((key for key in _CONTAINERS if isinstance(_at(document, key), dict)), None)
    unwrapped = {} if client else _loose(document)
    entries = _at(document, container) if container else unwrapped
    client = client or _likely_client(container, entries)
    # Other clients keep settings under that key.
    if container == "mcp" and client != "opencode":
        entries = {}
    input_defaults, admits = _input_defaults(document), _name_filter(document)
    for name, entry in entries.items():
        try:
            server = _server(name, entry, CLIENT_FORMATS[client].quirks, input_defaults, f"{origin}: {name}")
            yield server if admits(name) else server._replace(is_off=True)
        except Refusal as refusal:
            yield refusal.problem
    if client == "claude-code" and isinstance(projects := document.get("projects"), dict):
        yield from _servers_of_projects(projects, origin)


def first_server(document: Json, origin: str, name: str | None = None) -> tuple[str | None, Json] | None:
    """Finds the first server at any depth, with the key that it is under, for a form that is to show all its fields.

    A server is put into our terms only if its command or address is spelt another way.
    """
    if any(isinstance(document.get(key), str) for key in ("command", "url")):
        return name, document
    if isinstance(_at(document, "command.path"), str) or any(
        isinstance(document.get(key), str | list) for key in _ENDPOINT_FIELDS
    ):
        config, lost = with_our_fields(document, ClientQuirks(), origin)
        return name, config | {key: document[key] for key in lost if key in document}
    inner = (first_server(item, origin, key) for key, item in document.items() if isinstance(item, dict))
    return next(filter(None, inner), None)


def _servers_of_projects(projects: Json, origin: str) -> Iterator[Imported | Problem]:
    for path, project in projects.items():
        for found in servers_in(project, "claude-code", origin) if isinstance(project, dict) else ():
            if isinstance(found, Imported):
                yield found._replace(is_off=True, notes=[*found.notes, Fault.ONE_PROJECT.at(origin, project=path)])
            else:
                yield found


def _server(name: str, entry: Any, quirks: ClientQuirks, input_defaults: Json, origin: str) -> Imported:
    if not isinstance(entry, dict):
        raise Fault.BAD_FIELD.refusal(origin, field=name, expected=Phrase.OBJECT)
    config, lost_fields = with_our_fields(entry, quirks, origin)
    config, lost_variables = with_our_variables(config, quirks, input_defaults)
    notes = [Fault.NO_EQUIVALENT.at(origin, field=lost) for lost in dict.fromkeys(lost_fields + lost_variables)]
    key = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-_")[:60] or "server"
    return Imported(key, _as_understood(config, origin), is_switched_off(config, origin), notes)


def _as_understood(config: Json, origin: str) -> Json:
    """Normalises a declaration, so that two files that mean the same are imported alike."""
    declared = parse_server(config, origin)
    fields = {
        "type": declared.transport if declared.url else None,
        **{key: getattr(declared, key) for key in ("command", "args", "env", "cwd", "url", "headers")},
        "toolCallTimeoutMs": declared.tool_call_timeout_ms,
        "startupTimeoutMs": declared.startup_timeout_ms,
        "disabledTools": declared.disabled_tools,
        "oauth": config.get("oauth"),
        "description": config.get("description"),
    }
    kept = {key: value for key, value in fields.items() if value}
    if declared.enabled_tools is not None and "*" not in declared.enabled_tools:
        kept["enabledTools"] = declared.enabled_tools
    return kept


def _likely_client(container: str | None, entries: Json) -> ImportClient:
    if any(_has_any(entry, _GEMINIS_FIELDS) for entry in entries.values()):
        return "gemini"
    return "opencode" if container == "mcp" else "claude-code"


def _loose(document: Json) -> Json:
    """Finds servers with no wrapping key, as pasted from a README: one server, or a map of them."""
    if _has_any(document, _ENDPOINT_FIELDS):
        return {str(document.get("name") or "server"): {key: item for key, item in document.items() if key != "name"}}
    return {name: entry for name, entry in document.items() if _has_any(entry, _ENDPOINT_FIELDS)}


def _input_defaults(document: Json) -> Json:
    """Returns the defaults of VS Code's `inputs`, except a password's, which must not enter a declaration."""
    inputs = _at(document, "inputs") or _at(document, "mcp.inputs")
    if not isinstance(inputs, list):
        return {}
    plain = (item for item in inputs if isinstance(item, dict) and not item.get("password"))
    return {str(item.get("id")): item.get("default") for item in plain}


def _name_filter(document: Json) -> Callable[[str], bool]:
    """Returns a test of server names against Gemini's lists of allowed and excluded servers."""

    def names(path: str) -> set[str] | None:
        listed = _at(document, path)
        return set(map(str, listed)) if isinstance(listed, list) else None

    allowed, excluded = names("mcp.allowed"), names("mcp.excluded") or ()
    return lambda name: (allowed is None or name in allowed) and name not in excluded


def _has_any(entry: Any, fields: tuple[str, ...]) -> bool:
    return isinstance(entry, dict) and any(field in entry for field in fields)


def _at(document: Any, path: str) -> Any:
    for key in path.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    return document
