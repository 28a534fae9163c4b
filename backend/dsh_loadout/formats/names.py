"""Turns what people call things into the names that the harness and our ids accept."""

import hashlib
import re

import msgspec

SKILL_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
COMMAND_NAME = re.compile(r"[a-z][a-z0-9_-]*")
SERVER_KEY = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,63}")
MOUNT_CHARACTERS = 32
TOOL_CHARACTERS = 64

_NOT_KEBAB = re.compile(r"[^a-z0-9]+")
_NOT_ID = re.compile(r"(?:[^a-z0-9_])+")


def kebab(text: str) -> str:
    """Makes a skill's name from text. The result is empty when the text has no Latin letter or digit."""
    return _NOT_KEBAB.sub("-", text.lower()).strip("-")


def slug(text: str) -> str:
    """Makes a source's, suite's, command's or persona's name, as `kebab` does, but keeps underscores."""
    return _NOT_ID.sub("-", text.lower()).strip("-_")


def mount_name(suite: str | None, key: str) -> str:
    """Returns a server's part of its tools' names. `suite` is None for the user's own servers."""
    name = "__".join(
        re.sub(r"(?:[^A-Za-z0-9-])+", "_", part).strip("_") or "server" for part in (suite, key) if part is not None
    )
    return name if len(name) <= MOUNT_CHARACTERS else f"{name[:19]}-{_short_hash(suite or 'user-mcp', key)}"


def tool_name(mount: str, raw: str) -> str:
    """Returns the model's name for a tool, by the harness's rule. It cannot be split back into its parts."""
    joined = f"mcp__{mount}__{raw}"
    # The harness counts in UTF-16, where a character beyond the first plane is two.
    clean = re.sub(r"[^A-Za-z0-9_-]", lambda match: "_" * (1 + (match[0] > "\uffff")), joined)
    return joined if clean == joined and len(joined) <= TOOL_CHARACTERS else f"{clean[:51]}_{_short_hash(mount, raw)}"


def digest(value: object) -> str:
    """Hashes a JSON value. Equal values have equal digests, whatever the order of their keys."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:32]


def _short_hash(first: str, second: str) -> str:
    return hashlib.sha256(f"{first}\0{second}".encode()).hexdigest()[:12]
