"""Reads the options that a suite asks its user for, and fills the answers into its declarations and texts."""

import re
from collections.abc import Mapping
from typing import Any

from dsh_loadout.formats.ids import without_source
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import as_text
from dsh_loadout.formats.values import with_texts
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.suites import Option

_PLACEHOLDER = re.compile(r"\$\{user_config\.(\w+)\}")


def read_options(declared: Any) -> list[Option]:
    if not isinstance(declared, dict):
        return []
    return [
        Option(
            key=key,
            title=as_text(fields.get("title") or key),
            description=as_text(fields.get("description") or ""),
            type=as_text(fields.get("type") or "string").strip().lower(),
            sensitive=_is_set(fields.get("sensitive")),
            required=_is_set(fields.get("required")),
            default="" if fields.get("default") is None else as_text(fields["default"]),
            value=None,
        )
        for key, fields in declared.items()
        if isinstance(fields, dict) and re.fullmatch(r"\w+", key, re.ASCII)
    ]


def secret_name(suite_id: str, key: str) -> str:
    """Returns a sensitive answer's name in the secret store. A digest keeps similarly named suites apart."""
    return re.sub(r"[^A-Z0-9]", "_", f"SUITE_{without_source(suite_id)}_{key}_{digest([suite_id, key])[:6]}".upper())


def check_answer(option: Option, answer: str) -> None:
    is_number = re.fullmatch(r"-?\d+(?:\.\d+)?", answer)
    if (option.type == "number" and not is_number) or (option.type == "boolean" and answer not in ("true", "false")):
        expected = Phrase.NUMBER if option.type == "number" else Phrase.BOOLEAN
        raise Refusal(Fault.BAD_FIELD.at(option.key, field=option.title, expected=expected), option.key)


def option_values(suite_id: str, options: list[Option], answers: Mapping[str, str]) -> dict[str, str]:
    """Returns each option's value. A sensitive one is a reference to the secret store, filled in only at launch."""

    def reference(option: Option) -> str:
        fallback = "" if option.required and not option.default else f":-{option.default}"
        return f"${{{secret_name(suite_id, option.key)}{fallback}}}"

    return {item.key: reference(item) if item.sensitive else answers.get(item.key, item.default) for item in options}


def with_options(value: Any, values: Mapping[str, str]) -> Any:
    """Fills in `${user_config.KEY}` in every string of a JSON value."""
    return with_texts(value, lambda text: _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text))


def _is_set(flag: Any) -> bool:
    """Treats anything but a plain no as true, so that a secret is never stored as an ordinary answer."""
    return bool(flag) and as_text(flag).lower() not in ("false", "no", "0")
