"""Reads JSON as people write it: comments and trailing commas are fine."""

import re
from typing import Any

import msgspec

from dsh_loadout.system.limits import DOCUMENT_DEPTH
from dsh_loadout.system.reading import StrPath, read_text
from dsh_loadout.wire.problems import Fault

# An unclosed string or comment runs to its end, so that no input makes these patterns start over.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_STRING_OR_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])")
_BYTE = re.compile(r" \(byte (\d+)\)")


def load_object(path: StrPath) -> dict[str, Any]:
    """An empty file is an empty object."""
    value = parse(read_text(path), path)
    if not isinstance(value, dict):
        raise Fault.BAD_FIELD.refusal(path, field="$", expected="object")
    return value


def parse(text: str, path: StrPath) -> Any:
    try:
        try:
            value = msgspec.json.decode(text)
        except msgspec.DecodeError:
            text = _STRING_OR_TRAILING_COMMA.sub(_blank, _STRING_OR_COMMENT.sub(_blank, text))
            value = msgspec.json.decode(text.rstrip() or "{}")
    except msgspec.DecodeError as error:
        offset = _BYTE.search(str(error))
        line = text.rstrip().encode().count(b"\n", 0, int(offset[1]) if offset else None) + 1
        reason = _BYTE.sub("", str(error)).removeprefix("JSON is malformed: ")
        raise Fault.BAD_SYNTAX.refusal(path, line=line, reason=reason) from error
    except RecursionError as error:
        raise Fault.TOO_DEEP.refusal(path, limit=DOCUMENT_DEPTH) from error
    if text.count("{") + text.count("[") > DOCUMENT_DEPTH and _is_too_deep(value):
        raise Fault.TOO_DEEP.refusal(path, limit=DOCUMENT_DEPTH)
    return value


def _blank(match: re.Match[str]) -> str:
    """Keeps the line breaks, so that an error's line is still the file's."""
    return match[0] if match[0][0] == '"' else " " + "\n" * match[0].count("\n")


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(DOCUMENT_DEPTH):
        children = (child for item in level for child in (item.values() if isinstance(item, dict) else item))
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)
