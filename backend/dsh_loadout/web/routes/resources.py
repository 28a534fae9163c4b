from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import selections, switches
from dsh_loadout.queries import documents
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.replies import Document, Done, Outcome
from dsh_loadout.wire.requests import SetEnabled
from dsh_loadout.wire.rows import ResourceRow


@get("resources")
async def list_resources(console: TheConsole, kind: FromQuery[Kind]) -> list[ResourceRow]:
    """Those of the user, of the harness, of installed suites and of the projects that we know."""
    return [row for row in console.pages.rows(ResourceRow) if row.kind == kind]


@get("document")
async def get_document(console: TheConsole, id: FromQuery[str]) -> Document:
    return documents.document(console, id)


@post("set-enabled")
async def set_enabled(console: TheConsole, data: JSONBody[SetEnabled]) -> Outcome:
    if data.workspace or data.preset:
        return await selections.set_selected(console, data)
    return await switches.set_enabled(console, data)


@post("resources/refresh")
async def refresh_resources(console: TheConsole) -> Done:
    """Reads the user's folders again. Only a file system that reports no changes needs this."""
    async with console.writing:
        await console.library.read_user_folders()
        for root in console.workspaces.projects:
            console.workspaces.read(root)
        console.publish_catalog()
    return Done(True)
