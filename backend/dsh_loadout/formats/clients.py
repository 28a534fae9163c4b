"""How other clients write MCP servers, and each of those ways put into ours."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from dsh_loadout.formats.servers import KNOWN_FIELDS, parse_server
from dsh_loadout.formats.variables import REFERENCE
from dsh_loadout.wire.moving import Client
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.servers import Json


class Dialect(NamedTuple):
    """`places` may begin with a variable, as `$NAME|default`, or with `APPS`, where the system keeps settings.
    `timeout` is what its field of that name limits. With `bare`, `$NAME` is a variable too.
    """

    title: str
    places: tuple[str, ...]
    in_project: tuple[str, ...] = ()
    timeout: str = ""
    bare: bool = False


_CONFIG = "$XDG_CONFIG_HOME|.config"
DIALECTS: dict[Client, Dialect] = {
    "claude-code": Dialect("Claude Code", ("$CLAUDE_CONFIG_DIR|./.claude.json",), (".mcp.json",), "toolCallTimeoutMs"),
    "claude-desktop": Dialect("Claude Desktop", ("APPS/Claude/claude_desktop_config.json",)),
    "cursor": Dialect("Cursor", (".cursor/mcp.json",), (".cursor/mcp.json",)),
    "vscode": Dialect("VS Code", ("APPS/Code/User/mcp.json", "APPS/Code/User/settings.json"), (".vscode/mcp.json",)),
    "codex": Dialect("Codex", ("$CODEX_HOME|.codex/config.toml",), (".codex/config.toml",)),
    "gemini": Dialect("Gemini CLI", (".gemini/settings.json",), (".gemini/settings.json",), "toolCallTimeoutMs", True),
    "copilot": Dialect("Copilot CLI", ("$COPILOT_HOME|.copilot/mcp-config.json",), (), "toolCallTimeoutMs"),
    "windsurf": Dialect("Windsurf", (".codeium/windsurf/mcp_config.json",)),
    "zed": Dialect("Zed", (f"{_CONFIG}/zed/settings.json", "APPS/Zed/settings.json"), (".zed/settings.json",)),
    "opencode": Dialect(
        "OpenCode",
        (f"{_CONFIG}/opencode/opencode.json", f"{_CONFIG}/opencode/opencode.jsonc"),
        ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
        "startupTimeoutMs",
    ),
}

_CONTAINERS = ("mcpServers", "servers", "mcp_servers", "context_servers", "mcp.servers", "mcp")
_ALIASES = {
    "serverUrl": "url",
    "httpUrl": "url",
    "environment": "env",
    "http_headers": "headers",
    "transport": "type",
    "includeTools": "enabledTools",
    "enabled_tools": "enabledTools",
    "tools": "enabledTools",
    "excludeTools": "disabledTools",
    "disabled_tools": "disabledTools",
    "startup_timeout_ms": "startupTimeoutMs",
}
_IN_SECONDS = {"startup_timeout_sec": "startupTimeoutMs", "tool_timeout_sec": "toolCallTimeoutMs"}
_OAUTH = {
    "clientid": "clientId",
    "clientsecret": "clientSecret",
    "scope": "scope",
    "scopes": "scope",
    "enabled": "enabled",
    "clientmetadataurl": "clientMetadataUrl",
}
# They say only where an entry came from.
_BOOKKEEPING = ("source", "gallery", "version")
_BUILT_IN = {"${userHome}": "${HOME}", "${pathSeparator}": "/", "${/}": "/"}
_VARIABLE = re.compile(r"\$\{[^}]*\}|\{(?:env|file):[^}]*\}|\$[A-Za-z_]\w*")


class Imported(NamedTuple):
    """`config` is in our own terms, and may hold secrets."""

    name: str
    config: Json
    is_off: bool
    notes: list[Problem]


def servers_in(document: Json, client: Client | None, origin: str) -> Iterator[Imported | Problem]:
    """With no `client`, the document's own shape says whose it is."""
    container = next((key for key in _CONTAINERS if isinstance(_at(document, key), dict)), None)
    servers = _at(document, container) if container else {} if client else _loose(document)
    is_geminis = any(
        isinstance(entry, dict) and entry.keys() & {"httpUrl", "trust", "includeTools"} for entry in servers.values()
    )
    client = client or ("gemini" if is_geminis else "opencode" if container == "mcp" else "claude-code")
    inputs = _at(document, "inputs") or _at(document, "mcp.inputs")
    defaults = {
        str(item.get("id")): item.get("default")
        for item in (inputs if isinstance(inputs, list) else [])
        if isinstance(item, dict) and not item.get("password")
    }
    for name, entry in servers.items() if container != "mcp" or client == "opencode" else ():
        try:
            server = _server(name, entry, client, defaults, f"{origin}: {name}")
            yield server._replace(is_off=server.is_off or _is_filtered(document, name))
        except Refusal as refusal:
            yield refusal.problem
    projects = document.get("projects") if client == "claude-code" else None
    for path, project in projects.items() if isinstance(projects, dict) else ():
        for found in servers_in(project, client, origin) if isinstance(project, dict) else ():
            note = Fault.ONE_PROJECT.at(origin, project=path)
            yield found._replace(is_off=True, notes=[*found.notes, note]) if isinstance(found, Imported) else found


