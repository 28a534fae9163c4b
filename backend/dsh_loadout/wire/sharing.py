"""Defines the requests and replies about importing, exporting and a team's lock file."""

from typing import Literal

from msgspec import field

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.kinds import DocumentKind
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import FromCaller, Text, Tracked
from dsh_loadout.wire.suites import Review
from dsh_loadout.wire.values import Choices, ValueRow

ImportClient = Literal[
    "claude-code",
    "claude-desktop",
    "cursor",
    "vscode",
    "codex",
    "gemini",
    "copilot",
    "windsurf",
    "zed",
    "opencode",
    "market",
    "panel",
    "workspace-tools",
]
ImportKind = Literal["mcp", DocumentKind, "sources", "suites", "overrides", "presets", "rules"]
Decision = Literal["skip", "rename", "replace"]


class Import(Tracked, frozen=True, kw_only=True):
    """Imports from a `file`, from `text`, or else from the usual places of the `clients`, which by default are all.

    A `workspace`'s own files are read too. `choices` goes by item id; a clash that has none keeps both. With the
    `fingerprint` of a preview, it is refused if what it would import has changed since. `values` also goes by item
    id, and overrules what the preview proposes for the store.
    """

    clients: list[ImportClient] = field(default_factory=list)
    file: Text | None = None
    text: str | None = None
    workspace: Text | None = None
    choices: dict[str, Decision] = field(default_factory=dict)
    values: dict[str, Choices] = field(default_factory=dict)
    fingerprint: Text | None = None


class ImportItem(Wire, frozen=True, kw_only=True):
    """Describes one thing that an import found.

    An item that is the `same` as what you have is not imported. A `clash` has `choices`, of which the first is the
    default, and `alias` is its name if renamed. `detail` is redacted. `secrets` counts the values that go to the secret
    store.
    """

    id: str
    kind: ImportKind
    name: str
    origins: list[str]
    status: Literal["new", "same", "clash"]
    detail: str
    choices: list[Decision]
    alias: str
    secrets: int
    values: list[ValueRow]
    notes: list[Problem]


class ImportPreview(Wire, frozen=True):
    """Lists what an import would bring. `problems` describe what cannot be imported at all."""

    items: list[ImportItem]
    problems: list[Problem]
    fingerprint: str


class Reported(Outcome, frozen=True):
    """Reports a change, with `problems` for what was left out or is still to be done."""

    problems: list[Problem]


class Exported(Wire, frozen=True):
    """Holds the exported document. `secrets` are the names that its `${NAME}` references use."""

    text: str
    secrets: list[str]


class AboutLock(FromCaller, frozen=True):
    workspace: Text


class ShareChoices(FromCaller, frozen=True, kw_only=True):
    """Says which servers are `included` and which values are `plain`, by the ids of a preview.

    What is not listed stays as the preview first had it. With the `fingerprint` of a preview, the request is refused if
    it would now write anything else.
    """

    included: dict[Text, bool] = field(default_factory=dict)
    plain: dict[Text, bool] = field(default_factory=dict)
    fingerprint: Text | None = None


class WriteLock(ShareChoices, frozen=True, kw_only=True):
    workspace: Text


class SharedValue(Wire, frozen=True, kw_only=True):
    """Describes a value that is not plainly harmless, without giving it. Unless it is `plain`, `variable` is written.

    One that is `stored` holds a value from the secret store, and cannot be made plain.
    """

    id: str
    variable: str
    place: str
    plain: bool
    stored: bool


class SharedItem(Wire, frozen=True, kw_only=True):
    """Describes a server, or a suite with options. A suite is always `included`."""

    id: str
    kind: Literal["suites", "mcp", "lsp"]
    name: str
    included: bool
    values: list[SharedValue]


class SharePreview(Exported, frozen=True):
    """Shows what an export or a lock file would hold, and what there is to choose."""

    items: list[SharedItem]
    fingerprint: str


class Sync(Tracked, frozen=True):
    """Syncs with a workspace's lock file.

    With the `fingerprint` of a review, it is refused if the lock has changed since.
    """

    workspace: Text
    fingerprint: Text | None = None


class Difference(Wire, frozen=True):
    """Describes one difference from the lock file. For a `switch`, `status` is the position that it should be in."""

    kind: Literal["suites", "mcp", "lsp", "switch"]
    name: str
    status: Literal["missing", "different", "on", "on-demand", "off"]


class Drift(Wire, frozen=True):
    """Lists how this machine differs from a lock file. `file` is null when the workspace has none."""

    file: str | None
    differences: list[Difference]
    missing_secrets: list[str]


class SyncReview(Wire, frozen=True):
    """Shows what a sync would do.

    `sources` are where the suites come from. `review` covers all that the sync would bring or change.
    """

    drift: Drift
    sources: list[str]
    review: Review
    fingerprint: str
