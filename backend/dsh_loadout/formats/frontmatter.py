"""Reads a Markdown document's frontmatter one key at a time.

Strict YAML rejects about one real frontmatter in twenty-five, usually for a colon in a description, and reads
`argument-hint: [file]` as a list. Every key that we use is text, so each is read as text, by itself: a fault in one
cannot lose another, and valid YAML gives what a YAML parser would, with runs of white space folded.
"""

import re

from dsh_loadout.wire.problems import Refusal

_OPENING = re.compile(r"\s*---[ \t]*\r?\n")
_CLOSING = re.compile(r"\n---[ \t]*(?:\r?\n|\r?\Z)")
_UNCLOSED = re.compile(r"\s*+(?:---\s++)++(?:name|description|model|tools|argument-hint):")
# A value runs from its key to the next line that starts with one. People forget the space after the colon, or type a
# full-width one, but a line that starts with an address is no key.
_KEY = re.compile(r"""^["']?([\w-]+)["']?[ \t]*(?::(?=\s|\Z)|(?<=[a-z])[:\uff1a](?![/:]))""", re.MULTILINE)
_INDENT = re.compile(r"^[ \t]++(?=[\w\"'])", re.MULTILINE)
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]{0,2}[ \t]*(?:#.*)?\r?(?:\n|\Z)")
_QUOTED = re.compile(r"""("(?:[^"\\]++|\\.)*+"|'(?:[^']++|'')*+')\s*(?:#.*)?""", re.DOTALL)
_COMMENT = re.compile(r"(?:^|[ \t])#.*", re.MULTILINE)
_COMMENT_LINE = re.compile(r"\n#.*")
_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def split(document: str) -> tuple[str | None, str]:
    """Returns the frontmatter as written, or None when there is none, and the body."""
    if "\n" not in document:
        document = document.replace("\r", "\n")
    opening = _OPENING.match(document)
    closing = opening and _CLOSING.search(document, opening.end() - 1)
    if not opening or not closing:
        return None, document
    return document[opening.end() : closing.start()].removesuffix("\r"), document[closing.end() :]


def is_unclosed(document: str) -> bool:
    """Says whether a document in which `split` found no frontmatter was meant to have some."""
    return bool(_UNCLOSED.match(document))


class Frontmatter:
    def __init__(self, written: str | None) -> None:
        parts = _KEY.split(written or "")
        # With no key at the margin, all of it may be indented.
        if len(parts) == 1 and (indent := _INDENT.search(parts[0])):
            parts = _KEY.split(f"\n{written}".replace(f"\n{indent[0]}", "\n"))
        # Reversed, so that the first of two equal keys wins.
        self._values = dict(zip(parts[-2:0:-2], parts[:1:-2], strict=True))

    def text(self, *keys: str) -> str:
        """Returns the value of the first of `keys` that is present, or an empty string."""
        for key in keys:
            if key in self._values:
                return " ".join(_scalar(self._values[key].strip()).split())
        return ""

    def words(self, key: str) -> list[str]:
        """Returns the words of a YAML list, or of one string split at spaces and commas."""
        return re.findall(r"\w[\w-]*", self.text(key))

    def flag(self, *keys: str, default: bool) -> bool | None:
        """Returns a boolean, `default` if there is no value, or None if the value is no usual spelling of one."""
        written = self.text(*keys)
        return _BOOLEANS.get(written.lower()) if written else default


def _scalar(value: str) -> str:
    if header := _BLOCK_HEADER.match(value):
        return _COMMENT_LINE.sub("", value[header.end() :])
    if quoted := _QUOTED.fullmatch(value):
        return _unquote(quoted[1])
    if "#" not in value:
        return "" if value in ("~", "null") else value
    plain = _COMMENT.sub("", value)
    # With a colon in it the value is prose rather than YAML, and prose has no comments.
    return _COMMENT_LINE.sub("", value) if ": " in plain else plain


def _unquote(quoted: str) -> str:
    if quoted[0] == "'":
        return quoted[1:-1].replace("''", "'")
    plain = quoted[1:-1].replace('\\"', '"')
    if "\\" not in plain and "\\\\" not in quoted:
        return plain
    # The YAML parser costs as much to load as scanning a whole marketplace, and few documents need it.
    from dsh_loadout.formats.yamlfile import parse_yaml

    try:
        return str(parse_yaml(quoted, ""))
    except Refusal:
        return plain
