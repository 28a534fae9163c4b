"""Reads one language server's declaration. A refusal names the field to blame."""

import re
from typing import Any

from msgspec import Struct

from dsh_loadout.formats.servers import Declaration, Milliseconds, parse_server
from dsh_loadout.formats.values import read_field
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal

STARTUP_MS = 30_000
_EXTENSION = re.compile(r"\.?([^./\\\s]+)")


class LanguageServer(Struct, frozen=True):
    """Describes a language server. `languages` maps each extension, in lower case with its dot, to a language id."""

    process: Declaration
    languages: dict[str, str]
    initialization_options: Any
    configuration: Any
    startup_seconds: float


def parse_language_server(config: dict[str, Any], origin: str) -> LanguageServer:
    process = parse_server({key: config[key] for key in ("command", "args", "env") if key in config}, origin)
    if config.get("transport", "stdio") != "stdio":
        raise Refusal(Fault.BAD_FIELD.at(origin, field="transport", expected=Phrase.STDIO), "transport")
    written, languages = config.get("extensionToLanguage"), dict[str, str]()
    if not isinstance(written, dict) or not written:
        raise Refusal(Fault.MISSING_FIELD.at(origin, field="extensionToLanguage"), "extensionToLanguage")
    for extension, language in written.items():
        if not (match := _EXTENSION.fullmatch(extension)) or not isinstance(language, str) or not language:
            raise Refusal(
                Fault.BAD_ENTRY.at(origin, field="extensionToLanguage", name=extension), "extensionToLanguage"
            )
        languages.setdefault(f".{match[1].lower()}", language)
    startup_ms = read_field(config, "startupTimeout", Milliseconds, Phrase.POSITIVE_INTEGER, origin) or STARTUP_MS
    return LanguageServer(
        process,
        languages,
        config.get("initializationOptions"),
        config.get("configuration", config.get("settings")),
        startup_ms / 1000,
    )


def parse_declaration(kind: str, config: dict[str, Any], origin: str) -> Declaration:
    """Returns the process or address that an MCP or LSP server declares."""
    return parse_language_server(config, origin).process if kind == "lsp" else parse_server(config, origin)
