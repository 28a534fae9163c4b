"""Turns what people call things into the names that the harness and our ids accept."""

import re

SKILL_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
COMMAND_NAME = re.compile(r"[a-z][a-z0-9_-]*")

_NOT_KEBAB = re.compile(r"[^a-z0-9]+")
_NOT_ID = re.compile(r"(?:[^a-z0-9_])+")


def kebab(text: str) -> str:
    """A skill's name. Empty when the text has no Latin letter or digit."""
    return _NOT_KEBAB.sub("-", text.lower()).strip("-")


def slug(text: str) -> str:
    """A source's, suite's, command's or persona's name: as `kebab`, but underscores stay."""
    return _NOT_ID.sub("-", text.lower()).strip("-_")


def version_key(version: str) -> tuple[int, ...]:
    """Orders releases by their first three numbers. A release candidate counts as its release."""
    return tuple(int(number) for number in re.findall(r"\d+", version)[:3])
