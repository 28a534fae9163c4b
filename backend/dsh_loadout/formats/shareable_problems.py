"""Rewrites a problem for a report that leaves the machine.

Our own words are kept, and so are names, numbers and paths. What a server, a program or a parser said is left out,
since it can repeat anything that it was given.
"""

import errno
import os
import re
from collections.abc import Collection

from dsh_loadout.formats.harmless import is_host, is_made_of_words, is_package, is_path
from dsh_loadout.formats.withholding import SHORTEST_STORED_PART
from dsh_loadout.wire.problems import Fault, Problem

LEFT_OUT = "[…]"

# We fill these facts with our own text, or with the names of things. No declared value gets into them.
_NAMES = frozenset(
    {"name", "names", "first", "alias", "winner", "field", "parent", "meant", "choices", "event", "plugin", "key"}
    | {"title", "version", "supported", "limit", "size", "count", "code", "status", "seconds", "format", "extra"}
)
_PLACES = frozenset({"path", "place", "folder", "workspace", "project"})
_SYSTEM_ERRORS = frozenset(map(os.strerror, errno.errorcode))
_ADDRESS = re.compile(r"(\w+://)(?:.*@)?([^/?#]*).*", re.DOTALL)


def shareable_problem(problem: Problem, stored: Collection[str]) -> Problem:
    def fact(name: str, text: str) -> str:
        # An entry is refused for having more than a name, such as `NAME=value`.
        if problem.code is Fault.BAD_ENTRY and not re.fullmatch(r"[\w.-]*", text):
            return LEFT_OUT
        # Anywhere else, `line` is a line's text.
        is_line_number = name == "line" and problem.code in (Fault.BAD_SYNTAX, Fault.NOT_YAML)
        return _without(stored, text) if is_line_number or _is_harmless(name, text) else LEFT_OUT

    facts: dict[str, object] = {name: fact(name, text) for name, text in problem.facts.items()}
    for name, phrase in problem.phrases.items():
        facts[name] = phrase.code.of(**{key: fact(key, text) for key, text in phrase.facts.items()})
    if problem.cause:
        facts["reason"] = shareable_problem(problem.cause, stored)
    return problem.code.at(_without(stored, _location(problem)), **facts)


def _is_harmless(name: str, text: str) -> bool:
    if name in _PLACES:
        return text == "PATH" or all(map(_is_place, text.split(os.pathsep)))
    shapes = {
        "program": is_package(text) or _is_place(text),
        "host": is_host(text),
        "transport": text in ("stdio", "http", "sse"),
        "reason": text in _SYSTEM_ERRORS,
    }
    return shapes.get(name, name in _NAMES)


def _is_place(text: str) -> bool:
    return is_path(text) or (is_package(text) and "/" in text and ":" not in text)


def _location(problem: Problem) -> str:
    """Cuts an address down to its host. A location that is the program itself may be a whole command line."""
    text = problem.location
    if address := _ADDRESS.fullmatch(text):
        return address[1] + address[2] if is_host(address[2]) else LEFT_OUT
    is_declared = "program" in problem.facts or "place" in problem.facts
    return text if not is_declared or (is_made_of_words(text) and (is_package(text) or is_path(text))) else LEFT_OUT


def _without(stored: Collection[str], text: str) -> str:
    for value in sorted(stored, key=len, reverse=True):
        if len(value) >= SHORTEST_STORED_PART:
            text = text.replace(value, LEFT_OUT)
    return text
