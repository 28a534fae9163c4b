"""HTTP request bodies."""

from typing import Annotated, Literal

from msgspec import Meta

from dsh_loadout.wire.base import Listing, Request

Text = Annotated[str, Meta(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
Names = Annotated[list[Text], Meta(min_length=1)]


class Tracked(Request, frozen=True, kw_only=True):
    """`ticket` is any text of the caller's. It comes back on the operation's row, to follow its progress by."""

    ticket: Annotated[str, Meta(max_length=64)] | None = None


class Fetching(Tracked, frozen=True, kw_only=True):
    """`environment` is what git and downloads run with. Null means the daemon's own."""

    environment: dict[str, str] | None = None


class AddSource(Fetching, frozen=True):
    """A null `id` is derived from the source's content. A null `branch` is the repository's default."""

    location: Text
    id: Text | None = None
    branch: Text | None = None


class RefreshSource(Fetching, frozen=True):
    id: Text


class Named(Request, frozen=True):
    id: Text


class Reviewed(Request, frozen=True):
    """With a `revision`, the install is refused if the source has moved on from it."""

    id: Text
    revision: Text | None = None


class Install(Tracked, frozen=True):
    suites: Annotated[list[Reviewed], Meta(min_length=1)]


class Uninstall(Request, frozen=True):
    suites: Names


class SetEnabled(Request, frozen=True):
    """Each of `names` is a row's id or its name."""

    kind: Listing
    names: Names
    enabled: bool


class Undo(Request, frozen=True):
    """A null `id` means the latest operation that can be undone."""

    id: Text | None = None


class SetLinked(Request, frozen=True):
    linked: bool


class RegisterToken(Request, frozen=True):
    """A page registers a token that it made up. A `handover` is good once, briefly, and carries it over a reload."""

    token: Annotated[str, Meta(min_length=32, max_length=128, pattern=r"^[A-Za-z0-9_-]+$")]
    purpose: Literal["page", "handover"]
