"""HTTP request bodies."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from dsh_loadout.wire.base import Request, Switchable
from dsh_loadout.wire.rows import Backend

Text = Annotated[str, Meta(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
Names = Annotated[list[Text], Meta(min_length=1)]


class FromCaller(Request, frozen=True, kw_only=True):
    """`environment` holds the caller's variables, for what this starts. Null means a harness's, or the daemon's own."""

    environment: dict[str, str] | None = None


class Tracked(FromCaller, frozen=True, kw_only=True):
    """`ticket` is any text of the caller's. It comes back on the operation's row, to follow its progress by."""

    ticket: Annotated[str, Meta(max_length=64)] | None = None


class AddSource(Tracked, frozen=True):
    """A null `id` is derived from the source's content. A null `branch` is the repository's default."""

    location: Text
    id: Text | None = None
    branch: Text | None = None


class RefreshSource(Tracked, frozen=True):
    id: Text


class Named(Request, frozen=True):
    id: Text


class Reviewed(Request, frozen=True):
    """With the `fingerprint` of a review, the install is refused if the suite has changed since."""

    id: Text
    fingerprint: Text | None = None


class Install(Tracked, frozen=True):
    suites: Annotated[list[Reviewed], Meta(min_length=1)]


class Uninstall(Request, frozen=True):
    suites: Names


class SetEnabled(FromCaller, frozen=True):
    """Each of `names` is a row's id or its name. A tool goes by the name that the model sees.

    With a `workspace` or a `preset`, the switch is in that scope or preset. Otherwise it is the global one.
    """

    kind: Switchable
    names: Names
    enabled: bool
    workspace: Text | None = None
    preset: Text | None = None


class Undo(Request, frozen=True):
    """A null `id` means the latest operation that can be undone."""

    id: Text | None = None


class SetLinked(Request, frozen=True):
    linked: bool


class RegisterToken(Request, frozen=True):
    """A page registers a token that it made up. A `handover` is good once, briefly, and carries it over a reload."""

    token: Annotated[str, Meta(min_length=32, max_length=128, pattern=r"^[A-Za-z0-9_-]+$")]
    purpose: Literal["page", "handover"]


class SetSettings(Request, frozen=True):
    """A value sets a setting, null restores its default, and absent leaves it."""

    mcp_backend: Backend | UnsetType | None = UNSET
    probe_tool: bool | UnsetType | None = UNSET
    profile_writes: bool | UnsetType | None = UNSET
    load_timeout_ms: Annotated[int, Meta(ge=0, le=300_000)] | UnsetType | None = UNSET
