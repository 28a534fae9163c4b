"""Reads configuration that was copied from a README, a chat or a web page, without what came along with it."""

import re

from dsh_loadout.formats.jsonc import parse_joined
from dsh_loadout.formats.tomlfile import parse_toml
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json

_OPENING_FENCE = re.compile(r"(\s*+)(`{3,}+|~{3,}+)[\w \t]*+(?=\r?\n)")
_INDENT = re.compile("^[ \t\u00a0\u3000]+", re.MULTILINE)
_CODEX_TABLE = re.compile(r"^[ \t]*+\[mcp_servers[.\]]", re.MULTILINE)
_COMMENTS = r"(?:\s++|//[^\n]*+|(?>/\*(?s:.*?)\*/))*+"
_INSIDE_OF_OBJECT = re.compile(rf'{_COMMENTS}"')
# A bracket, or a key as JSON, JavaScript or YAML would write it. A quoted path with no colon after it is a command.
_DOCUMENT_START = re.compile(
    rf"""{_COMMENTS}(?:[{{\[]|/\*|["'“‘][^"'”’\n]*+["'”’]\s*+[:：]|[\w-]++(?::[ \t]*+[{{\[\r\n]|\s++=\s*+[{{\[]))"""
)


def unwrapped(pasted: str) -> str:
    """Takes off a code fence, a byte order mark and odd spaces in indents. Each line keeps its number."""
    text = pasted.removeprefix("\ufeff").rstrip()
    if (opening := _OPENING_FENCE.match(text)) and text.endswith(opening[2]):
        text = opening[1] + text[opening.end() :].removesuffix(opening[2])
    return _INDENT.sub(lambda indent: re.sub(r"[^\t]", " ", indent[0]), text)


def is_document(text: str) -> bool:
    """Says whether the text starts as a document does, even if it could not be parsed."""
    return bool(_DOCUMENT_START.match(text) or _CODEX_TABLE.search(text))


def parse_document(text: str, origin: str) -> Json:
    """Parses JSON with comments, the inside of a JSON object, or TOML."""
    text = unwrapped(text)
    if origin.endswith(".toml") or _CODEX_TABLE.search(text):
        return parse_toml(text, origin)
    document = parse_joined(f"{{{text}\n}}" if _INSIDE_OF_OBJECT.match(text) else text, origin).value
    if not isinstance(document, dict):
        raise Fault.BAD_FIELD.refusal(origin, field="$", expected=Phrase.OBJECT)
    return document
