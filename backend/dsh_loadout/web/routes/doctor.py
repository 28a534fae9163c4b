from litestar.params import JSONBody

from dsh_loadout.operations import patch_repair
from dsh_loadout.queries import doctor
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire.doctor import Checkup
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import FromCaller


@post("doctor")
async def check_everything(console: TheConsole, data: JSONBody[FromCaller]) -> Checkup:
    """It changes and starts nothing."""
    return await doctor.checkup(console, data.environment)


@post("doctor/repair")
async def repair(console: TheConsole) -> Outcome:
    return await patch_repair.repair(console)
