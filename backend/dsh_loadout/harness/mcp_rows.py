"""Reads the rows of the harness's own MCP client from its patch files, and translates their configuration."""

import re

from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.formats.credentials import Span, Steps, leaves, spliced, with_leaves
from dsh_loadout.formats.patch_values import EXPRESSION, Expression
from dsh_loadout.formats.redaction import Masking
from dsh_loadout.formats.secret_extraction import numbered, variable_name
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.formats.values import texts_in, with_texts
from dsh_loadout.formats.variables import REFERENCE, names_in
from dsh_loadout.harness.patches import written_rows
from dsh_loadout.system.home import Home
from dsh_loadout.wire.servers import Json

CLIENT = "@deepseek-ai/dsh-mcp-client"
SERVER_NAME = re.compile(r"[A-Za-z0-9_-]{1,32}")

_VARIABLE = re.compile(r"process\.env\.(\w+)")
_TEMPLATE = re.compile(r"`((?:[^`\\$]|\$\{process\.env\.\w+\})*)`")


class McpRow(Struct, frozen=True):
    """Describes one of the harness's MCP servers.

    `config` is as written in the file at `path`, which is None for a row that only a running harness reported.

    `loaded` is its configuration as a running harness has evaluated it.
    """

    id: str
    disabled: bool
    config: Json
    path: str | None
    loaded: Json | None = None

    @property
    def name(self) -> str:
        return str(self.config.get("serverName") or self.id)


def read_rows(home: Home) -> dict[str, McpRow]:
    rows: dict[str, McpRow] = {}
    for path, fields, is_inserted in written_rows(home):
        key = str(fields.get("id"))
        if is_inserted and fields.get("name") == CLIENT and isinstance(fields.get("id"), str):
            rows[key] = _overridden(McpRow(key, False, {}, str(path)), fields)
        elif not is_inserted and key in rows:
            rows[key] = _overridden(rows[key], fields)
    return rows


def portable(config: Json) -> Json:
    """Converts a row's configuration to `mcp.json` form. An expression that only reads variables becomes `${NAME}`."""
    kind = {"type": "http"} if config.get("transport") == "streamable-http" else {}
    return kind | {
        key: with_texts(value, _read) for key, value in config.items() if key not in ("serverName", "transport")
    }


def native(name: str, declaration: Declaration) -> Json:
    """Converts a declaration to the configuration that the harness's MCP client takes."""
    fields: Json = {"serverName": name, "transport": "stdio" if declaration.command else "streamable-http"}
    fields |= {key: getattr(declaration, key) for key in ("command", "args", "env", "cwd", "url", "headers")}
    fields["toolCallTimeoutMs"] = declaration.tool_call_timeout_ms
    return {key: value for key, value in fields.items() if value}


def with_expressions(config: Json, earlier: Json) -> Json:
    """Turns each `${NAME}` into an expression, so that its value is never written.

    An `earlier` expression that was not edited stays as it was.
    """
    kept = {_read(text): text for text in expressions(earlier)}

    def written(text: str) -> str:
        if text in kept or not REFERENCE.search(text):
            return kept.get(text, text)
        if (whole := REFERENCE.fullmatch(text)) and whole[2] is None:
            return Expression(f"{EXPRESSION}process.env.{whole[1]}")
        parts = REFERENCE.split(text)
        source = _literal(parts[0])
        for name, default, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            fallback = "" if default is None else f" || `{_literal(default)}`"
            source += f"${{process.env.{name}{fallback}}}{_literal(after)}"
        return Expression(f"{EXPRESSION}`{source}`")

    return {key: with_texts(value, written) for key, value in config.items()}


def with_stand_ins(config: Json, masking: Masking) -> tuple[Json, list[str]]:
    """Makes a row's configuration read a variable in place of each masked value. Returns it, and those variables."""
    readable = with_texts(config, _read)
    taken, names = names_in(readable), list[str]()
    texts: dict[Steps, str] = {}
    for written, leaf in zip(leaves(config), leaves(readable), strict=True):
        spans, changes = masking.hidden(leaf), []
        # An expression that we cannot read is replaced whole.
        is_opaque = isinstance(written.text, Expression) and leaf.text == written.text
        for span in [Span(0, len(leaf.text), leaf.name)] if spans and is_opaque else spans:
            stem = variable_name(str(config.get("serverName")), span.name or leaf.name)
            names.append(next(name for name in numbered(stem) if name not in taken))
            taken.add(names[-1])
            changes.append((span, f"${{{names[-1]}}}"))
        if changes:
            texts[leaf.steps] = with_expressions({"": spliced(leaf.text, changes)}, {})[""]
    return with_leaves(config, texts), names


def expressions(value: object) -> list[str]:
    return [text for text in texts_in(value) if isinstance(text, Expression)]


def opaque_fields(config: Json) -> list[str]:
    """Returns the fields that have an expression that does more than read variables."""
    return [key for key, value in config.items() if any(_read(text) == text for text in expressions(value))]


def is_loaded_as(written: object, loaded: object) -> bool:
    """Says whether a loaded configuration matches the written one. An expression matches any value."""
    if isinstance(written, dict) and isinstance(loaded, dict):
        return written.keys() == loaded.keys() and all(is_loaded_as(item, loaded[key]) for key, item in written.items())
    if isinstance(written, list) and isinstance(loaded, list):
        return len(written) == len(loaded) and all(map(is_loaded_as, written, loaded))
    return isinstance(written, Expression) or written == loaded


def _overridden(row: McpRow, fields: Json) -> McpRow:
    config = fields["config"] if isinstance(fields.get("config"), dict) else row.config
    return replace(row, config=config, disabled=fields.get("disabled", row.disabled) is True)


def _read(text: str) -> str:
    if isinstance(text, Expression):
        source = text.removeprefix(EXPRESSION).strip()
        if variable := _VARIABLE.fullmatch(source):
            return f"${{{variable[1]}}}"
        if template := _TEMPLATE.fullmatch(source):
            return _VARIABLE.sub(r"\1", template[1])
    return str.__str__(text)


def _literal(text: str) -> str:
    return re.sub(r"([\\`$])", r"\\\1", text)
