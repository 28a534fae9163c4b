"""Masks secrets by their position, before text reaches a page, a log or the history.

A `${NAME}` reference is not a secret and stays readable.
"""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any
from urllib.parse import quote, unquote

import msgspec

from dsh_loadout.wire.problems import Fault, Problem, Refusal

MASK = "[redacted]"
# Masking anything shorter wherever it stands would mangle ordinary text, and show by its gaps what it was.
SHORTEST_SECRET = 4
SHORTEST_UNNAMED_SECRET = 12

_SECRET_WORD = r"(?:token|secret|passw(?:or)?d|credential|authorization|cookie|key|auth|pat|dsn)s?(?![a-z])"
SECRET_NAME = re.compile(rf"(?i:{_SECRET_WORD})|(?:Token|Secret|Password|Key)[A-Z]")
_REFERENCE = re.compile(r"(?:(?:Bearer|Basic|Token) )?[\"']?(?:\$\{[\w.:]+(?::-)?\}|\$[A-Z_]+)[\"']?")
_VALUE = r"""(?P<value>"[^"]*"|'[^']*'|[^\s"']+)"""
POSITIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<=://)(?!git@)(?P<value>[^/\s\"]+)(?=@)",
        r"(?<=[?&])[\w.-]{1,64}=(?P<value>[^&\s\"'#]+)",
        r"\b(?:Bearer|Basic) +(?P<value>[^\s\"']+)",
        r"(?:authorization|cookie)[\"']?: *(?!Bearer |Basic | )(?P<value>[^\r\n\"']+)",
        rf"(?<![\w-])--?[\w-]{{0,40}}{_SECRET_WORD}(?:=| +(?!-)){_VALUE}",
        rf"{_SECRET_WORD}[\w-]{{0,40}}[\"']?(?:=|: *(?!Bearer |Basic | |//)){_VALUE}",
        r"(?<![\w-])(?P<value>eyJ[\w-]+\.[\w-]+\.[\w-]*|(?:sk-|gh[pousr]_|github_pat_|xox[abp]-|glpat-)[\w-]{16,})",
    )
]
_COMMAND = re.compile(r"[`;|&<>()\s]")
_BEFORE_NEXT_COMMAND = re.compile(r"[^`;|&<>()\s\"'$]+(?=[;|&])")
# Variables in code stay visible, since they can change what runs. A value that looks like a key, not a path, cannot.
_KEY_LIKE_VARIABLE = re.compile(
    r"(?<![\w-])[A-Z_]{1,64}=(?P<value>(?=[A-Za-z_-]*\d)(?=[\d_-]*[A-Za-z])[\w-]{16,})(?!\S)"
)
_WEB_ADDRESS = re.compile(r"https?://[^\s\"'?#]+")
# Hosted servers often take their key as a part of the path. A commit's hash and a long name must not match.
_KEY_IN_PATH = re.compile(
    r"(?<=/)(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{14,}(?=/(?:mcp|sse)$)"
    r"|(?=[\w-]{0,40}?[A-Za-z0-9]{24})(?=[\w-]*[A-Z])(?=[\w-]*[a-z])(?=(?:[A-Za-z_-]*\d){3})[\w-]+=*)(?=/|$)"
)
# What looks like a key wherever it stands, such as in an address's path.
OPAQUE = re.compile(
    r"(?<![\w-])(?P<value>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[\w-]{0,40}?(?=[a-z]{0,40}\d)(?=\d{0,40}[a-z])[a-z0-9]{20}[\w-]*=*)",
    re.IGNORECASE,
)
_OPAQUE_ARGUMENT = re.compile(rf"(?:[\w.-]{{1,64}}=)?{OPAQUE.pattern}", re.IGNORECASE)
_DEFAULT = re.compile(r"\$\{[\w.:]+:-([^}]+)\}")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]{256,}")
_MAPS_OF_SECRETS = {"env", "headers", "environment", "http_headers"}


def redact(text: str, known: Iterable[str] = (), *, is_code: bool = False) -> str:
    """Masks the secrets in a text. `known` are secret values, which are masked wherever they stand.

    In code that the user is to approve, only a plain word is masked, so that no command can hide as a secret.
    """
    text = mask_known(text, known)
    for position in [*POSITIONS, _KEY_LIKE_VARIABLE] if is_code else POSITIONS:
        text = position.sub(_mask_in_code if is_code else _mask_value, text)
    return _WEB_ADDRESS.sub(lambda match: _KEY_IN_PATH.sub(MASK, match[0]), text) if "://" in text else text


def mask_known(text: str, known: Iterable[str]) -> str:
    """Masks known secrets, also in their URL and JSON encodings and line by line.

    Two that overlap are masked as one.
    """
    parts = {part for value in known for part in (value, *value.splitlines()) if len(part.strip()) >= SHORTEST_SECRET}
    spans = []
    for form in {
        form for part in parts for form in (part, quote(part, safe=""), json.dumps(part)[1:-1], _in_json(part))
    }:
        start = text.find(form)
        while start >= 0:
            spans.append((start, start + len(form)))
            start = text.find(form, start + 1)
    pieces, end = [], 0
    for start, stop in sorted(spans):
        if start >= end:
            pieces += [text[end:start], MASK]
        end = max(end, stop)
    return "".join(pieces) + text[end:]


