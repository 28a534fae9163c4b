from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.calls.language_servers import restart_server, try_language_draft
from dsh_loadout.operations import language_servers
from dsh_loadout.operations.secrets import restart_users
from dsh_loadout.queries.language_servers import language_server_detail
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.servers import AboutServer, AddLanguageServer, LanguageServerDetail, Probe, TestServer


@get("lsp-server")
async def get_language_server(daemon: TheDaemon, id: FromQuery[str]) -> LanguageServerDetail:
    return language_server_detail(daemon.inventory, daemon.languages, id)


@post("lsp-servers/add")
async def add_language_server(daemon: TheDaemon, data: JSONBody[AddLanguageServer]) -> Outcome:
    outcome = await language_servers.add_language_server(daemon.writer, data)
    restart_users(daemon.inventory, daemon.servers, daemon.languages, data.secrets, data.environment)
    return outcome


@post("lsp-servers/remove")
async def remove_language_server(daemon: TheDaemon, data: JSONBody[Named]) -> Outcome:
    """Removes a language server. For a suite's server, only the user's override is removed."""
    return await language_servers.remove_language_server(daemon.writer, data.id)


@post("lsp-servers/restart")
async def restart_language_server(daemon: TheDaemon, data: JSONBody[AboutServer]) -> LanguageServerDetail:
    return await restart_server(daemon.inventory, daemon.languages, daemon.activity, daemon.home, data)


@post("lsp-servers/test")
async def try_language_server(daemon: TheDaemon, data: JSONBody[TestServer]) -> Probe:
    """Starts a draft, and saves nothing."""
    return await try_language_draft(
        daemon.inventory, daemon.secrets, daemon.bridges, daemon.launcher, daemon.home, data
    )
