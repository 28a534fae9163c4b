from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import personas
from dsh_loadout.queries.personas import persona_detail
from dsh_loadout.state.lookup import find_resource
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.documents import OfferedModel, PersonaDetail, SetRoute
from dsh_loadout.wire.replies import Outcome


@get("persona")
async def get_persona(daemon: TheDaemon, id: FromQuery[str]) -> PersonaDetail:
    return persona_detail(daemon.inventory, find_resource(daemon.inventory, "personas", id))


@post("personas/set-route")
async def set_route(daemon: TheDaemon, data: JSONBody[SetRoute]) -> Outcome:
    return await personas.set_route(daemon.writer, data)


@get("models")
async def list_models(daemon: TheDaemon) -> list[OfferedModel]:
    """Lists the models as a harness last reported them."""
    return daemon.inventory.workspaces.reported.models
