from litestar import get
from litestar.params import JSONBody

from dsh_loadout.operations import sources
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import AddSource, EditSource, Named, RefreshSource
from dsh_loadout.wire.rows import SourceRow


@get("sources")
async def list_sources(daemon: TheDaemon) -> list[SourceRow]:
    return daemon.pages.rows(SourceRow)


@post("sources/add")
async def add_source(daemon: TheDaemon, data: JSONBody[AddSource]) -> Outcome:
    """Answers when the source has been fetched and read. The work goes on if the caller leaves."""
    return await sources.add_source(daemon.writer, data)


@post("sources/edit")
async def edit_source(daemon: TheDaemon, data: JSONBody[EditSource]) -> Outcome:
    return await sources.edit_source(daemon.writer, data)


@post("sources/refresh")
async def refresh_source(daemon: TheDaemon, data: JSONBody[RefreshSource]) -> Outcome:
    """Fetches a source again. Installed suites stay as they were installed."""
    return await sources.refresh_source(daemon.writer, data)


@post("sources/remove")
async def remove_source(daemon: TheDaemon, data: JSONBody[Named]) -> Outcome:
    """Removes a source and uninstalls its suites."""
    return await sources.remove_source(daemon.writer, data)
