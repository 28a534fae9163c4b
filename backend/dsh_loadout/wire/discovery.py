"""Defines the files through which a client finds the daemon and proves that it may use it."""

from dsh_loadout.wire.base import Wire


class DaemonRecord(Wire, frozen=True):
    """Holds `daemon.json`. `pid` is null after a clean exit, when the file only remembers the port."""

    url: str
    pid: int | None
    version: str


class ClientRecord(Wire, frozen=True):
    """Holds the file `clients/<SHA-256 of a token>`. `expires` is in seconds since the epoch.

    With `once`, first use spends it. With a `pid`, only that daemon takes it, so it is worthless to a program that
    listens on a dead daemon's port.
    """

    expires: float
    once: bool
    pid: int | None
