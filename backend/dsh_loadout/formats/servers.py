"""Reads one MCP server's declaration, as the usual clients write it. A refusal names the field to blame."""

import re
from collections.abc import Callable, Collection
from functools import partial
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from dsh_loadout.formats.redaction import Masking, as_text
from dsh_loadout.formats.values import is_switched_off, read_field
from dsh_loadout.wire.base import Transport
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal

KNOWN_FIELDS = frozenset(
    {"type", "command", "args", "env", "cwd", "url", "headers", "oauth", "auth", "bearer_token_env_var", "description"}
    | {"disabled", "enabled", "toolCallTimeoutMs", "startupTimeoutMs", "enabledTools", "disabledTools"}
)
_TRANSPORTS: dict[str, Transport] = {
    "stdio": "stdio",
    "local": "stdio",
    "http": "http",
    "streamable-http": "http",
    "streamablehttp": "http",
    "streamable_http": "http",
    "sse": "sse",
}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_ADDRESS = re.compile(r"https?://[^\s/?#]\S*|\$\{.+", re.IGNORECASE)
_METADATA_ADDRESS = re.compile(r"(?:https://[^\s/@]+/[^\s#]+)?")
_Scalar = str | int | float | bool
LONGEST_TIMEOUT_MS = 2**31 - 1
# Claude Code ignores a shorter `timeout`, which was most likely meant as seconds.
SHORTEST_TIMEOUT_MS = 1000
Milliseconds = Annotated[int, Meta(ge=1, le=LONGEST_TIMEOUT_MS)]
_Port = Annotated[int, Meta(ge=0, le=65535)]


class OAuth(Struct, frozen=True, rename="camel"):
    enabled: bool = True
    scope: str = ""
    client_id: str = ""
    client_secret: str = ""
    client_metadata_url: str = ""
    # An unset field is left out of a declaration's digest, under which its tools are cached.
    callback_port: int | UnsetType = UNSET


class Declaration(Struct, frozen=True, kw_only=True):
    """Describes how to start or reach a server. The other transport's fields are empty. Strings may hold `${NAME}`."""

    transport: Transport
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = {}
    oauth: OAuth = OAuth()
    tool_call_timeout_ms: int | None = None
    startup_timeout_ms: int | None = None
    enabled_tools: list[str] | None = None
    disabled_tools: list[str] = []

    def endpoint(self, plain: Collection[str] = ()) -> str:
        """Returns the address or the command line, redacted."""
        shown = Masking(plain=plain).shown({"url": self.url, "command": self.command, "args": self.args})
        return str(shown["url"]) or " ".join([shown["command"], *shown["args"]])

    def uses_oauth(self) -> bool:
        return bool(self.url) and self.oauth.enabled and "authorization" not in map(str.lower, self.headers)

    def with_texts(self, change: Callable[[str, str], str]) -> "Declaration":
        """Returns a copy with `change(text, field)` applied to each string that may hold a variable."""
        oauth = self.oauth
        return replace(
            self,
            command=change(self.command, "command"),
            args=[change(argument, "args") for argument in self.args],
            env={name: change(value, "env") for name, value in self.env.items()},
            cwd=change(self.cwd, "cwd"),
            url=change(self.url, "url"),
            headers={name: change(value, "headers") for name, value in self.headers.items()},
            oauth=replace(
                oauth, client_id=change(oauth.client_id, "oauth"), client_secret=change(oauth.client_secret, "oauth")
            ),
        )


