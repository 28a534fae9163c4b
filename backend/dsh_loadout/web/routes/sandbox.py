from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations.sandbox import set_confinement
from dsh_loadout.queries.sandbox import confinements_in, confinements_of
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.sandbox import Confinement, SetConfinement


@get("sandbox/resource")
async def get_confinements_of(daemon: TheDaemon, id: FromQuery[str]) -> list[Confinement]:
    """Lists the workspaces whose files a hook or a server runs."""
    return confinements_of(daemon.inventory, daemon.launcher, id)


@get("sandbox/workspace")
async def get_confinements_in(daemon: TheDaemon, workspace: FromQuery[str]) -> list[Confinement]:
    """Lists the hooks and servers that run a workspace's files."""
    return confinements_in(daemon.inventory, daemon.launcher, workspace)


@post("sandbox/set")
async def set_sandbox(daemon: TheDaemon, data: JSONBody[SetConfinement]) -> Outcome:
    return await set_confinement(daemon.writer, daemon.launcher, data)
