from litestar.params import JSONBody

from dsh_loadout.operations import patch_repair
from dsh_loadout.queries.doctor import checkup
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.doctor import Checkup
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import FromCaller


@post("doctor")
async def check_everything(daemon: TheDaemon, data: JSONBody[FromCaller]) -> Checkup:
    """Checks the installation, and changes and starts nothing."""
    return await checkup(daemon.views, daemon.secrets, daemon.bridges, daemon.pages, daemon.home, data.environment)


@post("doctor/repair")
async def repair(daemon: TheDaemon) -> Outcome:
    return await patch_repair.repair_patches(daemon.writer)
