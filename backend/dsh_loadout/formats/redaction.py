"""Masks secrets before a text or a declaration reaches a page, a log or the history.

A value is secret because it is in the store, and such a `known` value is masked wherever it stands. The user's own
declarations also have their headers and their plain credentials masked. A `${NAME}` reference stays readable.
"""

import functools
import json
import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import msgspec

from dsh_loadout.formats.credentials import (
    Leaf,
    Span,
    credentials_in,
    credentials_of,
    is_reference,
    joined,
    leaves,
    spliced,
    with_leaves,
)
from dsh_loadout.formats.names import digest
from dsh_loadout.wire.problems import Problem

MASK = "[redacted]"
# Masking anything shorter wherever it stands would mangle ordinary text, and show by its gaps what it was.
SHORTEST_SECRET = 4
# Every row of the page is masked for the same secrets, whose spellings are worked out once.
REMEMBERED_SETS = 16

_DEFAULT = re.compile(r"\$\{[\w.:]+:-([^}]+)\}")
_COMMON = re.compile(r"[a-z]{1,7}|\d{1,7}")
# What ends in a letter or a digit, and is no part of the word after it.
_ESCAPE = re.compile(r"(?:\\[a-z]|\\u\w{4}|%\w\w|\[[\d;]*m|(?<!\w)-[a-z])\Z")
_BLOCK_TYPES = ("text", "image", "audio", "resource", "resource_link")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]{256,}")


class Masking(NamedTuple):
    """Says what to mask in one declaration.

    `plain` has the digest of each value that the user has said is no secret. A declaration that is not the user's own
    is code to be read, so only the `known` values are masked in it.
    """

    known: Collection[str] = ()
    plain: Collection[str] = ()
    is_own: bool = True

    def hidden(self, leaf: Leaf) -> list[Span]:
        spans = _known_in(leaf.text, self.known)
        if self.is_own:
            is_header = leaf.is_header and leaf.text and not is_reference(leaf.text)
            spans += [Span(0, len(leaf.text), leaf.name)] if is_header else credentials_of(leaf)
        return _unless_plain(leaf, joined(spans), self.plain)

    def shown(self, declaration: Any) -> Any:
        hidden = ((leaf, self.hidden(leaf)) for leaf in leaves(declaration))
        return with_leaves(declaration, {leaf.steps: masked(leaf.text, spans) for leaf, spans in hidden if spans})


def redact(text: str, known: Iterable[str] = ()) -> str:
    """Masks the `known` values, and what is plainly a credential, in a command line or a program's output."""
    return masked(text, joined([*_known_in(text, known), *credentials_in(text)]))


def mask_known(text: str, known: Iterable[str]) -> str:
    """Masks known secrets, also in their URL and JSON encodings and line by line."""
    return masked(text, joined(spans)) if (spans := _known_in(text, known)) else text


def masked(text: str, spans: Iterable[Span]) -> str:
    return spliced(text, ((span, MASK) for span in spans))


def mask_everywhere(value: Any, known: Collection[str], only: Collection[str] | None = None, key: str = "") -> Any:
    """Masks known secrets in every string of a JSON value, or `only` under the given keys.

    Encoded media, and the protocol's own word for a block, are left whole.
    """
    if isinstance(value, dict):
        inner = None if only and key in only else only
        return {name: mask_everywhere(item, known, inner, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_everywhere(item, known, only, key) for item in value]
    is_media = key in ("data", "blob") and isinstance(value, str) and _BASE64.fullmatch(value)
    is_kept = is_media or (key == "type" and value in _BLOCK_TYPES) or (only is not None and key not in only)
    return mask_known(value, known) if isinstance(value, str) and not is_kept else value


def redact_problem(problem: Problem, known: Collection[str] = ()) -> Problem:
    """Masks a problem's facts, and those of its phrases and its cause.

    A secret may show only in a fact's whole text. A fact whose parts are masked differently therefore loses its code.
    """
    location = redact(problem.location, known)
    texts = {name: redact(fact, known) for name, fact in problem.facts.items()}
    coded: dict[str, object] = {
        name: phrase.code.of(**{key: redact(fact, known) for key, fact in phrase.facts.items()})
        for name, phrase in problem.phrases.items()
    }
    if problem.cause:
        coded["reason"] = redact_problem(problem.cause, known)
    from_parts = problem.code.at(location, **(texts | coded))
    return from_parts if from_parts.facts == texts else problem.code.at(location, **texts)


def secrets_in(declaration: Any, plain: Collection[str] = ()) -> list[str]:
    """Returns the credentials that are written out in a declaration, which a server might repeat in its output."""
    found = []
    for leaf in leaves(declaration):
        for span in _unless_plain(leaf, credentials_of(leaf), plain):
            value = leaf.text[span.start : span.end]
            found += [value, *_DEFAULT.findall(value)]
            found += [unquote(value.rpartition(":")[2])] if span.name == "login" else [unquote(value)]
    return list(dict.fromkeys(found))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


@functools.lru_cache(REMEMBERED_SETS)
def _forms_of(known: tuple[str, ...]) -> set[str]:
    parts = {part for value in known for part in (value, *value.splitlines()) if len(part.strip()) >= SHORTEST_SECRET}
    forms = {form for part in parts for form in (part, quote(part, safe=""), repr(part)[1:-1])}
    forms |= {form for form in map(unquote, parts) if len(form.strip()) >= SHORTEST_SECRET}
    forms |= {json.dumps(part, ensure_ascii=is_ascii)[1:-1] for part in parts for is_ascii in (True, False)}
    return forms


def _known_in(text: str, known: Iterable[str]) -> list[Span]:
    spans = []
    for form in _forms_of(tuple(known)) if known else ():
        start = -1
        while (start := text.find(form, start + 1)) >= 0:
            if not _is_part_of_a_word(text, start, form):
                spans.append(Span(start, start + len(form)))
    return spans


def _is_part_of_a_word(text: str, start: int, form: str) -> bool:
    """Tells whether a short word or number only happens to be inside a longer one, as `test` is in `latest`."""
    if not _COMMON.fullmatch(form):
        return False
    before, after = text[max(start - len("\\u0000"), 0) : start], text[start + len(form) : start + len(form) + 1]
    is_alike = str.isdigit if form.isdigit() else str.islower
    return is_alike(after) or (is_alike(before[-1:]) and not _ESCAPE.search(before))


def _unless_plain(leaf: Leaf, spans: list[Span], plain: Collection[str]) -> list[Span]:
    if not plain:
        return spans
    if digest(leaf.text) in plain:
        return []
    return [span for span in spans if digest(leaf.text[span.start : span.end]) not in plain]
