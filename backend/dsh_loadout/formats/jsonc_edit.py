"""Changes a JSON file to hold a new value while touching only the parts that differ.

Comments, trailing commas, key order, indentation and line endings stay. The result is parsed again before it is used.
"""

import json
import re
from typing import Any

import msgspec

from dsh_loadout.formats.json_tree import TOKEN, Member, Node, has_value, tree_of
from dsh_loadout.formats.jsonc import parse
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

_LINE_END = re.compile(r"[ \t]*(?://[^\r\n]*)?(?=\r?\n)")
_SHORT_LIST = 12
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)


def with_value(text: str, value: dict[str, Any], path: str) -> str:
    """Returns `text` edited to hold `value`. `text` must parse, or be blank."""
    if not has_value(text):
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    if text == _plain(old := parse(text, path)):
        # The text has no comments or custom formatting to keep, so it is rewritten whole.
        return _plain(_in_order_of(old, value))
    while (change := _Editor(text).first_change(parse(text, path), value)) is not None:
        if change == text:
            raise Fault.UNWRITABLE.refusal(path, reason=Phrase.UNSAFE_EDIT)
        text = change
    return text


def _in_order_of(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return {key: _in_order_of(old.get(key), new[key]) for key in old | new if key in new}


def _plain(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"


class _Editor:
    """Makes one change at a time. Each moves every position after it, so the next starts from the new text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._step = match[1] if (match := _INDENT.search(text)) else "  "

    def first_change(self, old: Any, new: Any) -> str | None:
        return self._change(tree_of(self._text), old, new)

    def _change(self, node: Node, old: Any, new: Any) -> str | None:
        # Not ==, to which 1 and true are the same.
        if json.dumps(old, sort_keys=True) == json.dumps(new, sort_keys=True):
            return None
        if isinstance(old, list) and isinstance(new, list):
            # One item at a time costs a parse each, which only comments among them are worth.
            written = self._text[node.start : node.end]
            if max(len(old), len(new)) > _SHORT_LIST and all(match["token"] for match in TOKEN.finditer(written)):
                return self._replaced(node, new)
            for member, item in zip(node.members, old, strict=True):
                if len(old) > len(new) and item not in new:
                    return self._without(node, member)
            old, new = dict(enumerate(old)), dict(enumerate(new))
        elif not (isinstance(old, dict) and isinstance(new, dict)):
            return self._replaced(node, new)
        # Of two equal keys the last counts.
        members = {member.key: member for member in node.members}
        for key, member in reversed(members.items()):
            if key not in new:
                return self._without(node, member)
        if added := {key: item for key, item in new.items() if key not in members}:
            return self._with(node, added)
        changes = (self._change(members[key].value, old[key], item) for key, item in new.items())
        return next((change for change in changes if change is not None), None)

    def _replaced(self, node: Node, value: Any) -> str:
        return self._text[: node.start] + self._pretty(value, self._indent_at(node.start)) + self._text[node.end :]

    def _with(self, node: Node, added: dict[Any, Any]) -> str:
        """Appends members to an object or array in one step, since an import may add hundreds."""
        text, newline = self._text, self._newline
        labelled = [
            (f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else "", item)
            for key, item in added.items()
        ]

        def lines(indent: str) -> str:
            return ",".join(f"{newline}{indent}{label}{self._pretty(item, indent)}" for label, item in labelled)

        if not node.members:
            outer, inside = self._indent_at(node.start), text[node.start + 1 : node.end - 1].rstrip()
            return f"{text[: node.start + 1]}{inside}{lines(outer + self._step)}{newline}{outer}{text[node.end - 1 :]}"
        last = node.members[-1]
        after = last.value.end if last.comma is None else last.comma + 1
        separator, trailing = (",", "") if last.comma is None else ("", ",")
        rest = _LINE_END.match(text, after)
        if rest is None:
            entries = ", ".join(label + json.dumps(item, ensure_ascii=False) for label, item in labelled)
            return f"{text[:after]}{separator} {entries}{trailing}{text[after:]}"
        return f"{text[:after]}{separator}{rest[0]}{lines(self._indent_at(last.start))}{trailing}{text[rest.end() :]}"

    def _without(self, node: Node, member: Member) -> str:
        text, start, end = self._text, member.start, member.value.end
        if member.comma is not None:
            text = text[: member.comma] + text[member.comma + 1 :]
        line_start = text.rfind("\n", 0, start)
        rest = _LINE_END.match(text, end)
        if rest and line_start > 0 and not text[line_start:start].strip():
            # The member has its lines to itself, so a comment at their end goes with it.
            start, end = line_start - (text[line_start - 1] == "\r"), rest.end()
        elif member.comma is None and text[start - 1] == " " and len(node.members) > 1:
            start -= 1
        text = text[:start] + text[end:]
        comma = node.members[-2].comma if member.comma is None and len(node.members) > 1 else None
        return text if comma is None else text[:comma] + text[comma + 1 :]

    def _pretty(self, value: Any, indent: str) -> str:
        return json.dumps(value, ensure_ascii=False, indent=self._step).replace("\n", self._newline + indent)

    def _indent_at(self, position: int) -> str:
        line = self._text[self._text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]
