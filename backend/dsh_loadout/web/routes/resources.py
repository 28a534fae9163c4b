from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import selections, switches
from dsh_loadout.queries.documents import resource_document
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.replies import Document, Done, Outcome
from dsh_loadout.wire.requests import SetEnabled
from dsh_loadout.wire.rows import ResourceRow


@get("resources")
async def list_resources(daemon: TheDaemon, kind: FromQuery[Kind]) -> list[ResourceRow]:
    """Lists the resources of the user, the harness, the installed suites and the projects that are followed."""
    return [row for row in daemon.pages.rows(ResourceRow) if row.kind == kind]


@get("document")
async def get_document(daemon: TheDaemon, id: FromQuery[str]) -> Document:
    return resource_document(daemon.inventory, daemon.secrets, id)


@post("set-enabled")
async def set_enabled(daemon: TheDaemon, data: JSONBody[SetEnabled]) -> Outcome:
    if data.workspace or data.preset:
        return await selections.set_selected(daemon.writer, daemon.loadouts, data)
    return await switches.set_enabled(daemon.writer, daemon.views, data)


@post("resources/refresh")
async def refresh_resources(daemon: TheDaemon) -> Done:
    """Reads the user's folders again. Only a file system that reports no changes needs this."""
    await daemon.reloader.reread_all()
    return Done(True)
