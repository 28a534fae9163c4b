"""Defines an entry: a resource with its owner, its name in a session, and whether it may run."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from dsh_loadout.catalog.approval_hashes import approval_hash_of
from dsh_loadout.catalog.model import Resource, Suite
from dsh_loadout.formats.estimates import skill_tokens
from dsh_loadout.formats.ids import make_id
from dsh_loadout.formats.names import digest
from dsh_loadout.loadout.servers import McpServer
from dsh_loadout.wire.base import Owner
from dsh_loadout.wire.kinds import TRAITS, is_document
from dsh_loadout.wire.problems import Fault, Problem, has_error


class Entry(Struct, frozen=True, kw_only=True):
    """Describes one resource that is in play.

    `holder` is a suite's id, `USER`, `HARNESS`, or `PROJECT` and a path. `root` is a suite's folder.

    A `reported` skill is one that only the harness can load. A `shadowed` one has lost its name to another. A
    `project`'s skill is `native` if the harness loads it by itself. Its other resources must be `trusted`, and those
    that run something must have their `approval_hash` approved, as a suite's must. The hash is of the declaration as it
    was `written`. With a `scripts_folder` it also covers scripts there, which may change at any time.

    A `held` guard is as the user approved it, though its files now say otherwise. An entry of a git worktree has as its
    `twin` the id that it has in the main checkout, whose switches hold for it too.
    """

    id: str
    name: str
    owner: Owner
    holder: str
    origin: str
    resource: Resource
    problems: list[Problem]
    valid: bool
    tokens: int = 0
    root: str | None = None
    reported: bool = False
    shadowed: bool = False
    server: McpServer | None = None
    approved: bool = True
    project: str | None = None
    native: bool = False
    trusted: bool = True
    approval_hash: str = ""
    scripts_folder: str | None = None
    written: Any = None
    held: bool = False
    twin: str = ""

    def is_unchanged_since_read(self) -> bool:
        """Hashes the scripts again, because the model can edit one and have it run before any watch has told us."""
        if any(problem.code is Fault.GUARD_INCOMPLETE for problem in self.resource.problems):
            return False
        return self.scripts_folder is None or approval_hash_of(self.scripts_folder, self.written) == self.approval_hash

    @property
    def called(self) -> str:
        """Returns the name that sessions and selections use."""
        return self.server.mount if self.server else self.name

    @property
    def is_connected_by_us(self) -> bool:
        return self.server is not None and self.owner != "harness" and not self.server.is_handed_over

    @property
    def is_deferrable(self) -> bool:
        """Tells whether the entry can be on demand."""
        if self.server:
            return self.is_connected_by_us
        return (
            is_document(kind := self.resource.kind) and TRAITS[kind].can_be_on_demand and self.resource.model_invocable
        )


def resource_id(holder: str, resource: Resource) -> str:
    return make_id(resource.kind, holder, resource.key or resource.name)


def approval_hashes_of(suite_id: str, suite: Suite, *, is_live: bool) -> dict[str, str]:
    """Returns the hash to approve for each of a suite's resources that runs something.

    A copy's scripts cannot change.
    """
    return {
        resource_id(suite_id, item): approval_hash_of(suite.folder, item.declaration)
        if is_live and suite.folder
        else digest(item.declaration)
        for item in (one_for_each_id(suite.resources) if is_live else suite.resources)
        if item.declaration is not None
    }


def one_for_each_id(resources: list[Resource], is_approved: Callable[[Resource], bool] | None = None) -> list[Resource]:
    """Drops the hooks that share an id with a better one: one that is approved, then one that is on, then the first."""

    def rank(item: Resource) -> tuple[bool, bool]:
        return bool(is_approved and is_approved(item)), not (item.disabled or has_error(item.problems))

    best: dict[tuple[str, str], Resource] = {}
    for item in resources:
        rival = best.setdefault(key := (item.kind, item.key or item.name), item)
        if rival is not item and rank(item) > rank(rival):
            best[key] = item
    return list(best.values())


def tokens_of(resource: Resource, name: str) -> int:
    return skill_tokens(name, resource.description) if resource.tokens and name != resource.name else resource.tokens
