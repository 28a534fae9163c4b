"""The rows of the tables that a page follows. A row's `table` and `id` identify it."""

from typing import Literal

from dsh_loadout.wire.base import Kind, Owner, SourceKind, Wire
from dsh_loadout.wire.problems import Problem

# `manual`: only the user can call it. `listed`: scanned and shown, but its kind is not sent to the harness.
Standing = Literal["on", "manual", "off", "suite-off", "file-off", "invalid", "shadowed", "listed"]
Action = Literal[
    "add-source",
    "refresh-source",
    "remove-source",
    "install",
    "uninstall",
    "enable",
    "disable",
    "link",
    "unlink",
    "restore",
]
Phase = Literal["running", "done", "failed", "cancelled", "undone"]
Step = Literal["connecting", "receiving", "downloading", "unpacking", "reading", "copying"]


class Row(Wire, frozen=True, tag_field="table"):
    id: str


class Counts(Wire, frozen=True):
    skills: int
    commands: int
    personas: int
    mcp: int
    lsp: int
    hooks: int


class SourceRow(Row, frozen=True, tag="sources"):
    """`location` is redacted. `revision` is a commit or a digest, and null for a folder, which is read live."""

    kind: SourceKind
    location: str
    branch: str | None
    revision: str | None
    suites: int
    problems: list[Problem]


class SuiteRow(Row, frozen=True, tag="suites"):
    """An installed suite's row describes the installed copy. `remote` is null unless its files live elsewhere."""

    name: str
    description: str
    owner: Literal["suite"]
    enabled: bool
    problems: list[Problem]
    source: str
    version: str
    keywords: list[str]
    remote: str | None
    installed: bool
    installable: bool
    counts: Counts
    tokens: int


class ResourceRow(Row, frozen=True, tag="resources"):
    """`name` is what the harness calls it. `enabled` is its own switch; `standing` is the whole truth.

    `origin` is its suite's id, or the place it is declared. `tokens` is its cost in each request while on.
    """

    name: str
    description: str
    owner: Owner
    enabled: bool
    problems: list[Problem]
    kind: Kind
    origin: str
    standing: Standing
    switchable: bool
    tokens: int


class Progress(Wire, frozen=True):
    """`done` is null when the step has nothing to count, and `total` when its end is not known."""

    step: Step
    done: int | None
    total: int | None


class OperationRow(Row, frozen=True, tag="operations"):
    """`subjects` holds the first few of `count` names. `at` is in seconds since the epoch."""

    action: Action
    subjects: list[str]
    count: int
    at: float
    phase: Phase
    progress: Progress | None
    problem: Problem | None
    undoable: bool
    ticket: str | None


class HarnessRow(Row, frozen=True, tag="harnesses"):
    """A harness whose bridge is connected now."""

    profile: str
    version: str
    pid: int


class DaemonRow(Row, frozen=True, tag="daemon"):
    """The only row of its table. `problems` are those that belong to no other row.

    `scans` goes up whenever folders have been read again, so a document on show may be out of date.
    """

    scans: int
    version: str
    home: str
    agents_home: str
    linked: bool
    restorable: bool
    problems: list[Problem]
