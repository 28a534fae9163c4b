"""Finds the simple commands in a line of bash, without running or expanding anything."""

import functools
import re
from typing import NamedTuple

# Reading this much takes some tens of milliseconds at worst.
LINE_CHARACTERS = 32 * 1024
NESTING_DEPTH = 16
# Each of a call's hooks asks about the same line.
REMEMBERED_LINES = 16

_BLANK = re.compile(r"(?:[ \t]|\\\n)*+(?:#[^\n]*)?")
_REDIRECTION = re.compile(r"\d*+(?:<<<|(?P<document><<-?)|[<>]&|>>|>\||<>|[<>](?!\())|&>>?")
_EXPANSION = (
    r"""(?P<nested>\$\()|`(?P<ticked>(?:[^`\\]|\\.)*+)`|(?P<variable>\$\{(?:[^{}'"`\\$]|\$(?!\())*+\}|\$(?!\{))"""
)
_UNQUOTED = re.compile(
    rf"""(?P<text>[^ \t\n;&|()<>'"`$\\]+)|'(?P<quoted>[^']*)'|\\(?P<escaped>.)|(?P<opening>")|(?P<piped>[<>]\()"""
    rf"""|(?P<coded>\$'(?:[^'\\]|\\.)*+')|{_EXPANSION}""",
    re.DOTALL,
)
_IN_QUOTES = re.compile(rf"""(?P<text>[^"`$\\]+)|\\(?P<escaped>.)|{_EXPANSION}""", re.DOTALL)
_ESCAPE = re.compile(r"\\([`$\\])")


class Word(NamedTuple):
    """Holds a word without its quotes. The text of one that `is_expanded` is known only when the shell runs."""

    text: str
    start: int
    is_expanded: bool


class Command(NamedTuple):
    """Holds a command as it is `written`, and its words without its redirections. Positions are in `written`."""

    written: str
    words: list[Word]


class Line(NamedTuple):
    commands: list[Command]
    has_expansion: bool


class _UnreadableError(Exception):
    pass


@functools.lru_cache(REMEMBERED_LINES)
def read_line(text: str) -> Line | None:
    """Returns a line's commands, those in substitutions included. Returns None if it is malformed or too involved."""
    if len(text) > LINE_CHARACTERS:
        return None
    reader = _Reader(text, [], 0)
    try:
        reader.read_commands(is_nested=False)
    except _UnreadableError:
        return None
    return Line(reader.commands, reader.expansions > 0)


class _Reader:
    def __init__(self, text: str, commands: list[Command], depth: int) -> None:
        self.commands, self.expansions = commands, 0
        self._text, self._at, self._depth = text, 0, depth
        # Has the last line of each here-document that is yet to be read, and whether its text is expanded.
        self._documents: list[tuple[str, bool]] = []

    def read_commands(self, *, is_nested: bool) -> None:
        """Reads to the end of the text, or of the substitution that has just been opened."""
        self._depth += 1
        if self._depth > NESTING_DEPTH:
            raise _UnreadableError
        parentheses = 0
        while True:
            # A `case` has closing parentheses that close nothing.
            if "case" in self._read_command() and is_nested:
                raise _UnreadableError
            separator = self._text[self._at : self._at + 1]
            self._at += 1
            parentheses += (separator == "(") - (separator == ")")
            if separator == "\n":
                self._read_documents()
            elif is_nested and parentheses < 0:
                break
            elif not separator:
                if is_nested or self._documents:
                    raise _UnreadableError
                break
        self._depth -= 1

    def _read_command(self) -> list[str]:
        self._take(_BLANK)
        start = end = self._at
        words = []
        while True:
            if redirection := self._take(_REDIRECTION):
                self._take(_BLANK)
                target = self._read_word()
                if redirection["document"]:
                    self._documents.append((target.text, target.text == self._text[target.start : self._at]))
            elif self._text[self._at : self._at + 1] in ";&|()\n":
                break
            else:
                word = self._read_word()
                words.append(word._replace(start=word.start - start))
            end = self._at
            self._take(_BLANK)
        if words:
            self.commands.append(Command(self._text[start:end], words))
        return [word.text for word in words]

    def _read_word(self) -> Word:
        start, expansions, pieces = self._at, self.expansions, []
        while piece := self._take(_UNQUOTED):
            if piece.lastgroup != "opening":
                pieces.append(self._text_of(piece))
                continue
            pieces.append(self._read_quoted())
            if not self._text.startswith('"', self._at):
                raise _UnreadableError
            self._at += 1
        if self._at == start:
            raise _UnreadableError
        return Word("".join(pieces), start, self.expansions > expansions)

    def _read_quoted(self) -> str:
        pieces = []
        while piece := self._take(_IN_QUOTES):
            pieces.append(self._text_of(piece))
        return "".join(pieces)

    def _text_of(self, piece: re.Match[str]) -> str:
        """Returns what a piece adds to its word, and reads the commands in it."""
        if piece.lastgroup in ("text", "quoted", "escaped"):
            return "" if piece[0] == "\\\n" else piece[piece.lastgroup]
        self.expansions += 1
        if piece.lastgroup in ("nested", "piped"):
            self.read_commands(is_nested=True)
        elif piece.lastgroup == "ticked":
            _Reader(_ESCAPE.sub(r"\1", piece["ticked"]), self.commands, self._depth).read_commands(is_nested=False)
        return self._text[piece.start() : self._at]

    def _read_documents(self) -> None:
        documents, self._documents = self._documents, []
        for last_line, is_expanded in documents:
            start = end = self._at
            while self._read_to_line_end().lstrip("\t") != last_line:
                end = self._at
            if is_expanded:
                # Quotes mean nothing in a document, but substitutions run.
                inner = _Reader(self._text[start:end].replace('"', " "), self.commands, self._depth)
                inner._read_quoted()
                self.expansions += inner.expansions
                if inner._at < end - start:
                    raise _UnreadableError

    def _read_to_line_end(self) -> str:
        if self._at >= len(self._text):
            raise _UnreadableError
        start, end = self._at, self._text.find("\n", self._at)
        self._at = len(self._text) if end < 0 else end + 1
        return self._text[start : self._at].removesuffix("\n")

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match
