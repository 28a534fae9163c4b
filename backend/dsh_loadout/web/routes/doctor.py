from litestar import post
from litestar.params import JSONBody

from dsh_loadout.operations import doctor
from dsh_loadout.web.injection import TheConsole
from dsh_loadout.wire.doctor import Checkup
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import FromCaller


@post("doctor", status_code=200)
async def check_everything(console: TheConsole, data: JSONBody[FromCaller]) -> Checkup:
    """It changes and starts nothing."""
    return await doctor.checkup(console, data.environment)


@post("doctor/repair", status_code=200)
async def repair(console: TheConsole) -> Outcome:
    return await doctor.repair(console)


ROUTES = [check_everything, repair]
