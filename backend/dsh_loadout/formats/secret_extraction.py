"""Takes the secrets that are written out in a declaration, and leaves a `${NAME}` in the place of each."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from dsh_loadout.formats.redaction import (
    OPAQUE,
    POSITIONS,
    SECRET_NAME,
    SHORTEST_UNNAMED_SECRET,
    as_text,
    is_secret_flag,
)
from dsh_loadout.formats.variables import REFERENCE

_NEVER_FILLED_IN = ("type", "description", "enabledTools", "disabledTools", "bearer_token_env_var")
_SCHEME = re.compile(r"(?:Bearer|Basic|Token) +", re.IGNORECASE)
_SETTING = re.compile(r"true|false|yes|no|none|[01]", re.IGNORECASE)
# A path, an address, a media type, a list of options or a sentence.
_PLAIN = re.compile(r"(?:[/~.]|[A-Za-z]:[\\/]|\w+://|--?[a-z]|[a-z]+/[a-z.+-]+(?:$|[,;])|.*\s).*", re.DOTALL)
_WITH_DEFAULT = re.compile(r"((?:\w+ )?)\$\{\w+:-([^}]+)\}")
_LABEL = re.compile(r"([\w.-]+)\W*$")


class SecretExtractor:
    """Replaces literal secrets with references, and collects in `extracted` those not `stored` already.

    A new name is never among those stored or `taken`, so no other server can come to be sent the value.
    """

    def __init__(self, stored: Mapping[str, str], taken: Iterable[str] = ()) -> None:
        self.extracted: dict[str, str] = {}
        self._stored, self._taken = stored, set(taken)

    def extract(self, server: str, config: dict[str, Any]) -> dict[str, Any]:
        def reference(label: str, value: str) -> str:
            return f"${{{self._name(server, label, value)}}}"

        def walk(value: Any, key: str, holder: str) -> Any:
            if not holder and key in _NEVER_FILLED_IN:
                return value
            if isinstance(value, dict):
                return {name: walk(item, name, key) for name, item in value.items()}
            if isinstance(value, list):
                flags = (as_text(item) for item in ["", *value])
                return [
                    walk(item, flag if is_secret_flag(flag) and not as_text(item).startswith("-") else "", key)
                    for flag, item in zip(flags, value, strict=False)
                ]
            if (
                isinstance(value, str)
                and (default := _WITH_DEFAULT.fullmatch(value))
                and _is_whole_secret(default[2], key, holder)
            ):
                return default[1] + reference(key, default[2])
            if _is_whole_secret(text := as_text(value), key, holder) and value is not None:
                scheme = match[0] if (match := _SCHEME.match(text)) else ""
                return scheme + reference(key, text.removeprefix(scheme))
            return self._within(value, reference) if isinstance(value, str) else value

        extracted: dict[str, Any] = walk(config, "", "")
        return extracted

    def _within(self, text: str, reference: Callable[[str, str], str]) -> str:
        def replace(match: re.Match[str]) -> str:
            before, written = match[0][: match.start("value") - match.start()], match["value"]
            value, label = written.strip("\"'"), found[1] if (found := _LABEL.search(before)) else "secret"
            if match.re is POSITIONS[0] and ":" in value:
                before, value, written, label = (
                    value.partition(":")[0] + ":",
                    value.partition(":")[2],
                    value.partition(":")[2],
                    "password",
                )
            is_option = match.re is POSITIONS[1] and not _is_whole_secret(value, label, "env")
            if is_option or "${" in value or not value or _SETTING.fullmatch(value):
                return match[0]
            return before + written.replace(value, reference(label, value))

        for position in POSITIONS:
            text = position.sub(replace, text)
        for name, value in self._stored.items():
            if len(value) >= SHORTEST_UNNAMED_SECRET or text == value:
                text = text.replace(value, f"${{{name}}}")
        # The parts of a file's path may look like anything.
        return (
            text
            if text.startswith(("/", "~", ".", "${"))
            else _between_references(text, lambda part: OPAQUE.sub(replace, part))
        )

    def _name(self, server: str, label: str, value: str) -> str:
        prefix, suffix = (re.sub(r"[^A-Z0-9]+", "_", part.upper()).strip("_") for part in (server, label))
        stem = re.sub(r"^(?=\d)", "_", suffix if suffix.startswith(f"{prefix}_") else f"{prefix}_{suffix}")[:120]
        name, number, known = stem, 1, {**self._stored, **self.extracted}
        while known.get(name) != value and (name in known or name in self._taken):
            number += 1
            name = f"{stem}_{number}"
        if name not in self._stored:
            self.extracted[name] = value
        return name


def _between_references(text: str, change: Callable[[str], str]) -> str:
    parts = re.split(r"(\$\{\w+(?::-)?\}|\$\{\w+:-)", text)
    return "".join(part if at % 2 else change(part) for at, part in enumerate(parts))


def _is_whole_secret(text: str, key: str, holder: str) -> bool:
    if not text or REFERENCE.search(text) or _SETTING.fullmatch(text):
        return False
    if SECRET_NAME.search(key):
        return not (text.isdigit() and "tokens" in key.lower())
    return holder in ("env", "headers") and len(text) >= SHORTEST_UNNAMED_SECRET and not _PLAIN.fullmatch(text)
