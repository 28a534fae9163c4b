"""All that a look at other tools has found."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.clients import Imported
from dsh_loadout.formats.selection import Selection
from dsh_loadout.wire.base import Kind, SourceKind
from dsh_loadout.wire.problems import Problem, Refusal
from dsh_loadout.wire.servers import Json


class OldSource(NamedTuple):
    """`checkout` is the folder that its suites ran from, if that is still there."""

    kind: SourceKind
    location: str
    branch: str | None
    sha256: str | None
    checkout: str | None


class OldInstall(NamedTuple):
    enabled: bool
    kinds_off: list[Kind]


class OldRule(NamedTuple):
    workspace: str
    path: str
    title: str
    agent_preset: str
    permission_preset: str


class Finds(Struct):
    """Servers and documents come with where they were found. `overrides` goes by our id of the server."""

    servers: list[tuple[str, Imported]] = []
    documents: list[tuple[str, Resource]] = []
    sources: dict[str, OldSource] = {}
    installs: dict[str, OldInstall] = {}
    overrides: dict[str, Json] = {}
    presets: list[tuple[str, Selection, list[Problem]]] = []
    rules: list[OldRule] = []
    problems: list[Problem] = []

    @contextlib.contextmanager
    def noting(self) -> Iterator[None]:
        """What cannot be read is reported, and stops nothing else."""
        try:
            yield
        except Refusal as refusal:
            self.problems.append(refusal.problem)
