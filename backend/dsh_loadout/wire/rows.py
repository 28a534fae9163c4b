"""Defines the rows of the tables that a page follows. A row's `table` and `id` identify it."""

from typing import Literal

from msgspec import field

from dsh_loadout.wire.base import Owner, SourceKind, Transport, Wire
from dsh_loadout.wire.kinds import Counts, Kind
from dsh_loadout.wire.problems import Problem

# `manual`: only the user can call it. Only a scope or a preset leaves something out.
Status = Literal[
    "on",
    "on-demand",
    "manual",
    "off",
    "suite-off",
    "file-off",
    "invalid",
    "shadowed",
    "unapproved",
    "untrusted",
    "left-out",
    "suite-left-out",
]
# `ready`: it worked when last checked, and starts at its first call. `unloaded`: no running harness has loaded it.
Health = Literal["unchecked", "connecting", "connected", "ready", "reconnecting", "failed", "unloaded"]
# Who holds the connections to our servers: the daemon, or the harness's own client.
Backend = Literal["daemon", "harness"]
Action = Literal[
    "add-source",
    "refresh-source",
    "remove-source",
    "install",
    "uninstall",
    "edit-source",
    "fetch-suite",
    "update",
    "rollback",
    "configure-suite",
    "enable",
    "disable",
    "link",
    "unlink",
    "restore",
    "add-server",
    "edit-server",
    "remove-server",
    "reset-server",
    "approve-server",
    "probe",
    "sign-in",
    "sign-out",
    "set-secret",
    "remove-secret",
    "change-settings",
    "patch-harness",
    "manage-server",
    "enable-here",
    "disable-here",
    "set-mode",
    "add-workspace",
    "remove-workspace",
    "trust",
    "distrust",
    "let-out",
    "confine",
    "set-rule",
    "clear-rule",
    "create-preset",
    "rename-preset",
    "delete-preset",
    "use-preset",
    "save-document",
    "delete-document",
    "set-route",
    "on-demand",
    "on-demand-here",
    "import",
    "lock",
    "sync",
    "repair",
]
Phase = Literal["running", "done", "failed", "cancelled", "undone"]
Step = Literal["connecting", "receiving", "downloading", "unpacking", "reading", "copying"]


class Row(Wire, frozen=True, tag_field="table"):
    id: str


class SourceRow(Row, frozen=True, tag="sources", kw_only=True):
    """Describes a source.

    `location` is redacted. `revision` is a commit or a digest, and null for a folder, which is read live.
    """

    kind: SourceKind
    location: str
    branch: str | None
    sha256: str | None
    revision: str | None
    suites: int
    problems: list[Problem]


class SuiteRow(Row, frozen=True, tag="suites", kw_only=True):
    """Describes a suite, or its installed copy if there is one. `remote` is null unless its files live elsewhere.

    A remote one is not `readable` until it is fetched. With `update`, something new waits for the user's approval.
    """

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
    readable: bool
    update: bool
    can_roll_back: bool
    kinds_off: list[Kind]
    counts: Counts
    tokens: int


class Service(Wire, frozen=True, kw_only=True):
    """Holds a server's state.

    `mount` is the name in its tools' names. `version` goes up whenever its detail changes.

    `tools` counts those that sessions get, and `changedTools` those that differ from what the user last accepted.
    """

    mount: str
    transport: Transport
    health: Health
    tools: int
    changed_tools: int
    checked_at: float | None
    attempt: int
    version: int


class Usage(Wire, frozen=True):
    """Counts real calls or loads.

    Only a server or a tool has `failures`, and `milliseconds`, which is the total for all its calls.
    """

    count: int
    failures: int
    milliseconds: float
    last: float


class ResourceRow(Row, frozen=True, tag="resources", kw_only=True):
    """Describes a resource.

    `name` is what the harness calls it. `enabled` is only its own switch, and `standing` is its effective status.

    `origin` is its suite's id, or the place it is declared. `tokens` is its cost in each request while on. Only a
    server has a `suiteId`, a `serverKey`, its tools' names as `keywords`, and, if it is valid, a `service`. One that is
    `deferrable` has a third position of its switch, `onDemand`. `usage` is null until it has been used.
    """

    name: str
    description: str
    owner: Owner
    enabled: bool
    problems: list[Problem]
    kind: Kind
    origin: str
    status: Status = field(name="standing")
    switchable: bool
    tokens: int
    keywords: list[str]
    suite_id: str | None
    server_key: str | None
    service: Service | None
    deferrable: bool
    on_demand: bool
    usage: Usage | None


class Progress(Wire, frozen=True):
    """Reports an operation's current step.

    `done` is null when the step has nothing to count, and `total` when its end is not known.
    """

    step: Step
    done: int | None
    total: int | None


class OperationRow(Row, frozen=True, tag="operations", kw_only=True):
    """Describes an operation. `subjects` holds the first few of `count` names. `at` is in seconds since the epoch."""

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
    """Describes a harness whose bridge is connected now."""

    profile: str
    version: str
    pid: int


class Settings(Wire, frozen=True, kw_only=True):
    """Holds the settings in force.

    `loadTimeoutMs` is how long to wait for a harness to load a change to its patch file. Zero is not to wait.

    With `refreshHours` at zero, sources are refreshed only on request. A fetch from an address that starts with
    `mirrorFrom` has that part replaced by `mirrorTo`. In a row, addresses are redacted. A probe's or a trial's timeout
    of zero leaves it to the server's own.
    """

    mcp_backend: Backend
    probe_tool: bool
    profile_writes: bool
    load_timeout_ms: int
    refresh_hours: int
    proxy: str
    mirror_from: str
    mirror_to: str
    probe_timeout_ms: int
    trial_timeout_ms: int
    trial_characters: int
    translation: bool


class DaemonRow(Row, frozen=True, tag="daemon", kw_only=True):
    """Describes the daemon, as the only row of its table. `problems` are those that belong to no other row.

    `secrets` are names only. `scans` goes up whenever folders are read again, which may outdate a document on show.
    `selections` goes up whenever a workspace, a scope, a preset or a session may have changed, and `hookRuns` whenever
    a hook has run. `signIns` counts the OAuth grants. `keyPlace` is where the key to both is, if anything is stored.
    """

    scans: int
    selections: int
    hook_runs: int
    version: str
    home: str
    agents_home: str
    linked: bool
    restorable: bool
    settings: Settings
    changed_settings: list[str]
    secrets: list[str]
    sign_ins: int
    key_place: Literal["keychain", "file"] | None
    problems: list[Problem]
