"""Reads YAML within the limits. No tag is acted on, so nothing in a file is evaluated."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import yaml

from dsh_loadout.formats.values import whole_characters, with_texts
from dsh_loadout.system.limits import ALIASED_CHARACTERS, DOCUMENT_DEPTH, YAML_BYTES, YAML_VALUES
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

_HALF_CHARACTER = re.compile(r"\\u[dD][89a-fA-F]")


def parse_yaml(text: str, origin: str) -> Any:
    """Parses YAML into only strings, lists and maps. An empty file gives None."""
    check_yaml(text, origin)
    with _as_refusal(origin):
        return with_texts(yaml.load(text, _loader(text)), whole_characters)


def compose_yaml(text: str, origin: str) -> yaml.Node | None:
    """Parses YAML into nodes, which keep their tags and their positions in the text."""
    check_yaml(text, origin)
    with _as_refusal(origin):
        root: yaml.Node | None = yaml.compose(text, _loader(text))
    return root


def check_yaml(text: str, origin: str) -> None:
    """Refuses, before anything is built, what is malformed, too deep or too large, also once aliases are unfolded."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    values = written = aliased = 0
    with _as_refusal(origin):
        if len(text.encode()) > YAML_BYTES:
            raise Fault.TOO_LARGE.refusal(origin, limit=Phrase.YAML_SIZE_LIMIT.of(size=f"{YAML_BYTES // 1024} KiB"))
        for event in yaml.parse(text, _loader(text)):
            values += isinstance(event, yaml.NodeEvent)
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
            if values > YAML_VALUES:
                raise Fault.TOO_LARGE.refusal(origin, limit=Phrase.YAML_VALUE_LIMIT.of(count=f"{YAML_VALUES:,}"))
            if aliased > ALIASED_CHARACTERS:
                raise Fault.TOO_LARGE.refusal(origin, limit=Phrase.ALIAS_LIMIT.of(count=f"{ALIASED_CHARACTERS:,}"))


def _loader(text: str) -> type[yaml.BaseLoader] | type["yaml.CBaseLoader"]:
    """Chooses a loader.

    The one from libyaml is ten times as fast, but refuses the two escapes that JSON writers spell one emoji with.
    """
    return yaml.CBaseLoader if yaml.__with_libyaml__ and not _HALF_CHARACTER.search(text) else yaml.BaseLoader


@contextlib.contextmanager
def _as_refusal(origin: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Fault.BAD_SYNTAX.refusal(origin, line=line, reason=error.problem) from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise Fault.NOT_TEXT.refusal(origin) from error
