"""What a scan finds."""

from typing import Any

from msgspec import Struct

from dsh_loadout.wire.base import KINDS, Kind
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.rows import Counts


class Resource(Struct, frozen=True):
    """`name` is unique among its kind in its folder. `path` is the file that declares it.

    A document's text is read when it is wanted, unless a manifest holds it `inline`. A `declaration` is
    what it would run: a document's inline commands, or another kind's fields. It may hold secrets;
    `description` never does.
    """

    kind: Kind
    name: str
    description: str
    path: str | None
    problems: list[Problem] = []
    model_invocable: bool = True
    user_invocable: bool = True
    disabled: bool = False
    hint: str = ""
    inline: str | None = None
    declaration: Any = None


class Suite(Struct, frozen=True):
    """`folder` and `entry`, its catalog entry, are all that reading it again takes.

    `folder` is None when there is nothing here to install: the suite is `remote`, or a problem says why.
    """

    name: str
    entry: dict[str, Any]
    folder: str | None = None
    remote: str | None = None
    layout: str = ""
    description: str = ""
    version: str = ""
    author: str = ""
    homepage: str = ""
    license: str = ""
    keywords: list[str] = []
    resources: list[Resource] = []
    problems: list[Problem] = []

    def counts(self) -> Counts:
        kinds = [resource.kind for resource in self.resources]
        return Counts(**{kind: kinds.count(kind) for kind in KINDS})


class Market(Struct, frozen=True):
    """All that one source offers. `name` is what it calls itself, if anything."""

    name: str
    suites: dict[str, Suite]
    problems: list[Problem]


class Shelf(Struct, frozen=True):
    """Resources that belong to no suite, from one `folder`."""

    folder: str
    resources: list[Resource]
    problems: list[Problem]
