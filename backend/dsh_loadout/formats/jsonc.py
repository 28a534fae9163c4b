"""Reads JSON as people write it: comments and trailing commas are fine."""

import re
import unicodedata
from typing import Any, NamedTuple

import msgspec

from dsh_loadout.formats.repeated_keys import JOINED_CHARACTERS, Join, Keys, join_declarations, joined, repeated_keys
from dsh_loadout.formats.values import is_too_deep
from dsh_loadout.system.limits import DOCUMENT_DEPTH
from dsh_loadout.system.reading import StrPath, read_text
from dsh_loadout.wire.phrases import Phrase, Phrased
from dsh_loadout.wire.problems import Fault, Problem, Refusal

REPORTED_CONFLICTS = 10

# An unclosed string or comment runs to its end, so that no input makes these patterns start over.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_STRING_OR_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])")
_BYTE = re.compile(r" \(byte (\d+)\)")


class Document(NamedTuple):
    """Holds a document whose repeated keys are joined, in its `text` too. `conflicts` leads to those that are not."""

    value: Any
    text: str
    conflicts: list[Keys]


def load_object(path: StrPath, problems: list[Problem] | None = None) -> dict[str, Any]:
    """Reads a file that must hold a JSON object. An empty file is an empty object.

    A repeated key that cannot be joined has its last value, and is added to `problems`.
    """
    value, _, conflicts = parse_joined(read_text(path), path)
    if not isinstance(value, dict):
        raise Fault.BAD_FIELD.refusal(path, field="$", expected=Phrase.OBJECT)
    if problems is not None:
        found = (Fault.REPEATED_KEY.at(path, field=".".join(keys)) for keys in conflicts[:REPORTED_CONFLICTS])
        problems += [problem for problem in found if problem not in problems]
    return value


def parse_joined(text: str, path: StrPath, join: Join = join_declarations) -> Document:
    """Parses a text, and keeps all the values of a repeated key where `join` says how."""
    value, plain = _parsed(text, path)
    try:
        repeated = repeated_keys(plain)
        if not repeated or len(text) > JOINED_CHARACTERS:
            return Document(value, text, [(key,) for key in repeated])
        text, conflicts = joined(text, join)
    except RecursionError as error:
        raise Fault.TOO_DEEP.refusal(path, limit=DOCUMENT_DEPTH) from error
    return Document(parse(text, path), text, conflicts)


def parse(text: str, path: StrPath) -> Any:
    return _parsed(text, path)[0]


def _parsed(text: str, path: StrPath) -> tuple[Any, str]:
    """Returns a text's value, and the text as strict JSON."""
    try:
        try:
            value = msgspec.json.decode(text)
        except msgspec.DecodeError:
            text = _STRING_OR_TRAILING_COMMA.sub(_blank, _STRING_OR_COMMENT.sub(_blank, text))
            value = msgspec.json.decode(text.rstrip() or "{}")
    except msgspec.DecodeError as error:
        raise _syntax_error(text, str(error), path) from error
    except RecursionError as error:
        raise Fault.TOO_DEEP.refusal(path, limit=DOCUMENT_DEPTH) from error
    if text.count("{") + text.count("[") > DOCUMENT_DEPTH and is_too_deep(value):
        raise Fault.TOO_DEEP.refusal(path, limit=DOCUMENT_DEPTH)
    return value, text.rstrip() or "{}"


def _blank(match: re.Match[str]) -> str:
    """Blanks a comment or trailing comma, but not a string. Line breaks stay, so that errors name the right line."""
    return match[0] if match[0][0] == '"' else " " + "\n" * match[0].count("\n")


def _syntax_error(text: str, message: str, path: StrPath) -> Refusal:
    content, place = text.rstrip().encode(), _BYTE.search(message)
    offset = int(place[1]) if place else len(content)
    reason: str | Phrased = _BYTE.sub("", message).removeprefix("JSON is malformed: ")
    culprit = content[offset : offset + 4].decode(errors="ignore")[:1]
    # A curly quote or a no-break space looks right. A letter or a digit could be part of a secret.
    if culprit and not culprit.isalnum() and (culprit in "'`" or not culprit.isascii()):
        character = f"U+{ord(culprit):04X} {unicodedata.name(culprit, '').lower()}"
        reason = Phrase.ODD_CHARACTER.of(said=reason, character=character)
    return Fault.BAD_SYNTAX.refusal(path, line=content.count(b"\n", 0, offset) + 1, reason=reason)
