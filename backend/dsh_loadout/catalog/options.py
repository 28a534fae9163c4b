"""Reads the options that a suite asks its user for, and fills the answers into its declarations and texts."""

import re
from collections.abc import Container, Mapping
from typing import Any

from msgspec.structs import replace

from dsh_loadout.formats.credentials import is_secret_name
from dsh_loadout.formats.ids import without_source
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import as_text
from dsh_loadout.formats.values import with_texts
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.suites import Option
from dsh_loadout.wire.values import Choices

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
            moved=False,
            looks_secret=is_secret_name(key) and as_text(fields.get("type") or "string") == "string",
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


def as_answered(suite_id: str, options: list[Option], answers: Mapping[str, str]) -> list[Option]:
    """Makes each option sensitive whose answer the user has moved to the store, which leaves a reference to it."""
    return [
        replace(item, sensitive=True, moved=True) if answers.get(item.key) == _moved(suite_id, item) else item
        for item in options
    ]


def sorted_answers(
    suite_id: str,
    options: list[Option],
    earlier: Mapping[str, str],
    given: Mapping[str, str],
    choices: Choices,
    stored: Container[str],
) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the answers for the state, with the `earlier` ones, and the secret ones by their names in the store."""
    for key in (given.keys() | choices.keys()) - {option.key for option in options}:
        raise Refusal(Fault.NOT_FOUND.at(suite_id, name=key), key)
    plain: dict[str, str] = {}
    secrets: dict[str, str] = {}
    for option in options:
        key, name, moved = option.key, secret_name(suite_id, option.key), _moved(suite_id, option)
        answer, was_moved = given.get(key, earlier.get(key, "")).strip(), earlier.get(key) == moved
        if answer == moved or (was_moved and not answer):
            # Nothing comes out of the store, so an answer that is to be plain again must be typed again.
            if choices.get(key) == "plain":
                raise Refusal(Fault.OPTION_NEEDED.at(suite_id, title=option.title, key=key), key)
            plain[key] = moved
        elif answer:
            check_answer(option, answer)
            if option.sensitive:
                secrets[name] = answer
            elif choices.get(key, "secret" if was_moved else "plain") == "secret":
                secrets[name], plain[key] = answer, moved
            else:
                plain[key] = answer
        elif option.required and not option.default and name not in stored:
            raise Refusal(Fault.OPTION_NEEDED.at(suite_id, title=option.title, key=key), key)
    return plain, secrets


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


def _moved(suite_id: str, option: Option) -> str:
    return f"${{{secret_name(suite_id, option.key)}}}"


def _is_set(flag: Any) -> bool:
    """Treats anything but a plain no as true, so that a secret is never stored as an ordinary answer."""
    return bool(flag) and as_text(flag).lower() not in ("false", "no", "0")
