"""Defines what a scan finds: resources, suites and the markets that offer them."""

from typing import Any

from msgspec import Struct

from dsh_loadout.formats.locations import Remote
from dsh_loadout.wire.kinds import KINDS, Counts, Kind
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.suites import Option


class Resource(Struct, frozen=True, kw_only=True):
    """Describes one skill, command, persona, server or hook.

    `name` is unique among its kind in its folder. `path` is the file that declares it. A `key` stands for it in its id,
    where its name depends on its position.

    A document's text is read when it is wanted, unless a manifest holds it `inline`. A `declaration` is what it would
    run: a document's inline commands, or another kind's fields. It may hold secrets; `description` never does. `tokens`
    is for a document that the model is told of, under that name. A server `starts_in_suite` if its layout says so.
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
    key: str = ""
    tokens: int = 0
    starts_in_suite: bool = False


class Suite(Struct, frozen=True, kw_only=True):
    """Describes an installable bundle of resources.

    `folder` and `entry`, its catalog entry, are all that reading it again takes.

    `folder` is None when there is nothing here to install: the suite is `remote` and not fetched yet, or a problem says
    why. `borrowed` has the files that it takes from elsewhere in its source, by their place in an installed copy. A
    `loose` suite has only those. `written_name` is its name as its manifest spells it.
    """

    name: str
    entry: dict[str, Any]
    folder: str | None = None
    remote: Remote | None = None
    layout: str = ""
    description: str = ""
    version: str = ""
    author: str = ""
    homepage: str = ""
    license: str = ""
    keywords: list[str] = []
    resources: list[Resource] = []
    problems: list[Problem] = []
    options: list[Option] = []
    borrowed: dict[str, str] = {}
    loose: bool = False
    written_name: str = ""

    def shares(self) -> dict[str, str]:
        """Returns the files and folders to copy, keyed by their relative path in an installed copy."""
        return ({"": self.folder} if self.folder and not self.loose else {}) | self.borrowed

    def counts(self) -> Counts:
        kinds = [resource.kind for resource in self.resources]
        return Counts(**{kind: kinds.count(kind) for kind in KINDS})


class Market(Struct, frozen=True):
    """Holds the suites that one source offers. `name` is what the source calls itself, or empty."""

    name: str
    suites: dict[str, Suite]
    problems: list[Problem]


class ResourceFolder(Struct, frozen=True):
    """Holds the resources of one `folder` that belongs to no suite."""

    folder: str
    resources: list[Resource]
    problems: list[Problem]
