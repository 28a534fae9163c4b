"""Reads typed fields from decoded JSON, and walks the strings in a value."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from dsh_loadout.system.limits import DOCUMENT_DEPTH
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal


def read_field(fields: dict[str, Any], name: str, kind: Any, expected: Phrase, origin: str) -> Any:
    """Returns a field as `kind`, or None when it is absent or null. A number or a boolean may be written as text."""
    if (value := fields.get(name)) is None:
        return None
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        raise Refusal(Fault.BAD_FIELD.at(origin, field=name, expected=expected), name) from None


def is_switched_off(fields: dict[str, Any], origin: str) -> bool:
    """Says whether `disabled` or `enabled` switches a declaration off.

    A value that is not a boolean is refused, because ignoring it would run what somebody meant to stop.
    """
    disabled, enabled = (read_field(fields, name, bool, Phrase.BOOLEAN, origin) for name in ("disabled", "enabled"))
    return disabled is True or enabled is False


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in _children(value):
            yield from texts_in(item)


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Applies `change` to every string in a JSON value, except keys."""
    if isinstance(value, dict):
        return {key: with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def whole_characters(text: str) -> str:
    """Joins surrogate pairs.

    JSON writers spell one emoji as two escapes, which a YAML parser leaves in halves that cannot be encoded.
    """
    return type(text)(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(DOCUMENT_DEPTH):
        level = [child for item in level for child in _children(item) if isinstance(child, dict | list)]
    return bool(level)


def _children(value: dict[str, Any] | list[Any]) -> Iterator[Any]:
    return iter(value.values() if isinstance(value, dict) else value)
