"""Defines what a review of a suite, or of its update, shows."""

from typing import Literal

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.problems import Problem


class Option(Wire, frozen=True, kw_only=True):
    """Describes an option that a suite asks its user for.

    `value` is null until it is answered, and masked if it is `sensitive`: so declared, or `moved` to the store by the
    user. One that `looksSecret` is proposed for the store.
    """

    key: str
    title: str
    description: str
    type: str
    sensitive: bool
    moved: bool
    looks_secret: bool
    required: bool
    default: str
    value: str | None


class Run(Wire, frozen=True):
    """Holds one command line of the resource with this `id`."""

    id: str
    kind: Kind
    name: str
    command: str


class RequestedSecret(Wire, frozen=True):
    """Names a secret, the server that asks for it, the fields that hold it, and the host or program that gets it."""

    name: str
    server: str
    places: list[str]
    goes_to: str


class Review(Wire, frozen=True):
    """Says what would run. `hookSecrets` are the titles of the secret options, all of which each hook is given."""

    runs: list[Run]
    hosts: list[str]
    secrets: list[RequestedSecret]
    hook_secrets: list[str]
    findings: list[Problem]


class FileChange(Wire, frozen=True):
    """Describes one changed file. `diff` is null for a file that is not text, or is too long to show."""

    path: str
    status: Literal["added", "changed", "removed"]
    executable: bool
    diff: str | None


class UpdateReview(Wire, frozen=True, kw_only=True):
    """Shows what an update would change.

    `review` covers only what is new or changed. With `edited`, the installed copy was changed here, and `files` shows
    those edits being undone. A folder that is read live has no `files`, because its changes are already in place.
    """

    id: str
    from_version: str
    to_version: str
    review: Review
    options: list[Option]
    files: list[FileChange]
    edited: bool
    fingerprint: str
