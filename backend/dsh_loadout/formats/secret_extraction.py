"""Lists the values that are written out in a declaration, and moves the chosen ones out, leaving a `${NAME}`."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from dsh_loadout.formats.credentials import (
    Leaf,
    Span,
    Steps,
    credentials_of,
    is_flag,
    is_reference,
    leaves,
    spliced,
    with_leaves,
)
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import MASK, Masking, masked
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.values import Choice, Choices, ValueRow

# A name in the store may have 128 characters, and this leaves room for a number.
LONGEST_STEM = 120

_LISTED = ("args", "env", "headers")
_NEVER_FILLED_IN = {"type", "description", "enabledTools", "disabledTools", "bearer_token_env_var"}
_NEVER_FILLED_IN |= {"extensionToLanguage"}
_WITH_DEFAULT = re.compile(r"\$\{\w+:-([^}]+)\}")
_HOST = re.compile(r"\w+://[^/?#]*")
_PART_OF_ADDRESS = re.compile(r"/(?!(?:mcp|sse|api|v\d+)(?![^/?#]))(?P<step>[^/?#]+)|\?.*", re.DOTALL)
_PARAMETER = re.compile(r"[?&]([^=&#]+)=([^&#]+)")


class Value(NamedTuple):
    """Holds one value that the user can decide on.

    `spans` are what would move to the store. `marks` are the digests that remember it as plain. A value with no name of
    its own `is_numbered` by its position.
    """

    id: str
    name: str
    leaf: Leaf
    spans: list[Span]
    marks: list[str]
    is_likely: bool
    is_numbered: bool

    @property
    def can_move(self) -> bool:
        """Tells whether a reference would work here. What the store holds is never read for more references."""
        is_whole = all("${" not in _moved(self.leaf, span)[1] for span in self.spans)
        return is_whole and self.leaf.steps[0] not in _NEVER_FILLED_IN

    def is_plain(self, plain: Collection[str]) -> bool:
        return any(mark in plain for mark in self.marks)


def values_of(config: dict[str, Any]) -> list[Value]:
    """Lists each variable, header, argument and part of the address, and any credential that stands elsewhere."""
    values, counts = [], Counter[str]()
    for leaf in leaves(config):
        for value in _parts_of_address(leaf) if leaf.steps == ("url",) else _whole(leaf):
            counts[value.id] += 1
            values.append(value._replace(id=value.id + f"#{counts[value.id]}" * (counts[value.id] > 1)))
    return values


def proposed(config: dict[str, Any]) -> Choices:
    """Returns the safe choices for a declaration that comes in."""
    return {value.id: "secret" for value in values_of(config) if value.is_likely and value.can_move}


def value_rows(config: dict[str, Any], masking: Masking, saved: dict[str, Any], given: Choices) -> list[ValueRow]:
    """Describes the values. One that is `saved` stays where it is, unless an edit of its name would unmask it."""
    before = values_of(saved)
    old = {mark for value in before for mark in value.marks}
    were_likely = {mark for value in before if value.is_likely for mark in value.marks}
    rows = []
    for value in values_of(config):
        leaf, choice = value.leaf, given.get(value.id)
        is_new = value.is_likely and not old.issuperset(value.marks)
        would_show = not value.is_likely and not were_likely.isdisjoint(value.marks)
        standing: Choice | None = "secret" if value.can_move and (is_new or would_show) else None
        standing = "plain" if value.is_plain(masking.plain) else standing
        text = ""
        if value.is_numbered and leaf.is_argument:
            text = MASK if choice == "secret" else masked(leaf.text, masking.hidden(leaf))
        elif value.is_numbered:
            ((start, end, _),) = value.spans
            is_hidden = any(span.start < end and start < span.end for span in masking.hidden(leaf))
            text = MASK if choice == "secret" or is_hidden else leaf.text[start:end]
        field = str(leaf.steps[0])
        rows.append(ValueRow(value.id, field, value.name, text, value.is_likely, value.can_move, choice or standing))
    return rows


def marked_plain(config: dict[str, Any], choices: Choices, before: Iterable[str] = ()) -> list[str]:
    """Returns the digests for a server's policy, once these choices are made."""
    values = values_of(config) if choices else []
    marks = {
        choice: {mark for value in values if choices.get(value.id) == choice for mark in value.marks}
        for choice in ("plain", "secret")
    }
    return sorted({*before, *marks["plain"]} - marks["secret"])