def parse_server(config: dict[str, Any], origin: str) -> Declaration:
    field = partial(read_field, config, origin=origin)

    def text(name: str) -> str:
        value: str = (field(name, str, Phrase.STRING) or "").strip()
        if not value:
            raise Refusal(Fault.MISSING_FIELD.at(origin, field=name), name)
        return value

    def texts(name: str, is_valid: Callable[[str, str], object]) -> dict[str, str]:
        written = field(name, dict[str, _Scalar | None], Phrase.OBJECT_OF_STRINGS) or {}
        values = {key: as_text(value) for key, value in written.items() if value is not None}
        for key, value in values.items():
            if not is_valid(key, value):
                raise Refusal(Fault.BAD_ENTRY.at(origin, field=name, name=key), name)
        return values

    # This call only validates, so that no editor saves a switch that cannot be read.
    is_switched_off(config, origin)
    declaration = Declaration(
        transport=_transport(config, origin),
        tool_call_timeout_ms=field("toolCallTimeoutMs", Milliseconds, Phrase.POSITIVE_INTEGER) or _timeout(config),
        startup_timeout_ms=field("startupTimeoutMs", Milliseconds, Phrase.POSITIVE_INTEGER),
        enabled_tools=field("enabledTools", list[str], Phrase.ARRAY_OF_STRINGS),
        disabled_tools=field("disabledTools", list[str], Phrase.ARRAY_OF_STRINGS) or [],
    )
    if declaration.transport == "stdio":
        return replace(
            declaration,
            command=text("command"),
            args=[as_text(argument) for argument in field("args", list[_Scalar], Phrase.ARRAY_OF_STRINGS) or []],
            env=texts("env", lambda name, value: name and "=" not in name),
            cwd=field("cwd", str, Phrase.STRING) or "",
        )
    if not _ADDRESS.fullmatch(text("url")):
        raise Refusal(Fault.BAD_URL.at(origin, field="url"), "url")
    headers = texts("headers", is_sendable)
    if variable := field("bearer_token_env_var", str, Phrase.STRING):
        headers.setdefault("Authorization", f"Bearer ${{{variable}}}")
    return replace(declaration, url=text("url"), headers=headers, oauth=_oauth(config, origin))


def is_sendable(header: str, value: str) -> bool:
    return bool(_HEADER_NAME.fullmatch(header)) and value.strip().isascii() and value.strip().isprintable()


def refuse_unknown_fields(config: dict[str, Any], origin: str, also_known: Any = ()) -> None:
    for name in config:
        # An import does not count `timeout` as known, because its unit depends on the client.
        if name not in KNOWN_FIELDS and name != "timeout" and name not in also_known:
            raise Refusal(Fault.UNKNOWN_FIELD.at(origin, field=name), name)


def _timeout(config: dict[str, Any]) -> int | None:
    written = config.get("timeout")
    is_usable = isinstance(written, int | float) and written >= SHORTEST_TIMEOUT_MS
    return int(min(config["timeout"], LONGEST_TIMEOUT_MS)) if is_usable else None


def _transport(config: dict[str, Any], origin: str) -> Transport:
    implied = "http" if "url" in config and not config.get("command") else "stdio"
    written = as_text(config.get("type") or implied)
    if transport := _TRANSPORTS.get(written.strip().lower()):
        return transport
    raise Refusal(Fault.UNKNOWN_TRANSPORT.at(origin, transport=written), "type")


def _oauth(config: dict[str, Any], origin: str) -> OAuth:
    fields: dict[str, Any] = {}
    for written in (config.get("oauth"), config.get("auth")):
        if isinstance(written, dict):
            fields |= {key: value for key, value in written.items() if value is not None}
        elif written is False:
            fields["enabled"] = False
    if not _METADATA_ADDRESS.fullmatch(as_text(fields.get("clientMetadataUrl", ""))):
        raise Refusal(Fault.BAD_FIELD.at(origin, field="clientMetadataUrl", expected=Phrase.HTTPS_ADDRESS), "oauth")
    if scopes := fields.get("scopes"):
        fields.setdefault("scope", " ".join(map(as_text, scopes)) if isinstance(scopes, list) else scopes)
    if not read_field(fields, "callbackPort", _Port, Phrase.POSITIVE_INTEGER, origin):
        fields.pop("callbackPort", None)
    try:
        return msgspec.convert(fields, OAuth, strict=False)
    except msgspec.ValidationError:
        raise Refusal(Fault.BAD_FIELD.at(origin, field="oauth", expected=Phrase.OBJECT_OF_STRINGS), "oauth") from None
