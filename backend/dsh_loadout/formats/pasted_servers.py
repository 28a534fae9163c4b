"""Reads the server in text that was pasted into a form: a declaration, a command line or an address."""

import itertools
import re

from dsh_loadout.formats.clients import first_server
from dsh_loadout.formats.pasted_text import is_document, parse_document, unwrapped
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json, PastedServer

NO_SERVER = PastedServer(None, None)

_ADDRESS = re.compile(r"https?://\S+")
_CONTINUATION = re.compile(r"\\\r?\n")
# A `#` starts a comment only at the start of a line or before a space, so that `--color #fff` keeps its value.
# An unclosed quote runs to the end, so that no input makes these patterns start over.
_COMMENT_OR_WORD = re.compile(
    r"""(?P<comment>(?:^#|#(?!\S))[^\n]*+)|(?:"(?:[^"\\]|\\.)*+"?|'[^']*+'?|\\ |[^\s"'])++""", re.DOTALL | re.MULTILINE
)
# Any other backslash stays, as in a Windows path.
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*+)"?|'([^']*+)'?|\\( )""", re.DOTALL)
_ESCAPED = re.compile(r"""\\(["\\$`])""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+=", re.ASCII)
# At the start of a line, these show JSON among other text, such as a sentence or half a code fence.
_JSON_WORD = re.compile(r"""\{|"[^"\n]*+":""")


def read_pasted_server(pasted: str, origin: str) -> PastedServer:
    """Returns the first server in the text. What looks like JSON is read as JSON or refused, never as a command."""
    text = unwrapped(pasted)
    words, has_json = _split(text)
    if has_json or is_document(text):
        if found := first_server(parse_document(pasted, origin), origin):
            return PastedServer(*found)
        raise Fault.NO_PASTED_SERVER.refusal(origin)
    if len(words) == 1 and _ADDRESS.fullmatch(url := words[0]):
        return PastedServer(None, {"type": "sse" if url.rstrip("/").endswith("/sse") else "http", "url": url})
    return _command(words[1:] if words[:1] == ["$"] else words)


def _split(text: str) -> tuple[list[str], bool]:
    """Splits the text as a shell would, and says whether a line outside quotes starts as JSON does."""
    text = _CONTINUATION.sub(" ", text)
    words, has_json, end = [], False, 0
    for match in _COMMENT_OR_WORD.finditer(text):
        has_json |= "\n" in text[end : match.start()] and bool(_JSON_WORD.match(match[0]))
        end = match.end()
        if not match["comment"]:
            words.append(_QUOTED.sub(_unquoted, match[0]))
    return words, has_json


def _unquoted(match: re.Match[str]) -> str:
    double, single, space = match.groups("")
    return _ESCAPED.sub(r"\1", double) + single + space


def _command(words: list[str]) -> PastedServer:
    assignments = list(itertools.takewhile(_ASSIGNMENT.match, words))
    if len(words) < 2 or assignments == words:
        return NO_SERVER
    command, *args = words[len(assignments) :]
    parts: Json = {"args": args, "env": dict(word.split("=", 1) for word in assignments)}
    return PastedServer(None, {"command": command} | {key: part for key, part in parts.items() if part})