def server_key(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-_")[:60] or "server"


def _server(name: str, entry: Any, client: Client, defaults: Json, origin: str) -> Imported:
    if not isinstance(entry, dict):
        raise Fault.BAD_FIELD.refusal(origin, field=name, expected="object")
    config, lost = _fields(entry, client)
    is_off = config.get("disabled") is True or config.get("enabled") is False

    def variable(match: re.Match[str]) -> str:
        text = match[0]
        if text.startswith("${input:"):
            key, default = re.sub(r"^(?=\d)|\W", "_", text[8:-1], flags=re.ASCII).upper(), defaults.get(text[8:-1])
            return f"${{{key}:-{default}}}" if isinstance(default, str) and default else f"${{{key}}}"
        if "{" not in text:
            return f"${{{text[1:]}}}" if DIALECTS[client].bare else text
        ours = _BUILT_IN.get(text) or re.sub(r"^\$?\{env:", "${", text)
        if ours != "/" and not REFERENCE.fullmatch(ours):
            lost.append(text)
        return ours

    def translated(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: translated(item) for key, item in value.items()}
        return (
            list(map(translated, value))
            if isinstance(value, list)
            else _VARIABLE.sub(variable, value)
            if isinstance(value, str)
            else value
        )

    declared = parse_server(translated(config), origin)
    # As it was understood, so that two files that say the same thing import alike.
    fields: Json = {"type": declared.transport if declared.url else None}
    fields |= {key: getattr(declared, key) for key in ("command", "args", "env", "cwd", "url", "headers")}
    fields |= {"toolCallTimeoutMs": declared.tool_call_timeout_ms, "startupTimeoutMs": declared.startup_timeout_ms}
    fields |= {
        "disabledTools": declared.disabled_tools,
        "oauth": translated(config.get("oauth")),
        "description": config.get("description"),
    }
    kept = {key: value for key, value in fields.items() if value}
    if declared.enabled_tools is not None and "*" not in declared.enabled_tools:
        kept["enabledTools"] = declared.enabled_tools
    return Imported(
        server_key(name), kept, is_off, [Fault.NO_EQUIVALENT.at(origin, field=key) for key in dict.fromkeys(lost)]
    )


def _fields(entry: Json, client: Client) -> tuple[Json, list[str]]:
    """Its fields under our names, and those that have none."""
    command = entry.get("command")
    if isinstance(command, dict):
        entry = entry | command | {"command": command.get("path"), "path": None}
    elif isinstance(command, list) and command:
        entry = entry | {"command": command[0], "args": command[1:]}
    config: Json = {"type": "sse"} if client == "gemini" and "url" in entry and "httpUrl" not in entry else {}
    lost: list[str] = []
    added: dict[str, Json] = {"env": {}, "headers": {}}
    for key, value in entry.items():
        if key in _IN_SECONDS and isinstance(value, int | float) and 0 < value < 2**21:
            config[_IN_SECONDS[key]] = round(value * 1000)
        elif key == "timeout" and DIALECTS[client].timeout and isinstance(value, int | float | str):
            config[DIALECTS[client].timeout] = value
        elif key == "env_vars" and isinstance(value, list):
            added["env"] |= {name: f"${{{name}:-}}" for name in value if isinstance(name, str)}
        elif key == "env_http_headers" and isinstance(value, dict):
            added["headers"] |= {header: f"${{{name}}}" for header, name in value.items()}
        elif key in ("oauth", "auth") and (isinstance(value, dict) or value is False):
            known = {name: _OAUTH.get(name.lower().replace("_", "")) for name in value or {}}
            lost += [f"{key}.{name}" for name, ours in known.items() if not ours]
            fields = (
                {ours: value[name] for name, ours in known.items() if ours}
                if value
                else {"enabled": value is not False}
            )
            config["oauth"] = {
                name: " ".join(map(str, item)) if isinstance(item, list) else item for name, item in fields.items()
            }
        elif (key in _ALIASES or key in KNOWN_FIELDS) and value is not None:
            config[_ALIASES.get(key, key)] = "http" if key == "type" and value == "remote" else value
        elif value and key not in _BOOKKEEPING:
            lost.append(key)
    for key, more in added.items():
        if more and isinstance(config.get(key, {}), dict):
            config[key] = more | config.get(key, {})
    return config, lost


def _loose(document: Json) -> Json:
    """What is pasted from a README may be one server, or servers with no wrapping."""

    def is_server(value: Any) -> bool:
        return isinstance(value, dict) and not value.keys().isdisjoint(("command", "url", "serverUrl", "httpUrl"))

    if is_server(document):
        return {str(document.get("name") or "server"): {key: item for key, item in document.items() if key != "name"}}
    return {name: entry for name, entry in document.items() if is_server(entry)}


def _is_filtered(document: Json, name: str) -> bool:
    allowed, excluded = _at(document, "mcp.allowed"), _at(document, "mcp.excluded")
    return (isinstance(allowed, list) and name not in allowed) or (isinstance(excluded, list) and name in excluded)


def _at(document: Any, path: str) -> Any:
    for key in path.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    return document
