"""Locates the values in the text of a JSON document, which may have comments and trailing commas."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|(?P<token>"(?:[^"\\]|\\.)*+"|[{}\[\]:,]|[^\s{}\[\]:,"/]+)', re.DOTALL)


class Node(NamedTuple):
    start: int
    end: int
    members: "list[Member]"


class Member(NamedTuple):
    """Locates one member of an object or array.

    In an array, `key` is the index. `comma` is the position of the comma after it, if there is one.
    """

    key: str | int
    start: int
    value: Node
    comma: int | None


def has_value(text: str) -> bool:
    """Says whether a text has anything but comments and white space."""
    return any(match["token"] for match in TOKEN.finditer(text))


def tree_of(text: str) -> Node:
    """Locates every value of a text, which must parse and have one."""
    tokens = (match for match in TOKEN.finditer(text) if match["token"])
    return _read(next(tokens), tokens)


def _read(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
    if first[0] not in ("{", "["):
        return Node(first.start(), first.end(), [])
    members: list[Member] = []
    token = next(tokens)
    while token[0] not in ("}", "]"):
        if token[0] == ",":
            if members:
                members[-1] = members[-1]._replace(comma=token.start())
        elif first[0] == "{":
            next(tokens)
            members.append(Member(json.loads(token[0]), token.start(), _read(next(tokens), tokens), None))
        else:
            members.append(Member(len(members), token.start(), _read(token, tokens), None))
        token = next(tokens)
    return Node(first.start(), token.end(), members)
