from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.calls import probes, tools
from dsh_loadout.operations import harness_servers, language_servers, mcp_servers, switches
from dsh_loadout.queries.documents import server_detail
from dsh_loadout.state.lookup import find_server
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire import servers as wire
from dsh_loadout.wire.kinds import ServerKind
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Done, Outcome
from dsh_loadout.wire.requests import Named


@get("mcp-server")
async def get_server(console: TheConsole, id: FromQuery[str]) -> wire.ServerDetail:
    """What is known of it. This connects nothing."""
    return await server_detail(console, find_server(console, id))


@get("server-config")
async def get_server_config(
    console: TheConsole,
    kind: FromQuery[ServerKind],
    id: FromQuery[str | None] = None,
    create: FromQuery[bool] = False,
) -> wire.ServerConfig | wire.LanguageServerConfig:
    """The whole editable configuration, or with `create`, a template."""
    if not (id or create):
        raise Refusal(Fault.MISSING_FIELD.at("server-config", field="id"), "id")
    return language_servers.server_config(console, id) if kind == "lsp" else mcp_servers.server_config(console, id)


@post("server-config/save")
async def save_server(console: TheConsole, data: JSONBody[wire.SaveServer]) -> Outcome:
    """Replaces the configuration, and connects the server again."""
    if data.kind == "lsp":
        return await language_servers.save_server(console, data)
    return await mcp_servers.save_server(console, data)


@post("set-mcp-server-tool")
async def set_tool(console: TheConsole, data: JSONBody[wire.SetTool]) -> Outcome:
    return await switches.set_tool(console, data)


@post("mcp-servers/add")
async def add_server(console: TheConsole, data: JSONBody[wire.AddServer]) -> Outcome:
    return await mcp_servers.add_server(console, data)


@post("mcp-servers/remove")
async def remove_server(console: TheConsole, data: JSONBody[Named]) -> Outcome:
    return await mcp_servers.remove_server(console, data)


@post("mcp-servers/reset")
async def reset_server(console: TheConsole, data: JSONBody[Named]) -> Outcome:
    """Drops the override of a suite's server."""
    return await mcp_servers.reset_server(console, data)


@post("mcp-servers/approve")
async def approve_server(console: TheConsole, data: JSONBody[wire.ApproveServer]) -> Outcome:
    return await mcp_servers.approve_server(console, data)


@post("mcp-servers/accept-tools")
async def accept_tools(console: TheConsole, data: JSONBody[Named]) -> Done:
    """Clears the flags on tools that have changed."""
    if cache := console.servers.caches.get(find_server(console, data.id).id):
        cache.accept_tools()
    return Done(True)


@post("mcp-servers/probe")
async def probe_server(console: TheConsole, data: JSONBody[wire.AboutServer]) -> wire.Probe:
    return await probes.probe(console, data)


@post("mcp-servers/test")
async def try_draft(console: TheConsole, data: JSONBody[wire.TestServer]) -> wire.Probe:
    """Connects with a draft, and saves nothing."""
    return await probes.try_draft(console, data)


@post("mcp-servers/call")
async def try_tool(console: TheConsole, data: JSONBody[wire.TryTool]) -> wire.Trial:
    """Through a connected harness's tool pipeline if there is one, and in no conversation."""
    return await tools.try_tool(console, data)


@post("mcp-servers/browse")
async def browse(console: TheConsole, data: JSONBody[wire.Browse]) -> wire.Trial:
    return await tools.browse(console, data)


@post("harness-servers/preview")
async def preview_patch(console: TheConsole, data: JSONBody[wire.HarnessChange]) -> wire.HarnessPatch:
    return harness_servers.preview(console, data)


@post("harness-servers/write")
async def write_patch(console: TheConsole, data: JSONBody[wire.HarnessChange]) -> Outcome:
    """Its effect is `active` only once a running harness has loaded the change."""
    return await harness_servers.write(console, data)
