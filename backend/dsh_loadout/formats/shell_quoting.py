"""Quotes the folder variables in a shell script, so that each stays one word whatever its path has in it.

Only quotes are ever added. The paths themselves reach the shell as variables.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

# `${NAME:+word}` is not here, since what it gives is the word.
_REFERENCE = r"\$(?:(?P<bare>\w+)|\{(?P<name>\w+)(?:(?P<trim>[%#/][^{}]*+)|:?[-=?](?:[^{}]++|\{[^{}]*+\})*+)?\})"
_HERE_DOCUMENT = r"""<<-?[ \t]*+['"\\]?(?P<delimiter>\w+)['"]?"""
_IN_CODE = re.compile(rf"""\\.|\$'|\$\(|{_REFERENCE}|<<<|{_HERE_DOCUMENT}|(?<![^\s;&|])#[^\n]*|['"`()\n]""", re.S)
_IN_DOUBLE_QUOTES = re.compile(rf"""\\.|\$\(|{_REFERENCE}|["`]""", re.S)
_IN_SINGLE_QUOTES = re.compile(_REFERENCE)
_REST_OF_QUOTES = {"'": re.compile(r"[^']*+"), "$'": re.compile(r"(?:[^'\\]++|\\.)*+", re.S)}
_ESCAPED_OR_PLAIN = re.compile(r'\\(["$`\\])|(.)', re.S)

# A string with one of these before or after it is a script for another shell.
_SHELL = r"(?:\b(?:ba|da|z|k)?sh|\$\{?SHELL\}?)"
_BEFORE_SCRIPT = re.compile(rf"""(?:{_SHELL}"?(?: +[-+]\w+(?: +pipefail)?)* +-\w*c\w*|\beval|\btrap)\s+$""")
_AFTER_SCRIPT = re.compile(rf"\s*\|\s*{_SHELL}\b")
_LOOK_BACK_CHARACTERS = 80
_LONE_PATH = re.compile(r"(?:[\w-]+=)?\$\{\w+\}[\w./-]*")
_HARMLESS_PATH = re.compile(r"[\w ./@+,:=-]*")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def with_quoted_folders(script: str, folders: Mapping[str, str]) -> str:
    """Returns a script in which no shell splits these variables, or reads their values as syntax."""
    if "$" not in script:
        return script
    try:
        edits = _Scanner(script, folders).all_edits()
    except RecursionError:
        return script
    pieces, at = [], 0
    for start, end, text in sorted(edits):
        pieces += [script[at:start], text]
        at = end
    return "".join(pieces) + script[at:]


class _Scanner:
    """Follows a script's quotes. Each method reads one context, and returns the position after it."""

    def __init__(self, script: str, folders: Mapping[str, str]) -> None:
        self._script, self._folders = script, folders
        self._edits: list[_Edit] = []
        self._delimiters: list[str] = []

    def all_edits(self) -> list[_Edit]:
        self._code(0, "")
        return self._edits

    def _code(self, at: int, closer: str) -> int:
        while match := _IN_CODE.search(self._script, at):
            token, at = match[0], match.end()
            if token == closer:
                return at
            if token in ("(", "$(", "`"):
                at = self._code(at, "`" if token == "`" else ")")
            elif token in _REST_OF_QUOTES:
                at = self._single_quotes(at, token)
            elif token == '"':
                at = self._double_quotes(at)
            elif token == "\n":
                at = self._here_documents(at)
            elif match["delimiter"]:
                self._delimiters.append(match["delimiter"])
            elif (name := match["bare"] or match["name"]) in self._folders:
                self._edits.append(_Edit(*match.span(), f'"${{{name}{match["trim"] or ""}}}"'))
            elif match["name"]:
                # Another variable's default may be one of ours.
                at = match.end("name")
        return len(self._script)

    def _single_quotes(self, start: int, opener: str) -> int:
        """Fills in `${NAME}` here too, as Claude Code does, unless whatever reads the text could take it for code."""
        rest = _REST_OF_QUOTES[opener].match(self._script, start)
        assert rest
        if self._is_script(start - len(opener), rest.end() + 1):
            inner = _Scanner(rest[0], self._folders).all_edits()
            self._edits += [_Edit(start + edit.start, start + edit.end, edit.text) for edit in inner]
            return rest.end() + 1
        for match in _IN_SINGLE_QUOTES.finditer(self._script, start, rest.end()):
            path = None if match["trim"] else self._folders.get(match["name"])
            if path is not None and (_HARMLESS_PATH.fullmatch(path) or _LONE_PATH.fullmatch(rest[0])):
                self._edits.append(_Edit(*match.span(), f"""'"${{{match["name"]}}}"{opener}"""))
        return rest.end() + 1

    def _double_quotes(self, start: int) -> int:
        at, substitutions = start, []
        while (match := _IN_DOUBLE_QUOTES.search(self._script, at)) and match[0] != '"':
            at = match.end()
            if match[0] in ("$(", "`"):
                at = self._code(at, "`" if match[0] == "`" else ")")
                substitutions.append((match.start(), at))
        end = match.start() if match else len(self._script)
        if self._is_script(start - 1, end + 1):
            self._leave_to_inner_shell(start, end, substitutions)
        return end + 1

    def _leave_to_inner_shell(self, start: int, end: int, substitutions: list[tuple[int, int]]) -> None:
        """Keeps the outer shell from filling in a script that is in double quotes, but for its own `substitutions`."""
        written = list(self._script[start:end])
        for first, last in substitutions:
            written[first - start : last - start] = "." * (last - first)
        characters = list(_ESCAPED_OR_PLAIN.finditer("".join(written)))
        places = [*(start + match.start() for match in characters), end]
        inner = "".join(match[1] or match[2] for match in characters)
        edits = _Scanner(inner, self._folders).all_edits()
        edited = {index for edit in edits for index in range(edit.start, edit.end)}
        for match in _IN_SINGLE_QUOTES.finditer(inner):
            name = match["bare"] or match["name"]
            if name in self._folders and match.start() not in edited and not characters[match.start()][1]:
                # The outer shell would have filled this in, so the inner one must, even between single quotes.
                is_literal = _is_in_single_quotes(inner, match.start())
                variable = f"${{{name}{match['trim'] or ''}}}"
                edits.append(_Edit(*match.span(), f"""'"{variable}"'""" if is_literal else variable))
        for first, last, text in edits:
            self._edits.append(_Edit(places[first], places[last], re.sub(r'["$`\\]', r"\\\g<0>", text)))

    def _here_documents(self, at: int) -> int:
        while self._delimiters:
            last_line = re.compile(rf"^\t*{self._delimiters.pop(0)}$", re.MULTILINE).search(self._script, at)
            at = last_line.end() if last_line else at
        return at

    def _is_script(self, start: int, end: int) -> bool:
        before = self._script[max(0, start - _LOOK_BACK_CHARACTERS) : start]
        return bool(_BEFORE_SCRIPT.search(before) or _AFTER_SCRIPT.match(self._script, end))


def _is_in_single_quotes(script: str, position: int) -> bool:
    strings = re.finditer(r"""\\.|"(?:[^"\\]++|\\.)*+"|(?P<single>'[^']*+')""", script, re.S)
    return any(match["single"] and match.start() < position < match.end() for match in strings)
