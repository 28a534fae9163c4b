"""Defines what a page is sent over its WebSocket. The page sends nothing back."""

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.rows import DaemonRow, HarnessRow, OperationRow, ResourceRow, SourceRow, SuiteRow

PageRow = SourceRow | SuiteRow | ResourceRow | OperationRow | HarnessRow | DaemonRow


class RowKey(Wire, frozen=True):
    table: str
    id: str


class Changes(Wire, frozen=True, tag="changes"):
    """Carries the rows that changed since this client's last message.

    With `snapshot` set, the client first forgets what it had.
    """

    revision: int
    snapshot: bool
    put: list[PageRow]
    drop: list[RowKey]
