from litestar import get
from litestar.params import JSONBody

from dsh_loadout.operations import undo as undoing
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Done, Outcome
from dsh_loadout.wire.requests import Named, Undo
from dsh_loadout.wire.rows import OperationRow


@get("operations")
async def list_operations(console: TheConsole) -> list[OperationRow]:
    """Newest first."""
    return list(reversed(console.activity.rows().values()))


@post("operations/cancel")
async def cancel_operation(console: TheConsole, data: JSONBody[Named]) -> Done:
    if data.id not in console.activity.running:
        raise Fault.NOT_FOUND.refusal(data.id, name=data.id)
    console.activity.running[data.id].cancel()
    return Done(True)


@post("undo")
async def undo(console: TheConsole, data: JSONBody[Undo]) -> Outcome:
    return await undoing.undo(console, data)


@post("restore")
async def restore(console: TheConsole) -> Outcome:
    """Replaces a damaged state file with the last good one, and keeps the damaged one beside it."""
    return await undoing.restore(console)
