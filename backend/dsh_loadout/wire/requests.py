"""Defines HTTP request bodies."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType, field

from dsh_loadout.wire.base import Request
from dsh_loadout.wire.kinds import Kind, OnDemandKind, Switchable
from dsh_loadout.wire.rows import Backend
from dsh_loadout.wire.values import Choices

Text = Annotated[str, Meta(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
Variable = Annotated[str, Meta(pattern=r"^[^\x00]*$")]
Sha256 = Annotated[str, Meta(pattern=r"^\s*(?i:sha256:)?[0-9a-fA-F]{64}\s*$")]
Address = Annotated[str, Meta(max_length=2048, pattern=r"^(?!.*\[redacted\])(?:[\w+]+://\S+|\w+@\S+)?$")]
Names = Annotated[list[Text], Meta(min_length=1)]


class FromCaller(Request, frozen=True, kw_only=True):
    """Carries the caller's `environment`, for whatever the request starts.

    Null means a harness's variables, or the daemon's own.
    """

    environment: dict[Variable, Variable] | None = None


class Tracked(FromCaller, frozen=True, kw_only=True):
    """Carries a `ticket` of the caller's choice.

    The operation's row repeats it, so that the caller can follow its progress.
    """

    ticket: Annotated[str, Meta(max_length=64)] | None = None


class AddSource(Tracked, frozen=True, kw_only=True):
    """Adds a source.

    A null `id` is derived from the source's content. A null `branch` is the repository's default.
    """

    location: Text
    id: Text | None = None
    branch: Text | None = None
    sha256: Sha256 | None = None


class EditSource(Tracked, frozen=True, kw_only=True):
    """Changes a source and fetches it afresh.

    An absent field stays, and null clears one. Installed suites stay as they are.
    """

    id: Text
    location: Text | UnsetType = UNSET
    branch: Text | UnsetType | None = UNSET
    sha256: Sha256 | UnsetType | None = UNSET


class RefreshSource(Tracked, frozen=True):
    id: Text


class Named(Request, frozen=True):
    id: Text


class Reviewed(Request, frozen=True):
    """Names a suite to install or update.

    With the `fingerprint` of a review, the install is refused if the suite has changed since.

    `leaveOut` has the ids or names of resources to switch off. `options` has the answers to what the suite asks.
    `values` goes by option, and moves an answer to the secret store that the suite does not call sensitive.
    """

    id: Text
    fingerprint: Text | None = None
    leave_out: list[Text] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    values: Choices = field(default_factory=dict)


class Configure(FromCaller, frozen=True):
    """Changes an installed suite's options. An option that is absent keeps its answer."""

    id: Text
    options: dict[str, str]
    values: Choices = field(default_factory=dict)


class Install(Tracked, frozen=True):
    suites: Annotated[list[Reviewed], Meta(min_length=1)]


class AboutSuites(Tracked, frozen=True):
    suites: Names


class SetEnabled(FromCaller, frozen=True, kw_only=True):
    """Switches suites, resources or tools on or off.

    Each of `names` is a row's id or its name. A tool goes by the name that the model sees.

    With a `workspace` or a `preset`, the switch is in that scope or preset. Otherwise it is the global one. With
    `only`, it is the suites' switch for that one kind. `"all"` in place of the names is the whole kind.
    """

    kind: Switchable
    names: Names | Literal["all"]
    enabled: bool
    workspace: Text | None = None
    preset: Text | None = None
    only: Kind | None = None


class SetOnDemand(FromCaller, frozen=True):
    """Puts resources on demand, with fields as in `SetEnabled`. With no `kind`, the names are ids of any kind.

    For a suite or for `"all"`, resources that are off stay off.
    """

    names: Names | Literal["all"]
    kind: Literal[OnDemandKind, "suites"] | None = None
    workspace: Text | None = None
    preset: Text | None = None


class Undo(Request, frozen=True):
    """Undoes an operation. A null `id` means the latest one that can be undone."""

    id: Text | None = None


class SetLinked(Request, frozen=True):
    linked: bool


class RegisterToken(Request, frozen=True):
    """Registers a token that a page made up.

    The purpose `handover` marks a reload token, which works once, briefly, and keeps the page signed in over a reload.
    Either kind ends with this daemon. `key` is the public half of the key with which the page gets its next token.
    """

    token: Annotated[str, Meta(min_length=32, max_length=128, pattern=r"^[A-Za-z0-9_-]+$")]
    purpose: Literal["page", "handover"]
    key: Annotated[str, Meta(pattern=r"^04[0-9a-f]{128}$")] | None = None


class SetSettings(Request, frozen=True, kw_only=True):
    """Changes settings. A value sets one, null restores its default, and an absent field leaves it."""

    mcp_backend: Backend | UnsetType | None = UNSET
    probe_tool: bool | UnsetType | None = UNSET
    profile_writes: bool | UnsetType | None = UNSET
    load_timeout_ms: Annotated[int, Meta(ge=0, le=300_000)] | UnsetType | None = UNSET
    refresh_hours: Annotated[int, Meta(ge=0, le=720)] | UnsetType | None = UNSET
    proxy: Address | UnsetType | None = UNSET
    mirror_from: Address | UnsetType | None = UNSET
    mirror_to: Address | UnsetType | None = UNSET
    probe_timeout_ms: Annotated[int, Meta(ge=0, le=600_000)] | UnsetType | None = UNSET
    trial_timeout_ms: Annotated[int, Meta(ge=0, le=600_000)] | UnsetType | None = UNSET
    trial_characters: Annotated[int, Meta(ge=100, le=4_000_000)] | UnsetType | None = UNSET
    translation: bool | UnsetType | None = UNSET
