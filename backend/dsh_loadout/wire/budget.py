"""Defines the shapes for a loadout's cost, proposals to lower it, and search results."""

from typing import Literal

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.rows import Usage

ItemKind = Literal["skills", "personas", "tools"]


class Cost(Wire, frozen=True):
    """Holds the estimated tokens in each request.

    `onDemand` is the cost of the index and the two tools that stand in for on-demand items.
    """

    mcp: int
    skills: int
    personas: int
    lsp: int
    on_demand: int

    def total(self) -> int:
        return self.mcp + self.skills + self.personas + self.lsp + self.on_demand


class Move(Wire, frozen=True):
    id: str
    kind: Kind
    name: str
    tokens: int
    usage: Usage | None


class Proposal(Wire, frozen=True):
    """Lists what to put on demand, in the order chosen. Unless it `fits`, `after` is the lowest reachable cost."""

    moves: list[Move]
    before: Cost
    after: Cost
    fits: bool


class Found(Wire, frozen=True):
    """Describes one search result. `id` is its row's id, or for a tool, its server's."""

    kind: ItemKind
    name: str
    id: str
    description: str
    on_demand: bool
