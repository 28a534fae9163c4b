"""Converts one MCP server from another client's format to ours."""

import re
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from dsh_loadout.formats.servers import KNOWN_FIELDS, SHORTEST_TIMEOUT_MS
from dsh_loadout.formats.values import read_field, with_texts
from dsh_loadout.formats.variables import REFERENCE
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.servers import Json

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
    "callbackport": "callbackPort",
    "enabled": "enabled",
    "clientmetadataurl": "clientMetadataUrl",
}
# They say only where an entry came from.
_BOOKKEEPING = ("source", "gallery", "version")
_BUILT_IN = {"${userHome}": "${HOME}", "${pathSeparator}": "/", "${/}": "/"}
_VARIABLE = re.compile(r"\$\{[^{}]*\}|\{(?:env|file):[^{}]*\}|\$[A-Za-z_]\w*")
_Seconds = Annotated[float, Meta(gt=0, lt=2**21)]


class ClientQuirks(NamedTuple):
    """Holds how a client's server entries differ from ours.

    `timeout` names our field for the client's field of that name. With `bare_variables`, `$NAME` is a variable too.
    """

    timeout: str = ""
    bare_variables: bool = False
    url_is_sse: bool = False


def with_our_fields(entry: Json, quirks: ClientQuirks, origin: str) -> tuple[Json, list[str]]:
    """Returns the entry with our field names, and the names of the fields that have no equivalent."""
    entry = _with_plain_command(entry)
    config: Json = {"type": "sse"} if quirks.url_is_sse and "url" in entry and "httpUrl" not in entry else {}
    passed_on: dict[str, Json] = {}
    lost: list[str] = []
    for key, value in entry.items():
        if value is None or key in _BOOKKEEPING:
            continue
        if key in _IN_SECONDS and value:
            config[_IN_SECONDS[key]] = round(read_field(entry, key, _Seconds, Phrase.POSITIVE_NUMBER, origin) * 1000)
        elif key == "timeout" and quirks.timeout and _is_usable_timeout(value):
            config[quirks.timeout] = value
        elif key == "env_vars" and isinstance(value, list):
            passed_on["env"] = {name: f"${{{name}:-}}" for name in value if isinstance(name, str)}
        elif key == "env_http_headers" and isinstance(value, dict):
            passed_on["headers"] = {header: f"${{{name}}}" for header, name in value.items()}
        elif key in ("oauth", "auth") and (isinstance(value, dict) or value is False):
            config["oauth"], unknown = _oauth(value) if value else ({"enabled": value is not False}, [])
            lost += [f"{key}.{name}" for name in unknown]
        elif key == "type" and value == "remote":
            config[key] = "http"
        elif key in _ALIASES or key in KNOWN_FIELDS:
            config[_ALIASES.get(key, key)] = value
        elif value:
            lost.append(key)
    for key, references in passed_on.items():
        if references and isinstance(declared := config.get(key, {}), dict):
            config[key] = references | declared
    return config, lost


def with_our_variables(config: Json, quirks: ClientQuirks, input_defaults: Json) -> tuple[Json, list[str]]:
    """Rewrites each variable as `${NAME}`. Also returns the variables that cannot be rewritten."""
    lost: list[str] = []

    def translated(match: re.Match[str]) -> str:
        written = match[0]
        if written in _BUILT_IN:
            return _BUILT_IN[written]
        if written.startswith("${input:"):
            name = written.removeprefix("${input:").removesuffix("}")
            return _input_reference(name, input_defaults.get(name))
        if not written.endswith("}"):
            return f"${{{written[1:]}}}" if quirks.bare_variables else written
        converted = re.sub(r"^\$?\{env:", "${", written)
        if not REFERENCE.fullmatch(converted):
            lost.append(written)
        return converted

    return with_texts(config, lambda text: _VARIABLE.sub(translated, text)), lost


def _with_plain_command(entry: Json) -> Json:
    """Normalises `command`, which older Zed writes as an object and OpenCode as one list."""
    command = entry.get("command")
    if isinstance(command, dict):
        return entry | command | {"command": command.get("path"), "path": None}
    if isinstance(command, list) and command:
        return entry | {"command": command[0], "args": command[1:]}
    return entry


def _oauth(written: Json) -> tuple[Json, list[str]]:
    fields, unknown = {}, []
    for name, value in written.items():
        if converted := _OAUTH.get(name.lower().replace("_", "")):
            fields[converted] = " ".join(map(str, value)) if isinstance(value, list) else value
        else:
            unknown.append(name)
    return fields, unknown


def _input_reference(name: str, default: Any) -> str:
    variable = re.sub(r"^(?=\d)|\W", "_", name, flags=re.ASCII).upper()
    return f"${{{variable}:-{default}}}" if isinstance(default, str) and default else f"${{{variable}}}"


def _is_usable_timeout(value: object) -> bool:
    """Says no to one that is under a second, which was most likely meant as seconds."""
    return isinstance(value, str) or (isinstance(value, int | float) and value >= SHORTEST_TIMEOUT_MS)
