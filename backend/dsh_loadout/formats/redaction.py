"""Masks secrets by their position, before text reaches a page, a log or the history.

A `${NAME}` reference is not a secret and stays readable.
"""

import re
from typing import Any

import msgspec

from dsh_loadout.wire.problems import Problem

MASK = "[redacted]"

_SECRET_WORD = r"(?:token|secret|passw(?:or)?d|credential|authorization|cookie|key|auth|pat|dsn)s?(?![a-z])"
_SECRET_NAME = re.compile(rf"(?i:{_SECRET_WORD})|(?:Token|Secret|Password|Key)[A-Z]")
_REFERENCE = re.compile(r"(?:(?:Bearer|Basic|Token) )?[\"']?(?:\$\{[\w.:]+(?::-)?\}|\$[A-Z_]+)[\"']?")
_VALUE = r"""(?P<value>"[^"]*"|'[^']*'|[^\s"']+)"""
_POSITIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<=://)(?!git@)(?P<value>[^/\s\"']+)(?=@)",
        r"(?<=[?&])[\w.-]{1,64}=(?P<value>[^&\s\"'#]+)",
        r"\b(?:Bearer|Basic) +(?P<value>[^\s\"']+)",
        rf"(?<![\w-])--?[\w-]{{0,40}}{_SECRET_WORD}(?:=| +(?!-)){_VALUE}",
        rf"{_SECRET_WORD}[\w-]{{0,40}}[\"']?(?:=|: *(?!Bearer |Basic | |//)){_VALUE}",
        r"(?<![\w-])(?P<value>eyJ[\w-]+\.[\w-]+\.[\w-]*|(?:sk-|gh[pousr]_|github_pat_|xox[abp]-|glpat-)[\w-]{16,})",
    )
]
_MAPS_OF_SECRETS = {"env", "headers", "environment", "http_headers"}


def redact(text: str) -> str:
    for position in _POSITIONS:
        text = position.sub(_mask_value, text)
    return text


def redact_problem(problem: Problem) -> Problem:
    facts = {name: redact(fact) for name, fact in problem.facts.items()}
    return problem.code.at(redact(problem.location), **facts)


def redact_arguments(arguments: list[str]) -> list[str]:
    """An argument is also a secret when the one before it is a flag that says so."""
    before = ["", *arguments]
    return [
        _mask(argument) if _is_secret_flag(flag) and not argument.startswith("-") else redact(argument)
        for flag, argument in zip(before, arguments, strict=False)
    ]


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


def _names_a_secret(key: str, value: Any) -> bool:
    return not isinstance(value, dict | bool) and bool(_SECRET_NAME.search(key))


def _is_secret_flag(argument: str) -> bool:
    return argument.startswith("-") and "=" not in argument and bool(_SECRET_NAME.search(argument))


def _mask(value: str) -> str:
    return value if not value or _REFERENCE.fullmatch(value) else MASK


def _mask_value(match: re.Match[str]) -> str:
    before, value = match[0][: match.start("value") - match.start()], match["value"]
    quote = value[0] if value[0] in "\"'" else ""
    return f"{before}{quote}{_mask(value.strip(quote))}{quote}"
