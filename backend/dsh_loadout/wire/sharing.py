"""What is asked and told about importing, exporting and a team's lock file."""

from typing import Literal

from msgspec import field

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.kinds import DocumentKind
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import FromCaller, Text, Tracked
from dsh_loadout.wire.suites import Review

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


class Import(Tracked, frozen=True):
    """From a `file`, from `text`, or else from the usual places of the `clients`, which by default are all.

    A `workspace`'s own files are read too. `choices` goes by item id; a clash that has none keeps both.
    With the `fingerprint` of a preview, it is refused if what it would import has changed since.
    """

    clients: list[ImportClient] = field(default_factory=list)
    file: Text | None = None
    text: str | None = None
    workspace: Text | None = None
    choices: dict[str, Decision] = field(default_factory=dict)
    fingerprint: Text | None = None


class ImportItem(Wire, frozen=True):
    """One that is the `same` as what you have is not imported. A `clash` has `choices`, of which the first is the
    default, and `alias` is its name if renamed. `detail` is redacted. `secrets` counts the values that go to the store.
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
    notes: list[Problem]


class ImportPreview(Wire, frozen=True):
    """`problems` are of what cannot be imported at all."""

    items: list[ImportItem]
    problems: list[Problem]
    fingerprint: str


class Reported(Outcome, frozen=True):
    """`problems` are what was left out, or is still to be done."""

    problems: list[Problem]


class Exported(Wire, frozen=True):
    """`secrets` are the names that its `${NAME}` refer to."""

    text: str
    secrets: list[str]


class AboutLock(FromCaller, frozen=True):
    workspace: Text


class Sync(Tracked, frozen=True):
    """With the `fingerprint` of a review, it is refused if the lock has changed since."""

    workspace: Text
    fingerprint: Text | None = None


class Difference(Wire, frozen=True):
    """One way in which this machine is not as the lock says. A `switch` has the position that it should be in."""

    kind: Literal["suites", "mcp", "lsp", "switch"]
    name: str
    status: Literal["missing", "different", "on", "on-demand", "off"]


class Drift(Wire, frozen=True):
    """`file` is null when the workspace has no lock."""

    file: str | None
    differences: list[Difference]
    missing_secrets: list[str]


class SyncReview(Wire, frozen=True):
    """`sources` are where the suites come from. `review` covers all that the sync would bring or change."""

    drift: Drift
    sources: list[str]
    review: Review
    fingerprint: str
