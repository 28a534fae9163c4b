"""The two roots of every wire struct, and the words they share."""

from typing import Literal, get_args

from msgspec import Struct

API = "/api/agent-plugins/"

Kind = Literal["skills", "commands", "personas", "mcp", "lsp", "hooks"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Listing = Literal["suites", "skills", "commands", "personas", "mcp", "lsp", "hooks"]
Switchable = Literal["suites", "skills", "commands", "personas", "mcp", "lsp", "hooks", "tools"]
Owner = Literal["user", "suite", "project", "harness"]
Mode = Literal["default", "whitelist", "blacklist"]
Transport = Literal["stdio", "http", "sse"]
SourceKind = Literal["git", "folder", "archive"]


class Wire(Struct, frozen=True, rename="camel"):
    """Outbound structs have no defaults, so every field is always present in the generated types."""


class Request(Wire, frozen=True, forbid_unknown_fields=True):
    """An inbound body. A misspelt field is refused rather than ignored."""
