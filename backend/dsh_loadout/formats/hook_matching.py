"""Decides whether a hook applies to a call, by its `matcher` and its `if`.

What cannot be told counts as a match: the hook may be a safeguard, and then it must see the call.
"""

import fnmatch
import functools
import itertools
import re
from collections.abc import Sequence
from typing import Any

from dsh_loadout.formats.patterns import is_found

# The cache makes a costly matcher run once for each tool, not once for each call.
REMEMBERED_MATCHES = 4096
# Translating a glob takes time that grows with the square of its length.
GLOB_CHARACTERS = 1024

_EXACT = re.compile(r"[\w|]+")
_RULE = re.compile(r"(\w+)(?:\((.*)\))?", re.DOTALL)
_SUBJECTS = ("command", "file_path", "url", "pattern")
_SIMPLE_COMMAND = re.compile(r"[^;&|\n]+")
_ASSIGNMENTS = re.compile(r"^(?:\w+=\S* +)++")


def exact_names(matcher: str) -> list[str] | None:
    """Returns the names that a matcher lists, or None for a regular expression or the empty, match-all matcher."""
    return matcher.split("|") if _EXACT.fullmatch(matcher) else None


@functools.lru_cache(REMEMBERED_MATCHES)
def matches(matcher: str, names: tuple[str, ...]) -> bool:
    if exact := exact_names(matcher):
        return any(name in exact for name in names)
    return not matcher or is_found(matcher, names) is not False


def meets(condition: str, names: Sequence[str], tool_input: Any) -> bool:
    """Says whether a call meets a hook's `if` condition.

    `names` is empty for an event that is not about a tool, which no rule fits.
    """
    rule = _RULE.fullmatch(condition)
    if rule is None or rule[1] not in names:
        return rule is None
    fields = tool_input if isinstance(tool_input, dict) else {}
    subject = next((fields[key] for key in _SUBJECTS if isinstance(fields.get(key), str)), None)
    if not rule[2] or len(rule[2]) > GLOB_CHARACTERS or subject is None or "$(" in subject or "`" in subject:
        return True
    glob = re.sub(r"[: ]\*$", "*", rule[2]).removeprefix("./")
    if "command" not in fields:
        return is_found(_as_pattern(glob, f"*/{glob}"), [subject]) is not False
    parts = (_ASSIGNMENTS.sub("", part[0].strip(" (")) for part in _SIMPLE_COMMAND.finditer(subject))
    return is_found(_as_pattern(glob), itertools.chain([subject], parts)) is not False


def _as_pattern(*globs: str) -> str:
    return "|".join(rf"\A{fnmatch.translate(glob)}" for glob in globs)
