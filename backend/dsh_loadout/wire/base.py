"""Defines the two base classes of all wire structs, and the types that they share."""

from typing import Literal

from msgspec import Struct

API = "/api/agent-plugins/"

Owner = Literal["user", "suite", "project", "harness"]
Mode = Literal["default", "whitelist", "blacklist"]
Transport = Literal["stdio", "http", "sse"]
SourceKind = Literal["git", "folder", "archive"]


class Wire(Struct, frozen=True, rename="camel"):
    """Serves as the base of outbound structs.

    They have no defaults, so every field is always present in the generated types.
    """


class Request(Wire, frozen=True, forbid_unknown_fields=True):
    """Serves as the base of inbound bodies. A misspelt field is refused rather than ignored."""


def printable(value: object) -> str:
    """Returns the value as text that JSON can carry. A file name that is not UTF-8 arrives with lone surrogates."""
    return str(value).encode(errors="replace").decode()
