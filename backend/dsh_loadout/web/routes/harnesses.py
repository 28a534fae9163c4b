from litestar import get
from litestar.params import JSONBody

from dsh_loadout.operations import bridge_link
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetLinked
from dsh_loadout.wire.rows import HarnessRow


@get("harnesses")
async def list_harnesses(daemon: TheDaemon) -> list[HarnessRow]:
    return daemon.pages.rows(HarnessRow)


@post("set-linked")
async def set_linked(daemon: TheDaemon, data: JSONBody[SetLinked]) -> Outcome:
    """Adds the bridge to the harness's patch file, or removes it."""
    return await bridge_link.set_linked(daemon.writer, data)
