"""Adds and removes rows in the harness's patch file by splicing its text, so that all else stays byte for byte.

The file is only composed, never constructed: a `!!js` value is a node like any other and is not evaluated. Every
edit is parsed again and compared with what was meant, because a malformed patch file stops the harness booting.
"""

from collections.abc import Iterator
from typing import Any

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from dsh_loadout.formats.patch_values import fragment, in_one_line, plain
from dsh_loadout.formats.yamlfile import compose_yaml
from dsh_loadout.wire.problems import Fault, Refusal


class PatchFile:
    def __init__(self, text: str, path: str) -> None:
        self._text, self._path = text, path
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._root = compose_patch(text, path)

    def operations(self) -> list[dict[str, Any]]:
        values = (plain(operation) for operation in (self._root.value if self._root else []))
        return [value for value in values if isinstance(value, dict)]

    def without_override(self, row_id: str, field: str) -> str:
        """Drops the last operation that does nothing but set this field of this row."""
        for position, node in reversed(list(enumerate(self._root.value if self._root else []))):
            operation = plain(node)
            if (
                self._root
                and isinstance(operation, dict)
                and operation.keys() == {"id", field}
                and operation["id"] == row_id
            ):
                expected = self._shapes()
                del expected[position]
                return self._checked(self._removed(self._root, position), expected)
        return self._text

    def with_operation(self, operation: dict[str, Any]) -> str:
        added = PatchFile(fragment(operation), self._path)._shapes()
        try:
            return self._checked(self._appended(operation), self._shapes() + added)
        except Refusal:
            # A file can end inside a block scalar, whose value one more line break would change.
            start = self._root.start_mark if self._root else None
            if start is None:
                raise
            first = self._with_line(start.index - start.column, self._block(operation, start.column))
            return self._checked(first, added + self._shapes())

    def without_row(self, row_id: str) -> str:
        found = self._find(row_id)
        if found is None or self._root is None:
            return self._text
        position, rows, index = found
        operation = self._root.value[position]
        expected = self._shapes()
        if len(rows.value) > 1 or len(operation.value) > 1:
            expected[position] = _shape(operation, without=rows.value[index])
            return self._checked(self._removed(rows, index), expected)
        del expected[position]
        return self._checked(self._removed(self._root, position), expected)

    def _find(self, row_id: str) -> tuple[int, SequenceNode, int] | None:
        for position, operation in enumerate(self._root.value if self._root else []):
            for rows in _values(operation, "insert"):
                for index, row in enumerate(rows.value if isinstance(rows, SequenceNode) else []):
                    if any(value.value == row_id for value in _values(row, "id")):
                        assert isinstance(rows, SequenceNode)
                        return position, rows, index
        return None

    def _shapes(self) -> list[object]:
        return [_shape(operation) for operation in self._root.value] if self._root else []

    def _block(self, operation: dict[str, Any], column: int) -> str:
        return self._newline.join(" " * column + line for line in fragment(operation).split("\n"))

    def _appended(self, operation: dict[str, Any]) -> str:
        text, root, item = self._text, self._root, in_one_line(operation)
        if root is None:
            return self._with_line(len(text), self._block(operation, 0))
        start, end = root.start_mark.index, root.end_mark.index
        if not root.flow_style:
            return self._with_line(end, self._block(operation, root.start_mark.column))
        if root.value:
            last = root.value[-1].end_mark.index
            return f"{text[:last]}, {item}{text[last:]}"
        if text[start:end] == "[]" and root.start_mark.column == 0:
            # A block list, so that people and other tools can go on adding `- ` items.
            return text[:start] + self._block(operation, 0) + text[end:]
        return f"{text[: start + 1]}{item}{text[start + 1 :]}"

    def _with_line(self, at: int, line: str) -> str:
        before, after = self._text[:at], self._text[at:]
        if not before or before.endswith("\n"):
            return before + line + self._newline + after
        return before + self._newline + line + after

    def _removed(self, sequence: SequenceNode, index: int) -> str:
        text, items = self._text, sequence.value
        start, end = items[index].start_mark.index, _end(items[index])
        if sequence.flow_style:
            if index > 0:
                start = items[index - 1].end_mark.index
            elif len(items) > 1:
                end = items[1].start_mark.index
            return text[:start] + text[end:]
        dash = text.rindex("-", 0, start)
        if len(items) == 1:
            return f"{text[:dash]}{'' if sequence is self._root else ' '}[]{text[end:]}"
        line_start, line_end = text.rfind("\n", 0, dash) + 1, text.find("\n", end - 1)
        if line_end < 0:
            return text[:line_start].removesuffix(self._newline)
        return text[:line_start] + text[line_end + 1 :]

    def _checked(self, text: str, expected: list[object]) -> str:
        try:
            if PatchFile(text, self._path)._shapes() == expected:
                return text
        except Refusal as refusal:
            if refusal.problem.code is Fault.TOO_LARGE:
                raise
        raise Fault.NOT_A_PATCH.refusal(self._path)


def compose_patch(text: str, path: str) -> SequenceNode | None:
    root = compose_yaml(text, path)
    if root is not None and not isinstance(root, SequenceNode):
        raise Fault.NOT_A_PATCH.refusal(path)
    return root


def _values(node: Node, key: str) -> Iterator[Node]:
    if isinstance(node, MappingNode):
        yield from (value for name, value in node.value if name.value == key)


def _end(node: Node) -> int:
    """Returns where a node's content ends.

    A block collection's end mark lies past the comments that follow it, and those must survive its removal.
    """
    if isinstance(node, SequenceNode | MappingNode) and not node.flow_style:
        return _end(node.value[-1] if isinstance(node, SequenceNode) else node.value[-1][1])
    return int(node.end_mark.index)


def _shape(node: Node, without: Node | None = None, seen: dict[int, int] | None = None) -> object:
    """Returns a comparable form of a node, tags included.

    An alias becomes a number, so that it can neither loop nor multiply.
    """
    seen = {} if seen is None else seen
    if isinstance(node, ScalarNode):
        return node.tag, node.value
    if id(node) in seen:
        return seen[id(node)]
    seen[id(node)] = len(seen)
    children = node.value if isinstance(node, SequenceNode) else [part for pair in node.value for part in pair]
    return node.tag, [_shape(child, without, seen) for child in children if child is not without]