class SecretExtractor:
    """Replaces values with references, and collects them in `extracted` by their new names.

    A name that is `stored` with another value, or is `taken`, is never used, so no other server comes to be sent one.
    """

    def __init__(self, stored: Mapping[str, str], taken: Iterable[str] = ()) -> None:
        self.extracted: dict[str, str] = {}
        self._stored, self._taken = stored, set(taken)

    def extract(self, server: str, config: dict[str, Any], choices: Choices) -> dict[str, Any]:
        """Moves the values that are chosen as secrets."""
        values = {value.id: value for value in values_of(config)} if choices else {}
        for key, choice in choices.items():
            if key not in values:
                raise Refusal(Fault.NOT_FOUND.at(server, name=key), "values")
            if choice == "secret" and not values[key].can_move:
                raise Refusal(Fault.BAD_ENTRY.at(server, field="values", name=key), "values")
        changes: dict[Leaf, list[tuple[Span, str]]] = {}
        for value in (value for key, value in values.items() if choices.get(key) == "secret"):
            for span, secret in (_moved(value.leaf, span) for span in value.spans):
                name = self._name(server, span.name, secret)
                changes.setdefault(value.leaf, []).append((span, f"${{{name}}}"))
        texts: dict[Steps, Any] = {leaf.steps: spliced(leaf.text, sorted(spans)) for leaf, spans in changes.items()}
        extracted: dict[str, Any] = with_leaves(config, texts)
        return extracted

    def _name(self, server: str, label: str, value: str) -> str:
        known = {**self._stored, **self.extracted}
        name = next(
            name
            for name in numbered(variable_name(server, label))
            if known.get(name) == value or (name not in known and name not in self._taken)
        )
        self.extracted[name] = value
        return name


def variable_name(server: str, label: str) -> str:
    prefix, suffix = (re.sub(r"[^A-Z0-9]+", "_", part.upper()).strip("_") for part in (server, label or "secret"))
    stem = suffix if suffix.startswith(f"{prefix}_") else f"{prefix}_{suffix}"
    return re.sub(r"^(?=\d)", "_", stem)[:LONGEST_STEM]


def numbered(stem: str) -> Iterator[str]:
    return itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))


def _whole(leaf: Leaf) -> Iterator[Value]:
    likely, whole = credentials_of(leaf), leaf.value()
    text = leaf.text[whole.start :]
    is_listed = leaf.steps[0] in _LISTED and text and not (leaf.is_argument and is_flag(leaf.text))
    # A header that has more than a reference is masked, so it must be possible to mark it plain.
    if likely or (is_listed and ("${" not in text or (leaf.is_header and not is_reference(text)))):
        # A switch such as `-y` says nothing of the word after it.
        is_named = not leaf.is_argument or len(whole.name) > len("-y") or whole.start
        name = whole.name if is_named else next((span.name for span in likely if span.name.startswith("-")), "")
        key = name or str(int(leaf.steps[-1]) + 1 if leaf.is_argument else "")
        marks = list(dict.fromkeys([digest(leaf.text), digest(text)]))
        spans = likely or [whole._replace(name=name)]
        yield Value(f"{leaf.steps[0]}.{key}", key, leaf, spans, marks, bool(likely), leaf.is_argument and not name)


def _parts_of_address(leaf: Leaf) -> Iterator[Value]:
    likely, host = credentials_of(leaf), _HOST.match(leaf.text)
    parts = []
    for part in _PART_OF_ADDRESS.finditer(leaf.text, host.end() if host else 0):
        parameters = [] if part["step"] else _PARAMETER.finditer(leaf.text, part.start())
        parts += [Span(*part.span("step"))] if part["step"] else [Span(*each.span(2), each[1]) for each in parameters]
    covered = {at for span in likely for at in range(span.start, span.end)}
    others = [
        part
        for part in parts
        if "${" not in leaf.text[part.start : part.end] and covered.isdisjoint(range(part.start, part.end))
    ]
    for number, span in enumerate(sorted([*likely, *others]), 1):
        name, marks = span.name or str(number), [digest(leaf.text[span.start : span.end])]
        yield Value(f"url.{name}", name, leaf, [span], marks, span.start in covered, not span.name)


def _moved(leaf: Leaf, span: Span) -> tuple[Span, str]:
    """Returns what a reference replaces, and the value for the store. A login keeps its user's name."""
    text = leaf.text[span.start : span.end]
    if span.name == "login" and ":" in text and not _WITH_DEFAULT.fullmatch(text):
        span = Span(span.start + text.index(":") + 1, span.end, "password")
        text = text.partition(":")[2]
    return span, default[1] if (default := _WITH_DEFAULT.fullmatch(text)) else text
