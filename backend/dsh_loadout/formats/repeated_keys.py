"""Joins the values of a key that a JSON object has twice, where a parser would keep only the last.

The text itself is rewritten, with all its comments, so that reading a file and editing it agree on what it holds.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from dsh_loadout.formats.json_tree import TOKEN, Node, tree_of

# Joining this much takes a third of a second at worst. In a longer text, repeated keys are only reported.
JOINED_CHARACTERS = 256 * 1024

Keys = tuple[str, ...]
# Says what a key's values are joined into, given the key and those values. None leaves them apart.
Join = Callable[[str, list[Any]], Literal["object", "array"] | None]

# In a manifest each of these may be a path, an object or a list of both.
_LISTED = ("hooks", "mcpServers", "lspServers")
_SECTIONS = (*_LISTED, "events", "mcp", "servers", "env", "headers")
_DECLARING = ("command", "bash", "url", "event", "matcher")
_REMARKS = ("//", "#", "_", "$comment", "comment")


def repeated_keys(strict_json: str) -> list[str]:
    """Returns the keys that any object has more than once. This is far quicker than joining them."""
    found: dict[str, int] = {}

    def note(pairs: list[tuple[str, Any]]) -> None:
        if len(dict(pairs)) < len(pairs):
            found.update(item for item in Counter(key for key, _ in pairs).items() if item[1] > 1)

    json.loads(strict_json, object_pairs_hook=note, parse_int=str)
    return list(found)


def join_declarations(key: str, values: list[Any]) -> Literal["object", "array"] | None:
    """Joins what holds hooks or servers. Two declarations are never blended into one."""
    are_sections = all(
        isinstance(value, dict) and not any(isinstance(value.get(field), str) for field in _DECLARING)
        for value in values
    )
    if are_sections and key in _SECTIONS:
        return "object"
    are_lists = all(isinstance(value, list) for value in values)
    if (key in _LISTED and None not in values) or (are_lists and key == "disabledTools"):
        return "array"
    # An event lists objects, or has a lone one in place of its list.
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return (
        "array"
        if any(isinstance(value, list) for value in values) and all(isinstance(item, dict) for item in items)
        else None
    )


def join_objects(key: str, values: list[Any]) -> Literal["object"] | None:
    return "object" if all(isinstance(value, dict) for value in values) else None


def is_remark(key: str) -> bool:
    """Says whether a key is one of those that people use for comments in JSON."""
    return key.startswith(_REMARKS)


def joined(text: str, join: Join) -> tuple[str, list[Keys]]:
    """Returns a text with its repeated keys joined, and the keys that still have different values. It must parse."""
    tree, joiner = tree_of(text), _Joiner(text, join)
    return text[: tree.start] + joiner.written(tree, ()) + text[tree.end :], list(joiner.conflicts)


class _Item(NamedTuple):
    """Holds a member with the comments and white space before it. `label` is its key as written, up to its value."""

    lead: str
    key: str | int
    label: str
    value: Node


class _Joiner:
    def __init__(self, text: str, join: Join) -> None:
        self._text, self._join = text, join
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self.conflicts: dict[Keys, None] = {}

    def written(self, node: Node, keys: Keys) -> str:
        if len({member.key for member in node.members}) < len(node.members):
            return self._merged([node], "{}", keys)
        pieces, at = [], node.start
        for member in node.members:
            inner = (*keys, member.key) if isinstance(member.key, str) else keys
            pieces += [self._text[at : member.value.start], self.written(member.value, inner)]
            at = member.value.end
        return "".join(pieces) + self._text[at : node.end]

    def _merged(self, nodes: list[Node], brackets: str, keys: Keys) -> str:
        """Writes one object or array with the members of all these. In an array, any other value is one member."""
        items, gap = [], ""
        for node in nodes:
            gap = self._comments(gap)
            if self._text[node.start] != brackets[0]:
                items.append(_Item(gap, 0, "", node))
                gap = ""
                continue
            at = node.start + 1
            for member in node.members:
                lead, label = gap + self._gap(at, member.start), self._text[member.start : member.value.start]
                items.append(_Item(lead, member.key, label, member.value))
                at, gap = member.value.end, ""
            gap += self._gap(at, node.end - 1)
        values = self._values(items, keys) if brackets == "{}" else [self.written(item.value, keys) for item in items]
        last = max((position for position, value in enumerate(values) if value is not None), default=0)
        pieces = [
            self._comments(item.lead + self._comments_in(item.label))
            if value is None
            else item.lead + item.label + value + "," * (position < last)
            for position, (item, value) in enumerate(zip(items, values, strict=True))
        ]
        return brackets[0] + "".join(pieces) + gap + brackets[1]

    def _values(self, items: list[_Item], keys: Keys) -> list[str | None]:
        """Writes each member's value. A member that has been joined into an earlier one has None."""
        positions = defaultdict(list)
        for position, item in enumerate(items):
            positions[str(item.key)].append(position)
        values: list[str | None] = [None] * len(items)
        for key, places in positions.items():
            nodes, inner = [items[place].value for place in places], (*keys, key)
            decoded = [self._decoded(node) for node in nodes] if len(nodes) > 1 else []
            if decoded and (shape := self._join(key, decoded)):
                values[places[0]] = self._merged(nodes, "{}" if shape == "object" else "[]", inner)
            elif len({self._tokens(node) for node in nodes[: len(decoded)]}) == 1:
                comments = "".join(self._comments_in(self._text[node.start : node.end]) for node in nodes[1:])
                values[places[0]] = self.written(nodes[0], inner) + comments
            else:
                if decoded and not is_remark(key):
                    self.conflicts[inner] = None
                for place, node in zip(places, nodes, strict=True):
                    values[place] = self.written(node, inner)
        return values

    def _decoded(self, node: Node, depth: int = 2) -> Any:
        """Returns a value's top levels, which are all that a `Join` looks at."""
        opening, members = self._text[node.start], node.members if depth else []
        if opening == "{":
            return {member.key: self._decoded(member.value, depth - 1) for member in members}
        if opening == "[":
            return [self._decoded(member.value, depth - 1) for member in members]
        return json.loads(self._text[node.start : node.end], parse_int=float)

    def _tokens(self, node: Node) -> tuple[str, ...]:
        return tuple(filter(None, TOKEN.findall(self._text, node.start, node.end)))

    def _gap(self, start: int, end: int) -> str:
        """Returns what is between two members, without its comma."""
        return TOKEN.sub(lambda match: "" if match["token"] else match[0], self._text[start:end])

    def _comments(self, gap: str) -> str:
        """Returns a gap whose member has gone. It stays only if it has a comment."""
        return gap if gap.strip() else ""

    def _comments_in(self, text: str) -> str:
        comments = (match[0].rstrip() for match in TOKEN.finditer(text) if not match["token"])
        return "".join(f" {comment}{self._newline}" for comment in comments)
