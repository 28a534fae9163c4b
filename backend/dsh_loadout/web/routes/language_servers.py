from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.calls import language_servers as running
from dsh_loadout.operations import language_servers
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.servers import AboutServer, AddLanguageServer, LanguageServerDetail, Probe, TestServer


@get("lsp-server")
async def get_language_server(console: TheConsole, id: FromQuery[str]) -> LanguageServerDetail:
    return running.detail(console, id)


@post("lsp-servers/add")
async def add_language_server(console: TheConsole, data: JSONBody[AddLanguageServer]) -> Outcome:
    return await language_servers.add_server(console, data)


@post("lsp-servers/remove")
async def remove_language_server(console: TheConsole, data: JSONBody[Named]) -> Outcome:
    """Of a suite's server, it removes the override."""
    return await language_servers.remove_server(console, data.id)


@post("lsp-servers/restart")
async def restart_language_server(console: TheConsole, data: JSONBody[AboutServer]) -> LanguageServerDetail:
    return await running.restart(console, data)


@post("lsp-servers/test")
async def try_language_server(console: TheConsole, data: JSONBody[TestServer]) -> Probe:
    """Starts a draft, and saves nothing."""
    return await running.try_draft(console, data)
