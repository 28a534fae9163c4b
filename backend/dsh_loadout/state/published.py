"""Defines what the rest of the daemon may see of a hub. Only the publisher can write to one."""

from collections.abc import Mapping
from typing import Protocol, TypeVar

from dsh_loadout.wire.rows import Row

SomeRow = TypeVar("SomeRow", bound=Row)


class Published(Protocol):
    @property
    def revision(self) -> int: ...

    def rows(self, shape: type[SomeRow]) -> list[SomeRow]: ...


Table = Mapping[str, Row]
Tables = Mapping[str, Table]
