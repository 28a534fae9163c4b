"""Defines what is needed to reach an MCP server, and what it offers."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.formats.flat_schemas import flat
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.wire.base import Transport
from dsh_loadout.wire.problems import Problem, Refusal
from dsh_loadout.wire.servers import Diagnosis, Json

# How to open the conversation: `legacy` shakes hands as old servers expect, and `auto` first asks for a newer protocol.
ConnectionMode = tuple[Transport, Literal["legacy", "auto"]]


class Launch(Struct, frozen=True, kw_only=True):
    """Holds a declaration with its variables filled in.

    Callers whose launches have the same `key` share one connection.

    `environment` is the caller's, scrubbed. `secrets` are the values to mask in a diagnosis, and `given` those that
    the server itself was given, which are masked in all that it returns.
    With no `project`, the launch is for none in particular. `roots` are the folders that the server is told of.
    One that runs the files of an `exposed` workspace needs a `sandbox`, which is a command line to put before its own.
    """

    name: str
    key: str
    declaration: Declaration
    environment: Mapping[str, str]
    secrets: list[str]
    startup_seconds: float
    given: tuple[str, ...] = ()
    project: str | None = None
    roots: tuple[str, ...] = ()
    exposed: str | None = None
    sandbox: tuple[str, ...] = ()


class Tool(Struct, frozen=True):
    name: str
    description: str
    input_schema: Json
    output_schema: Json | None
    read_only: bool

    def flattened(self) -> "Tool":
        """Returns the tool as a model is offered it. A listing keeps the schema that the server gave."""
        return replace(self, input_schema=flat(self.input_schema))


class Prompt(Struct, frozen=True):
    """Describes a prompt. `arguments` has each one's name, description and `required`, as the protocol gives them."""

    name: str
    description: str
    arguments: list[dict[str, Any]]


class Listing(Struct, frozen=True, kw_only=True):
    tools: list[Tool]
    prompts: list[Prompt]
    has_resources: bool
    instructions: str
    software: str
    protocol: str
    way: ConnectionMode
    warnings: list[Problem]


class Unreachable(Refusal):
    def __init__(self, diagnosis: Diagnosis) -> None:
        super().__init__(diagnosis.problem)
        self.diagnosis = diagnosis


class SessionForgotten(Unreachable):
    """Means that the server lost our session and ignored the request, so a new connection may safely resend it."""
