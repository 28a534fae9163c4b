"""Converts a patch file's operations from YAML nodes to plain values, and from plain values to text."""

import json
import re
from collections.abc import Iterator
from typing import Any

from yaml import Node, ScalarNode, SequenceNode

from dsh_loadout.formats.values import whole_characters

EXPRESSION = "!!js "
_JS_TAG = "tag:yaml.org,2002:js"
_PLAIN_KEY = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
# Some readers take these for true and false.
_OLD_CONSTANTS = {"yes", "no", "on", "off"}
# JSON leaves these as they are, and YAML forbids them or takes them for line breaks.
_UNPRINTABLE = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
# As deep as an operation's rows, their configuration and its maps go.
_READ_DEPTH = 7


class Expression(str):
    """Holds a `!!js` value, as the tag and its source.

    Only this type is ever written as an expression, never a string that looks like one.
    """


def plain(node: Node, depth: int = _READ_DEPTH) -> Any:
    if isinstance(node, ScalarNode):
        if node.tag == _JS_TAG:
            return Expression(EXPRESSION + whole_characters(node.value))
        if not node.style and re.fullmatch(r"-?[0-9]{1,18}", node.value):
            return int(node.value)
        return whole_characters(node.value) if node.style else _CONSTANTS.get(node.value.lower(), node.value)
    if depth == 0:
        return None
    if isinstance(node, SequenceNode):
        return [plain(item, depth - 1) for item in node.value]
    return {str(key.value): plain(value, depth - 1) for key, value in node.value}


def fragment(operation: dict[str, Any]) -> str:
    """Writes an operation as an item of a YAML block list."""
    return "\n".join(_lines([operation]))


def _lines(value: dict[str, Any] | list[Any]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from (f"{'  ' if index else '- '}{line}" for index, line in enumerate(_lines(item)))
        return
    for key, item in value.items():
        if item and (isinstance(item, dict) or (key == "insert" and _are_rows(item))):
            yield f"{_key(key)}:"
            yield from (f"  {line}" for line in _lines(item))
        else:
            yield f"{_key(key)}: {in_one_line(item)}"


def _are_rows(value: Any) -> bool:
    return isinstance(value, list) and all(item and isinstance(item, dict) for item in value)


def in_one_line(value: Any) -> str:
    """Writes a value as one line of YAML, with strings quoted as in JSON.

    Non-ASCII text is not escaped, because that would split an emoji in two.
    """
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_key(key)}: {in_one_line(item)}' for key, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(in_one_line, value))}]"
    if isinstance(value, Expression):
        return EXPRESSION + in_one_line(value.removeprefix(EXPRESSION))
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def _key(key: str) -> str:
    return key if _PLAIN_KEY.fullmatch(key) and key.lower() not in {*_CONSTANTS, *_OLD_CONSTANTS} else in_one_line(key)
