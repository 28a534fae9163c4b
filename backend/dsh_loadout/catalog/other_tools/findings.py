"""Collects what an import finds in other tools' files."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.clients import Imported
from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.formats.selection import Selection
from dsh_loadout.wire.base import SourceKind
from dsh_loadout.wire.documents import Route
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.servers import Json

Shape = TypeVar("Shape")


class OldSource(NamedTuple):
    """Describes a source of the market plugin. `checkout` is the folder that its suites ran from, if it remains."""

    kind: SourceKind
    location: str
    branch: str | None
    sha256: str | None
    checkout: str | None


class OldInstall(NamedTuple):
    """Describes a suite that the market plugin installed.

    `switches_off` are our keys for the suite, its kinds and its documents. `routes` is keyed by persona id.
    """

    switches_off: list[str]
    routes: dict[str, Route]


class OldRule(NamedTuple):
    workspace: str
    path: str
    title: str
    agent_preset: str
    permission_preset: str


class Findings(Struct, kw_only=True):
    """Holds all that was found.

    Each server and document is paired with its origin. `overrides` is keyed by our server id.
    """

    servers: list[tuple[str, Imported]] = []
    documents: list[tuple[str, Resource]] = []
    sources: dict[str, OldSource] = {}
    installs: dict[str, OldInstall] = {}
    overrides: dict[str, Json] = {}
    presets: list[tuple[str, Selection, list[Problem]]] = []
    rules: list[OldRule] = []
    problems: list[Problem] = []

    @contextlib.contextmanager
    def collecting_problems(self) -> Iterator[None]:
        """Records a refusal as a problem, so that one unreadable item stops nothing else."""
        try:
            yield
        except Refusal as refusal:
            self.problems.append(refusal.problem)

    def object_in(self, path: Path) -> Json:
        """Returns the JSON object in a file. An absent file gives an empty one, as does a fault, which is recorded."""
        with self.collecting_problems():
            return load_object(path) if os.path.exists(path) else {}
        return {}

    def part(self, value: Any, shape: type[Shape], origin: str) -> Shape:
        """Converts a value to `shape`. An absent value gives an empty one, as does a mismatch, which is recorded."""
        with self.collecting_problems():
            return shaped(value or shape(), shape, origin)
        return shape()


def shaped(value: Any, shape: type[Shape], origin: str) -> Shape:
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        raise Fault.BAD_SHAPE.refusal(origin, reason=error) from error
