from litestar import get
from litestar.params import JSONBody

from dsh_loadout.operations.undo import restore_state, undo_operation
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Done, Outcome
from dsh_loadout.wire.requests import Named, Undo
from dsh_loadout.wire.rows import OperationRow


@get("operations")
async def list_operations(daemon: TheDaemon) -> list[OperationRow]:
    """Lists the operations, the newest first."""
    return list(reversed(daemon.activity.rows().values()))


@post("operations/cancel")
async def cancel_operation(daemon: TheDaemon, data: JSONBody[Named]) -> Done:
    if data.id not in daemon.activity.running:
        raise Fault.NOT_FOUND.refusal(data.id, name=data.id)
    daemon.activity.running[data.id].cancel()
    return Done(True)


@post("undo")
async def undo(daemon: TheDaemon, data: JSONBody[Undo]) -> Outcome:
    return await undo_operation(daemon.writer, data)


@post("restore")
async def restore(daemon: TheDaemon) -> Outcome:
    """Replaces a damaged state file with the last good one, and keeps the damaged one beside it."""
    return await restore_state(daemon.writer)
