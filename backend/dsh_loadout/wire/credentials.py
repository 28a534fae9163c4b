"""Defines the shapes for the secret store and for sign-ins. None of them carries a value out."""

from msgspec import field

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.requests import FromCaller, Text
from dsh_loadout.wire.servers import SecretName, SecretValue


class SecretRow(Wire, frozen=True, omit_defaults=True):
    """Names a stored secret. `usedBy` names the servers and hooks that refer to it.

    With `givenFor`, only the source or the server at that address gets it. One that `wasGivenForOne` was entered as a
    part of a server or a suite, and not set by its name.
    """

    name: str
    used_by: list[str]
    given_for: str | None = None
    was_given_for_one: bool = False


class SignInRow(Wire, frozen=True):
    """Describes an OAuth grant. `address` is its server's, without a query, and `usedBy` names the servers there."""

    id: str
    address: str
    used_by: list[str]


class Credentials(Wire, frozen=True):
    secrets: list[SecretRow]
    sign_ins: list[SignInRow]


class SetSecret(FromCaller, frozen=True):
    name: SecretName
    value: SecretValue


class Forget(FromCaller, frozen=True):
    """Removes these secrets by their names, and these sign-ins by their ids."""

    secrets: list[Text] = field(default_factory=list)
    sign_ins: list[Text] = field(default_factory=list)
