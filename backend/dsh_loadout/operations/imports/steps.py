"""Defines a step, which imports one thing, and the change that all steps build together."""

import itertools
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from dsh_loadout.formats.secret_extraction import SecretExtractor
from dsh_loadout.formats.stored_state import State
from dsh_loadout.formats.variables import names_in
from dsh_loadout.operations.installs import Staged
from dsh_loadout.operations.json_files import edit_server_files
from dsh_loadout.operations.writer import Change
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.home import Home
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import Decision, ImportItem, ImportKind


class Work:
    """Collects the change. `servers` are for the user's own files, by kind and name."""

    def __init__(self, inventory: Inventory, secrets: Secrets, state: State, staged: dict[str, Staged]) -> None:
        self.state, self.staged = state, staged
        self.servers: dict[Kind, Json] = {"mcp": {}, "lsp": {}}
        self.files: list[FileEdit] = []
        declarations = [entry.resource.declaration for entry in inventory.entries.values()]
        declarations += [resource.declaration for item in staged.values() for resource in item.suite.resources]
        self.extractor = SecretExtractor(secrets.values, names_in(declarations))

    def change(self, home: Home) -> Change:
        return Change(self.state, (*self.files, *edit_server_files(home, self.servers)), self.extractor.extracted)


class Step(NamedTuple):
    """Imports one item.

    `take` is told the decision on a clash, and refuses before it changes the work or not at all.
    """

    item: ImportItem
    take: Callable[[Work, Decision | None], None]


def item_of(
    kind: ImportKind,
    name: str,
    origin: str,
    detail: str,
    *,
    is_same: bool,
    choices: Iterable[Decision] = (),
    alias: str = "",
    secrets: int = 0,
    notes: Iterable[Problem] = (),
) -> ImportItem:
    """Describes an item for the preview. An item with `choices` is a clash."""
    offered = [] if is_same else list(choices)
    return ImportItem(
        id=f"{kind}:{alias or name}",
        kind=kind,
        name=name,
        origins=[origin],
        status="same" if is_same else "clash" if offered else "new",
        detail=detail,
        choices=offered,
        alias=alias,
        secrets=secrets,
        notes=list(notes),
    )


def clash_choices(*, is_replaceable: bool) -> list[Decision]:
    """Returns the ways to settle a clash, the default first."""
    return ["rename", "replace", "skip"] if is_replaceable else ["rename", "skip"]


def free_name(name: str, taken: Container[str], separator: str = "-") -> str:
    return next(alias for number in itertools.count(2) if (alias := f"{name}{separator}{number}") not in taken)
