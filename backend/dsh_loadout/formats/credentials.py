"""Guesses, from names and shapes, which parts of a text or a declaration are plainly credentials.

The guess only proposes. What makes a value secret is that it is in the store.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

# A header with a shorter value is still masked, but is more often a setting than a key.
SHORTEST_UNNAMED_SECRET = 12
# Any change to the user's files has every server's values looked at again.
REMEMBERED_VALUES = 4096

_HEADER_MAPS = ("headers", "http_headers")
_SCHEME = re.compile(r"(?:(?:[Bb]earer|Basic|Token) +)?")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_WORD = re.compile(
    r"[a-z]*(?:passw(?:or)?d|passphrase|token|secret|(?:api|access|private)key)s?|(?:key|cookie|credential)s?"
    r"|(?:db|ssh)?pass|pwd?|auth(?:orization)?|pat|dsn|sig(?:nature)?"
)
# A name that ends in one of these says something about a secret, and does not hold one.
_DESCRIBING = re.compile(
    r"file|path|dir|ur[li]|endpoint|host|mode|method|type|name|user(?:name)?|id|env|var|header|prefix|limit|length|size"
    r"|count|ttl|timeout|scopes?|provider|enabled|required|stdin|sha|commit|rev|hash|version"
)
_OTHER_KEY = re.compile(r"(?:sort|cache|primary|partition|project|public|foreign) key|max \w*tokens|^no ")
_SETTING = re.compile(r"true|false|yes|no|on|off|none|null|[01]|oauth2?|basic|bearer|<[\w -]+>", re.IGNORECASE)
_PATH = re.compile(r"(?:~|\.{0,2}|[A-Za-z]:|\$\{\w+\})[/\\][\w ./\\@-]*")
_REFERENCE = re.compile(r"(?:[\w.-]+[ =:])?[\"']?(?:\$\{[\w.:]+(?::-)?\}|\$[A-Z_][A-Z_\d]*)[\"']?")
_EXPANSION = re.compile(r"\$[a-z_]\w*|\$\(.*")
_USUAL_HEADER = re.compile(r"accept.*|content-type|user-agent|origin|referer|.*version", re.IGNORECASE)

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_KEY = rf"{_UUID}|(?=[\w+-]{{0,60}}?[A-Za-z0-9]{{16}})(?=\d*+[\w+-])(?=(?:[A-Za-z_+-]*+\d){{3}})[\w+-]++=*"
_OPAQUE = re.compile(rf"(?!\d+$)(?:{_KEY})", re.ASCII)
_ASSIGNED = re.compile(r"([\w.-]{1,80})=([^=].*)", re.DOTALL)
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")
_VARIABLE_FLAGS = ("-e", "--env")
_SCRIPT_FLAG = re.compile(r"-[a-z]{0,3}c|-Command")
_LOGIN_FLAGS = ("-u", "--user", "--proxy-user")
_LOGIN = r"(?!\d+:\d+(?!\S))[^\s:\"'$]{1,80}:(?!//)(?P<value>[^\s\"']+)"
_GLUED = (
    r"-p(?![\d:]+(?!\S)|(?:ort|ath|rint\w?|rune|erm|retty|rofile|roject|arallel|lugins?|ipe|thread|roxy|refix)\b)"
    r"(?!(?:rogress|review|ackage|attern|ublic|oll|ool|id|atch|latform)\b)"
    r"(?P<value>[^\s\"']{3,})"
)

_NAME = r"(?<![\w.-])(?P<name>[\w.-]{1,80}+)"
_QUOTED_OR = r"(?P<quote>[\"'])?(?P<value>(?(quote)(?:(?!(?P=quote))[^\n])*+(?=(?P=quote))|{}))"
_SHELL_WORD = _QUOTED_OR.format(r"(?:\$\{[^}\s]{0,2000}+\}|\$\(|[^\s\"'`;&|<>()])++")
_ENDS = r"(?=[\"',}]|[ \t\r]*(?:\n|\Z))"
_PROSE = r"(?:is|are|was|must|to|or|and|not|flag|option|argument|requires?|required)\b"
# Each row is what introduces a value under a secret's name, and that value. After a colon, a sentence is no value.
_LABELLED = [
    (re.compile(label), re.compile(value))
    for label, value in (
        (rf"{_NAME}=(?!=)", _SHELL_WORD),
        (r"(?<![\w-])(?P<name>--?[\w-]{1,80}+) +", rf"(?!-|{_PROSE}){_SHELL_WORD}"),
        (rf"{_NAME}[\"']: *", _QUOTED_OR.format(r"\d+")),
        (rf"{_NAME}: *", rf"(?!//)(?=[^\s\"']{{0,80}}?\d)(?P<value>[^\s\"',]{{6,2000}}+){_ENDS}"),
        (
            r"(?<![\w-])(?P<name>(?i:authorization)|[A-Za-z]{1,40}+-[\w-]{1,40}+): *",
            rf"(?i:(?P<scheme>Bearer|Basic|Token) +)?(?P<value>[^\s\"']{{1,8000}}+)(?(scheme)|{_ENDS})",
        ),
        (r"(?P<name>[Cc]ookie): *", r"(?P<value>[\w.-]{1,80}=[^\r\n\"']+)"),
    )
]
_SHAPES = [
    (name, re.compile(pattern))
    for name, pattern in (
        ("login", r"(?<=://)(?!git@)(?P<value>[^/\s\"]+)(?=@)"),
        ("token", r"\b(?:Bearer|Basic) +(?P<value>(?=[a-z]*+[\dA-Z]\w*?[\dA-Z=])[\w.~+/=-]{8,})"),
        (
            "token",
            r"(?<![\w-])(?P<value>eyJ[\w-]++\.[\w-]++\.[\w-]*|(?:sk-|gh[pousr]_|github_pat_|xox[abp]-|glpat-)[\w-]{16,})",
        ),
        ("password", rf"(?<!\S)(?:{'|'.join(_LOGIN_FLAGS)})[ =][\"']?{_LOGIN}"),
        ("password", rf"\b(?:mysql\w*|mariadb|sshpass)\b[^\n;|&]{{0,200}}? {_GLUED}"),
    )
]
_KEY_VARIABLE = re.compile(rf"{_NAME}=(?P<value>(?!\d+\b)(?:{_KEY}))(?![^\s&;\"'#])", re.ASCII)
_WEB_ADDRESS = re.compile(r"https?://[^\s\"'?#]+")
# Hosted servers often take their key as a part of the path. A commit's hash and a long name must not match.
_KEY_IN_PATH = re.compile(
    rf"(?<=/)(?:{_UUID}|(?:[0-9a-f]{{14,}}|(?=(?:[a-z]*+\d){{3}})[a-z0-9]{{20,}})(?=/(?:mcp|sse)$)"
    r"|(?=[\w-]{0,40}?[A-Za-z0-9]{24})(?=[\w-]*[A-Z])(?=[\w-]*[a-z])(?=(?:[A-Za-z_-]*\d){3})[\w-]+=*)(?=/|$)"
)

Steps = tuple[str | int, ...]


class Span(NamedTuple):
    """Locates a part of a text. `name` is what the text calls it, if anything."""

    start: int
    end: int
    name: str = ""


class Leaf(NamedTuple):
    """Holds one string or number of a declaration. `name` is its key, or in a list the flag before it."""

    steps: Steps
    text: str
    name: str

    @property
    def is_header(self) -> bool:
        return len(self.steps) > 1 and self.steps[-2] in _HEADER_MAPS

    @property
    def is_argument(self) -> bool:
        return bool(self.steps) and isinstance(self.steps[-1], int)

    def value(self) -> Span:
        """Locates the value itself, without the `--flag=` or the `Bearer ` before it."""
        if self.is_argument and not is_secret_name(self.name) and (assigned := _ASSIGNED.fullmatch(self.text)):
            # A script may start with an assignment too, and the rest of it is code.
            has_words = " " in self.text and not self.text.startswith("-") and self.name not in _VARIABLE_FLAGS
            if not (has_words or _SCRIPT_FLAG.fullmatch(self.name)):
                return Span(*assigned.span(2), assigned[1])
        scheme = _SCHEME.match(self.text)
        return Span(scheme.end() if scheme else 0, len(self.text), self.name)


def leaves(value: Any, steps: Steps = (), name: str = "") -> Iterator[Leaf]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, (*steps, key), str(key))
    elif isinstance(value, list):
        for index, (before, item) in enumerate(zip([None, *value], value, strict=False)):
            flag = str(before) if is_flag(before) and not is_flag(item) else ""
            yield from leaves(item, (*steps, index), name if is_secret_name(name) else flag)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield Leaf(steps, value if isinstance(value, str) else msgspec.json.encode(value).decode(), name)


def with_leaves(value: Any, texts: dict[Steps, Any], steps: Steps = ()) -> Any:
    """Returns a copy of a declaration with these of its leaves replaced."""
    if isinstance(value, dict):
        return {key: with_leaves(item, texts, (*steps, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [with_leaves(item, texts, (*steps, index)) for index, item in enumerate(value)]
    return texts.get(steps, value)


def is_flag(argument: object) -> bool:
    return isinstance(argument, str) and bool(_FLAG.fullmatch(argument)) and not re.fullmatch(_GLUED, argument)


def is_path(text: str) -> bool:
    return bool(_PATH.fullmatch(text)) and not any(map(_OPAQUE.fullmatch, text.split("/")[:2]))


def is_reference(text: str) -> bool:
    """Tells whether a text only says where a value comes from, as `${NAME}` and `Bearer ${NAME}` do."""
    return bool(_REFERENCE.fullmatch(text))


def is_expansion(word: str) -> bool:
    """Tells whether a shell would fill this word in. As a variable's whole value, it could be a password."""
    return is_reference(word) or bool(_EXPANSION.fullmatch(word))


