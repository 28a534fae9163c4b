"""What a page is sent over its WebSocket. It sends nothing back."""

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.rows import DaemonRow, HarnessRow, OperationRow, ResourceRow, SourceRow, SuiteRow

PageRow = SourceRow | SuiteRow | ResourceRow | OperationRow | HarnessRow | DaemonRow


class RowKey(Wire, frozen=True):
    table: str
    id: str


class Changes(Wire, frozen=True, tag="changes"):
    """The difference from what this client last got. With `snapshot` set, it forgets what it had first."""

    revision: int
    snapshot: bool
    put: list[PageRow]
    drop: list[RowKey]