def mask_everywhere(value: Any, known: Collection[str], only: Collection[str] | None = None, key: str = "") -> Any:
    """Masks known secrets in every string of a JSON value, or `only` under the given keys.

    Encoded media is left whole.
    """
    if isinstance(value, dict):
        return {name: mask_everywhere(item, known, only, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_everywhere(item, known, only, key) for item in value]
    is_media = key in ("data", "blob") and isinstance(value, str) and _BASE64.fullmatch(value)
    return (
        mask_known(value, known) if isinstance(value, str) and not is_media and (only is None or key in only) else value
    )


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


def secrets_in(declaration: Any, *, named_only: bool = False) -> list[str]:
    """Returns a declaration's secrets, which a server might repeat in its output.

    A plain `LOG_LEVEL=debug` is not among them.
    """
    found: list[str] = []

    def gather(original: Any, masked: Any, key: str) -> None:
        if isinstance(original, dict):
            for name, item in original.items():
                gather(item, masked[name], name)
        elif isinstance(original, list):
            for item, shown in zip(original, masked, strict=True):
                gather(item, shown, "secret")
        elif masked == MASK:
            found.extend(
                text
                for text in (str(original), *_DEFAULT.findall(str(original)))
                if SECRET_NAME.search(key) or (len(text) >= SHORTEST_UNNAMED_SECRET and not named_only)
            )
        if isinstance(original, str):
            values = [match["value"].strip("\"'") for position in POSITIONS for match in position.finditer(original)]
            values += [word[0] for word in map(_BEFORE_NEXT_COMMAND.match, values) if word]
            values += [default for value in values for default in _DEFAULT.findall(value)]
            values += [key for address in _WEB_ADDRESS.findall(original) for key in _KEY_IN_PATH.findall(address)]
            found.extend(part for value in values for part in (value, unquote(value.rpartition(":")[2])))

    gather(declaration, redact_declaration(declaration), "")
    return found


def unredact(edited: Any, original: Any, field: str = "config") -> Any:
    """Puts the `original` secrets back wherever their masks were left as they were."""
    return _unredact(edited, original, redact_declaration(original), field)


def _unredact(edited: Any, original: Any, shown: Any, field: str) -> Any:
    if edited == shown:
        return original
    if isinstance(edited, dict):
        before, masked = (original, shown) if isinstance(original, dict) else ({}, {})
        inside = (lambda key: key) if field == "config" else (lambda key: field)
        return {key: _unredact(item, before.get(key), masked.get(key), inside(key)) for key, item in edited.items()}
    if isinstance(edited, list):
        values, masks = (original, shown) if isinstance(original, list) else ([], [])
        # Arguments move when others are added, so a masked one is known by the one before it, or by its own text.
        unused = list(zip([None, *masks], masks, values, strict=False))
        restored = []
        for previous, item in zip([None, *edited], edited, strict=False):
            match = next((old for old in unused if old[1] == item and (item != MASK or old[0] == previous)), None)
            if match:
                unused.remove(match)
            restored.append(match[2] if match else _unredact(item, None, None, field))
        return restored
    if isinstance(edited, str) and MASK in edited:
        raise Refusal(Fault.MASK_EDITED.at(field, field=field), field)
    return edited


def redact_arguments(arguments: list[str]) -> list[str]:
    """Masks secrets in arguments, including one that looks like a key or follows a flag such as `--token`."""

    def shown(flag: str, argument: str) -> str:
        if is_secret_flag(flag) and not argument.startswith("-"):
            return _mask(argument)
        return _mask_value(key) if (key := _OPAQUE_ARGUMENT.fullmatch(argument)) else redact(argument)

    return list(map(shown, ["", *arguments], arguments))


def redact_declaration(value: Any, *, secret: bool = False) -> Any:
    if isinstance(value, dict):
        return {
            key: redact_declaration(item, secret=secret or key in _MAPS_OF_SECRETS or _names_a_secret(key, item))
            for key, item in value.items()
        }
    if isinstance(value, list):
        if not secret and all(isinstance(item, str | int | float) for item in value):
            return redact_arguments([as_text(item) for item in value])
        return [redact_declaration(item, secret=secret) for item in value]
    if secret and isinstance(value, str | int | float):
        return _mask(str(value))
    return redact(value) if isinstance(value, str) else value


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _in_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _names_a_secret(key: str, value: Any) -> bool:
    return not isinstance(value, dict | bool) and bool(SECRET_NAME.search(key))


def is_secret_flag(argument: str) -> bool:
    return argument.startswith("-") and "=" not in argument and bool(SECRET_NAME.search(argument))


def _mask(value: str) -> str:
    return value if not value or _REFERENCE.fullmatch(value) else MASK


def _mask_in_code(match: re.Match[str]) -> str:
    if not _COMMAND.search(match["value"]):
        return _mask_value(match)
    word, start = _BEFORE_NEXT_COMMAND.match(match["value"]), match.start("value") - match.start()
    return match[0][:start] + _mask(word[0]) + match[0][start + word.end() :] if word else match[0]


def _mask_value(match: re.Match[str]) -> str:
    before, value = match[0][: match.start("value") - match.start()], match["value"]
    mark = value[0] if value[0] in "\"'" else ""
    return f"{before}{mark}{_mask(value.strip(mark))}{mark}"
