"""Defines the HTTP bodies about workspaces, presets, sessions and their loadouts."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType, field

from dsh_loadout.wire.base import Mode, Owner, Request, Wire
from dsh_loadout.wire.budget import Cost
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.phrases import Phrased
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.requests import FromCaller, Text
from dsh_loadout.wire.rows import Status

PresetName = Annotated[str, Meta(max_length=80, pattern=r"^[^\x00-\x1f]*[^\s\x00-\x1f][^\x00-\x1f]*$")]


class Included(Wire, frozen=True, kw_only=True):
    """Describes a resource that a session gets. `shadows` has the origins of others that want its name."""

    id: str
    kind: Kind
    name: str
    owner: Owner
    origin: str
    tokens: int
    shadows: list[str]


class Excluded(Wire, frozen=True, kw_only=True):
    """Says why a session does not get something. A single tool has its server's `id`, and its own `name`.

    `reason` is the English of either `problem` or `phrase`, and the other is null.
    """

    id: str
    kind: Kind
    name: str
    owner: Owner
    status: Status = field(name="standing")
    reason: str
    problem: Problem | None
    phrase: Phrased | None


class Loadout(Wire, frozen=True, kw_only=True):
    """Lists what a session in `workspace` gets. `skills` and `tools` are the names that its model is sent.

    `harnessTools` are those of the harness's own servers. `scope` is the file in force, and `preset` a preset's name.
    `onDemand` has what the model can find and use, but is not sent. `cost` has the parts of `tokens`.
    """

    workspace: str | None
    scope: str | None
    preset: str | None
    skills: list[str]
    commands: list[str]
    tools: list[str]
    harness_tools: list[str]
    tokens: int
    cost: Cost
    included: list[Included]
    on_demand: list[Included]
    excluded: list[Excluded]
    problems: list[Problem]


class SelectionView(Wire, frozen=True, kw_only=True):
    """Describes a scope or a preset as the difference that it makes to the Library's rows.

    `off` has the ids of the suites and resources, and the names of the tools, whose switch is off here. `standings` has
    those that differ from their row's. `own` has the ids of the project's resources; other projects' play no part.
    `onDemand` has the ids whose switch is in that position here.
    """

    mode: Mode
    file: str | None
    off: list[str]
    statuses: dict[str, Status] = field(name="standings")
    project_resources: list[str] = field(name="own")
    on_demand: list[str]
    tokens: Cost
    full_tokens: int
    problems: list[Problem]


class Choice(Wire, frozen=True):
    id: str
    name: str


class RuleView(Wire, frozen=True):
    """Holds a workspace's defaults. Null inherits the harness's default."""

    id: str
    agent_preset: str | None
    permission_preset: str | None


class WorkspaceView(Wire, frozen=True, kw_only=True):
    """Describes a workspace.

    A `gone` one is a rule whose workspace the harness no longer has. A `removable` one is listed only by us.

    `waiting` counts the project's resources that need trust or approval, and the guards that have changed since they
    were approved. A git worktree may have the trust of the project at `trustedAs`.
    """

    id: str
    path: str
    title: str
    gone: bool
    removable: bool
    trusted: bool
    trusted_as: str | None
    waiting: int
    rule: RuleView | None
    tokens: int
    problems: list[Problem]


class PresetView(Wire, frozen=True):
    id: str
    name: str
    tokens: int


class Overview(Wire, frozen=True):
    """Lists workspaces and presets. The agent and permission presets are those that a harness last reported."""

    workspaces: list[WorkspaceView]
    presets: list[PresetView]
    agent_presets: list[Choice]
    permission_presets: list[Choice]


class Reviewable(Wire, frozen=True, kw_only=True):
    """Describes a project's resource in a trust review.

    `runs` is redacted, and empty for a plain document. `secrets` are the variables that it asks for.
    """

    id: str
    kind: Kind
    name: str
    origin: str
    runs: str
    secrets: list[str]


class GuardChange(Wire, frozen=True, kw_only=True):
    """Compares a guard as it was `approved` with what is `declared` in its place, both as redacted JSON.

    `declared` is null if the guard is gone or switched off. `scripts` are those of its files that have changed.
    """

    id: str
    name: str
    approved: str
    declared: str | None
    scripts: list[str]


class TrustReview(Wire, frozen=True):
    """Lists what trusting `root` would switch on, and the project's files that the approval covers.

    `guards` has the changes to approved guards that it would accept.
    """

    root: str
    resources: list[Reviewable]
    scripts: list[str]
    guards: list[GuardChange]
    fingerprint: str


class SessionView(Wire, frozen=True, kw_only=True):
    """Describes a session. `skills` and `tools` are what the harness put in its first request."""

    id: str
    cwd: str
    at: float
    preset: str | None
    skills: list[str]
    tools: list[str]


class SessionChoice(Wire, frozen=True):
    """Holds a session's preset and those that it may choose.

    `preset` is the session's own copy, with the id and name that it had when chosen. `problem` is a problem with its
    scope file.
    """

    preset: Choice | None
    presets: list[Choice]
    problem: Problem | None


class PresetText(Wire, frozen=True):
    text: str


class AboutWorkspace(Request, frozen=True):
    workspace: Text


class SetMode(Request, frozen=True):
    """Sets the mode of a workspace's scope or of a preset. What is on now stays on, and what is off stays off."""

    mode: Literal["whitelist", "blacklist"]
    workspace: Text | None = None
    preset: Text | None = None


class SetRule(Request, frozen=True):
    """Sets a workspace's defaults.

    Null inherits, and an absent field stays. `replaces` is a rule to move here. Full access must be `confirmed`.
    """

    workspace: Text
    agent_preset: Text | UnsetType | None = UNSET
    permission_preset: Text | UnsetType | None = UNSET
    replaces: Text | None = None
    confirmed: bool = False


class SetTrust(FromCaller, frozen=True):
    """Trusts a workspace, or stops trusting it.

    With the `fingerprint` of a review, it is refused if the project has changed since.
    """

    workspace: Text
    trusted: bool
    fingerprint: Text | None = None


class CreatePreset(Request, frozen=True):
    """Creates a preset.

    It starts as a copy of a `workspace`'s scope, another `preset` or a copied `text`, or else with all that there is
    now.
    """

    name: PresetName | None = None
    workspace: Text | None = None
    preset: Text | None = None
    text: str | None = None


class RenamePreset(Request, frozen=True):
    preset: Text
    name: PresetName


class UsePreset(Request, frozen=True):
    preset: Text
    workspace: Text


class ChoosePreset(Request, frozen=True):
    """Chooses a session's preset. A null `preset` goes back to the scope."""

    session: Text
    preset: Text | None
