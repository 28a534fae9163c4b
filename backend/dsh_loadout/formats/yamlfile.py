"""Reads YAML within the limits. No tag is acted on, so nothing in a file is evaluated."""

import contextlib
from collections.abc import Iterator
from typing import Any

import yaml

from dsh_loadout.formats.values import whole_characters, with_texts
from dsh_loadout.system.limits import ALIASED_CHARACTERS, DOCUMENT_DEPTH
from dsh_loadout.wire.problems import Fault


def parse_yaml(text: str, origin: str) -> Any:
    """Only texts, lists and maps, or None for an empty file."""
    check_yaml(text, origin)
    with as_refusal(origin):
        return with_texts(yaml.load(text, yaml.BaseLoader), whole_characters)


def check_yaml(text: str, origin: str) -> None:
    """Refuses, before anything is built, what is malformed, too deep, or too large once its aliases are unfolded."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    written = aliased = 0
    with as_refusal(origin):
        for event in yaml.parse(text, yaml.BaseLoader):
            if isinstance(event, yaml.ScalarEvent):
                sizes[event.anchor] = 1 + len(event.value)
                written += sizes[event.anchor]
            elif isinstance(event, yaml.AliasEvent):
                aliased += sizes.get(event.anchor, 1)
            elif isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, written + aliased))
                written += 1
                # From inside itself, a collection unfolds without end.
                sizes[event.anchor] = ALIASED_CHARACTERS + 1
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, start = opened.pop()
                sizes[anchor] = written + aliased - start
            if len(opened) > DOCUMENT_DEPTH:
                raise Fault.TOO_DEEP.refusal(origin, limit=DOCUMENT_DEPTH)
            if aliased > ALIASED_CHARACTERS:
                raise Fault.TOO_LARGE.refusal(origin, limit=f"{ALIASED_CHARACTERS:,} characters repeated by aliases")


@contextlib.contextmanager
def as_refusal(origin: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Fault.BAD_SYNTAX.refusal(origin, line=line, reason=error.problem) from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise Fault.NOT_TEXT.refusal(origin) from error
