"""Defines a step, which imports one thing, and the change that all steps build together."""

import itertools
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from dsh_loadout.formats.secret_extraction import marked_plain, proposed
from dsh_loadout.formats.stored_state import State
from dsh_loadout.operations.installs import Staged
from dsh_loadout.operations.json_files import edit_server_files
from dsh_loadout.operations.writer import Change
from dsh_loadout.queries.values import new_extractor
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.home import Home
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import Decision, ImportItem, ImportKind
from dsh_loadout.wire.values import Choices, ValueRow


class Work:
    """Collects the change. `servers` are for the user's own files, by kind and name."""

    def __init__(self, inventory: Inventory, secrets: Secrets, state: State, staged: dict[str, Staged]) -> None:
        self.state, self.staged = state, staged
        self.servers: dict[Kind, Json] = {"mcp": {}, "lsp": {}}
        self.files: list[FileEdit] = []
        declarations = [resource.declaration for item in staged.values() for resource in item.suite.resources]
        self._new_extractor = cache(partial(new_extractor, inventory, secrets, declarations))
        self._secrets: dict[str, str] = {}

    def settle(self, name: str, config: Json, given: Choices) -> tuple[Json, list[str]]:
        """Moves a server's secrets to the store. Returns what is left, and the digests of its plain values."""
        choices = proposed(config) | given
        extractor = self._new_extractor()
        self._secrets = extractor.extracted
        return extractor.extract(name, config, choices), marked_plain(config, choices)

    def change(self, home: Home) -> Change:
        return Change(self.state, (*self.files, *edit_server_files(home, self.servers)), self._secrets)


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
    values: Sequence[ValueRow] = (),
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
        secrets=sum(row.choice == "secret" for row in values),
        values=list(values),
        notes=list(notes),
    )


def clash_choices(*, is_replaceable: bool) -> list[Decision]:
    """Returns the ways to settle a clash, the default first."""
    return ["rename", "replace", "skip"] if is_replaceable else ["rename", "skip"]


def free_name(name: str, taken: Container[str], separator: str = "-") -> str:
    return next(alias for number in itertools.count(2) if (alias := f"{name}{separator}{number}") not in taken)
