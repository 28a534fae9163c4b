"""Defines the kinds of resource, and one table of their differences. The page gets a generated copy of the table.

To add a kind, add it to `Kind`. The type checkers then point at each table and `match` that lacks it.
"""

from typing import Generic, Literal, TypedDict, TypeGuard, TypeVar, get_args

from dsh_loadout.wire.base import Wire

DocumentKind = Literal["skills", "commands", "personas"]
ServerKind = Literal["mcp", "lsp"]
# A scope or a preset lists these by name. A hook goes by its id.
NamedKind = Literal[DocumentKind, ServerKind]
Kind = Literal[NamedKind, "hooks"]
OnDemandKind = Literal["skills", "personas", "mcp"]
Listable = Literal["suites", Kind]
Switchable = Literal[Listable, "tools"]

KINDS: tuple[Kind, ...] = get_args(Kind)

Value = TypeVar("Value")


class PerKind(TypedDict, Generic[Value]):
    """Holds a value for every kind."""

    skills: Value
    commands: Value
    personas: Value
    mcp: Value
    lsp: Value
    hooks: Value


class Counts(Wire, frozen=True, kw_only=True):
    skills: int
    commands: int
    personas: int
    mcp: int
    lsp: int
    hooks: int


class KindTraits(Wire, frozen=True, kw_only=True):
    """Describes one kind of resource.

    `path` is the kind's folder or file in the user's agents folder, and `manifestKey` is its key in a manifest.

    A document is a Markdown file. A kind that `runsCode` is a declaration of something to start. One that
    `isPerSession` is in each session's own plan, and not in the plan that all sessions share. `import` can bring in one
    that `isImportable`, the harness may have its own of one that `comesFromHarness`, and the uses of one that
    `hasUsage` are counted.
    """

    path: str
    manifest_key: str
    is_document: bool = False
    is_server: bool = False
    runs_code: bool = False
    can_be_on_demand: bool = False
    is_per_session: bool = False
    is_importable: bool = False
    comes_from_harness: bool = False
    has_usage: bool = False


TRAITS: PerKind[KindTraits] = {
    "skills": KindTraits(
        path="skills",
        manifest_key="skills",
        is_document=True,
        can_be_on_demand=True,
        is_importable=True,
        comes_from_harness=True,
        has_usage=True,
    ),
    "commands": KindTraits(
        path="commands", manifest_key="commands", is_document=True, is_importable=True, has_usage=True
    ),
    "personas": KindTraits(
        path="agents",
        manifest_key="agents",
        is_document=True,
        can_be_on_demand=True,
        is_per_session=True,
        is_importable=True,
        has_usage=True,
    ),
    "mcp": KindTraits(
        path="mcp.json",
        manifest_key="mcpServers",
        is_server=True,
        runs_code=True,
        can_be_on_demand=True,
        is_importable=True,
        comes_from_harness=True,
        has_usage=True,
    ),
    "lsp": KindTraits(path="lsp.json", manifest_key="lspServers", is_server=True, runs_code=True, is_per_session=True),
    "hooks": KindTraits(path="hooks", manifest_key="hooks", runs_code=True, is_per_session=True),
}
MANIFEST_KEYS = tuple(TRAITS[kind].manifest_key for kind in KINDS)


def is_document(kind: Kind) -> TypeGuard[DocumentKind]:
    return TRAITS[kind].is_document


def is_server(kind: Kind) -> TypeGuard[ServerKind]:
    return TRAITS[kind].is_server