def is_secret_name(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    return any(map(_SECRET_WORD.fullmatch, words)) and not (_describes(name) or _OTHER_KEY.search(" ".join(words)))


def credentials_in(text: str) -> list[Span]:
    """Finds the credentials in a command line, an address or a program's output."""
    found = [Span(*match.span("value"), name) for name, shape in _SHAPES for match in shape.finditer(text)]
    for label, value in _LABELLED:
        end = 0
        for named in label.finditer(text):
            if named.start() >= end and is_secret_name(named["name"]) and (match := value.match(text, named.end())):
                end = match.end()
                found += [Span(*match.span("value"), named["name"])] * _could_be_secret(match["value"])
    keys = (match for match in _KEY_VARIABLE.finditer(text) if not _describes(match["name"]))
    found += [Span(*match.span("value"), match["name"]) for match in keys]
    for address in _WEB_ADDRESS.finditer(text):
        found += [Span(*key.span(), "secret") for key in _KEY_IN_PATH.finditer(text, *address.span())]
    return joined(span for span in found if not is_expansion(text[span.start : span.end]))


def credentials_of(leaf: Leaf) -> list[Span]:
    """Finds the credentials in one value of a declaration, which may be the whole of it."""
    return list(_credentials_of(leaf))


@functools.lru_cache(REMEMBERED_VALUES)
def _credentials_of(leaf: Leaf) -> list[Span]:
    whole = leaf.value()
    value = leaf.text[whole.start :]
    if not _could_be_secret(value):
        return credentials_in(leaf.text)
    is_key = _OPAQUE.fullmatch(value) and not _describes(whole.name) and leaf.steps[-1:] != ("command",)
    is_long_header = leaf.is_header and len(value) >= SHORTEST_UNNAMED_SECRET and not _USUAL_HEADER.fullmatch(leaf.name)
    has_scheme = whole.start and not leaf.is_argument and " " not in value
    if is_secret_name(whole.name) or is_key or is_long_header or has_scheme:
        return [whole]
    if whole.name in _LOGIN_FLAGS and (login := re.fullmatch(_LOGIN, value)) and not is_reference(login["value"]):
        return [Span(whole.start + login.start("value"), whole.end, "password")]
    if leaf.is_argument and (glued := re.fullmatch(_GLUED, leaf.text)) and not is_reference(glued["value"]):
        return [Span(*glued.span("value"), "-p")]
    return credentials_in(leaf.text)


def looks_secret(name: str, value: str) -> bool:
    return bool(credentials_of(Leaf((name,), value, name)))


def joined(spans: Iterable[Span]) -> list[Span]:
    """Sorts spans, and makes one of those that overlap."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if result and span.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(span.end, result[-1].end))
        else:
            result.append(span)
    return result


def spliced(text: str, changes: Iterable[tuple[Span, str]]) -> str:
    """Puts a text in the place of each span. The spans are in order, and do not overlap."""
    pieces, end = [], 0
    for span, new in changes:
        pieces += [text[end : span.start], new]
        end = span.end
    return "".join(pieces) + text[end:]


def _describes(name: str) -> bool:
    return any(_DESCRIBING.fullmatch(word.lower()) for word in _WORD.findall(name)[-1:])


def _could_be_secret(value: str) -> bool:
    return bool(value) and not (_SETTING.fullmatch(value) or is_path(value) or is_reference(value))
