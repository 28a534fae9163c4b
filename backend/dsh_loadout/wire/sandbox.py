"""Defines the shapes for letting a hook or a server out of the sandbox."""

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.requests import FromCaller, Text


class Confinement(Wire, frozen=True, kw_only=True):
    """Says that a hook or a server runs a workspace's files, and so runs in the sandbox there unless it is `letOut`."""

    id: str
    kind: Kind
    name: str
    description: str
    workspace: str
    let_out: bool


class SetConfinement(FromCaller, frozen=True, kw_only=True):
    """Lets a hook or a server out of the sandbox in one workspace, or confines it again. `id` may be a name."""

    id: Text
    workspace: Text
    let_out: bool
