from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.calls.probes import caller_in, run_probe, try_mcp_draft
from dsh_loadout.calls.tools import browse_server, run_tool_trial
from dsh_loadout.operations import harness_servers, language_servers, mcp_servers, switches
from dsh_loadout.operations.secrets import restart_users
from dsh_loadout.queries.language_servers import language_server_config
from dsh_loadout.queries.mcp_servers import mcp_server_config, server_detail
from dsh_loadout.queries.values import draft_values
from dsh_loadout.state.lookup import find_server
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire import servers as wire
from dsh_loadout.wire.kinds import ServerKind
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Done, Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.values import ValueRow


@get("mcp-server")
async def get_server(daemon: TheDaemon, id: FromQuery[str]) -> wire.ServerDetail:
    """Returns what is known of a server, without connecting it."""
    return await server_detail(daemon.views, daemon.servers, daemon.launcher, find_server(daemon.inventory, id))


@get("server-config")
async def get_server_config(
    daemon: TheDaemon,
    kind: FromQuery[ServerKind],
    id: FromQuery[str | None] = None,
    create: FromQuery[bool] = False,
) -> wire.ServerConfig | wire.LanguageServerConfig:
    """Returns the whole editable configuration, or with `create`, a template."""
    if not (id or create):
        raise Refusal(Fault.MISSING_FIELD.at("server-config", field="id"), "id")
    return (
        language_server_config(daemon.inventory, daemon.secrets, id)
        if kind == "lsp"
        else mcp_server_config(daemon.views, id)
    )


@post("server-config/save")
async def save_server(daemon: TheDaemon, data: JSONBody[wire.SaveServer]) -> Outcome:
    """Replaces the configuration, and connects the server again."""
    if data.kind == "lsp":
        outcome = await language_servers.save_language_server(daemon.writer, data)
    else:
        outcome = await mcp_servers.save_server(daemon.writer, daemon.servers, data)
    restart_users(daemon.inventory, daemon.servers, daemon.languages, data.secrets, data.environment)
    return outcome


@post("server-config/values")
async def list_values(daemon: TheDaemon, data: JSONBody[wire.AboutDraft]) -> list[ValueRow]:
    """Lists the values in a draft, and proposes which are secrets. Nothing is stored or logged."""
    return draft_values(daemon.inventory, daemon.secrets, data)


@post("set-mcp-server-tool")
async def set_tool(daemon: TheDaemon, data: JSONBody[wire.SetTool]) -> Outcome:
    return await switches.set_tool(daemon.writer, data)


@post("mcp-servers/add")
async def add_server(daemon: TheDaemon, data: JSONBody[wire.AddServer]) -> Outcome:
    outcome = await mcp_servers.add_server(daemon.writer, data)
    restart_users(daemon.inventory, daemon.servers, daemon.languages, data.secrets, data.environment)
    return outcome


@post("mcp-servers/remove")
async def remove_server(daemon: TheDaemon, data: JSONBody[Named]) -> Outcome:
    return await mcp_servers.remove_server(daemon.writer, data)


@post("mcp-servers/reset")
async def reset_server(daemon: TheDaemon, data: JSONBody[Named]) -> Outcome:
    """Drops the override of a suite's server."""
    return await mcp_servers.reset_server(daemon.writer, data)


@post("mcp-servers/approve")
async def approve_server(daemon: TheDaemon, data: JSONBody[wire.ApproveServer]) -> Outcome:
    return await mcp_servers.approve_server(daemon.writer, data)


@post("mcp-servers/accept-tools")
async def accept_tools(daemon: TheDaemon, data: JSONBody[Named]) -> Done:
    """Clears the flags on tools that have changed."""
    if cache := daemon.servers.caches.get(find_server(daemon.inventory, data.id).id):
        cache.accept_tools()
    return Done(True)


@post("mcp-servers/probe")
async def probe_server(daemon: TheDaemon, data: JSONBody[wire.ProbeServer]) -> wire.Probe:
    entry, caller = find_server(daemon.inventory, data.id), caller_in(daemon.inventory, data)
    return await run_probe(daemon.inventory, daemon.servers, daemon.activity, entry, caller, data.ticket)


@post("mcp-servers/test")
async def try_draft(daemon: TheDaemon, data: JSONBody[wire.TestServer]) -> wire.Probe:
    """Connects with a draft, and saves nothing."""
    return await try_mcp_draft(daemon.inventory, daemon.secrets, daemon.bridges, daemon.servers, daemon.launcher, data)


@post("mcp-servers/call")
async def try_tool(daemon: TheDaemon, data: JSONBody[wire.TryTool]) -> wire.Trial:
    """Calls a tool in no conversation, through a connected harness's tool pipeline if there is one."""
    return await run_tool_trial(daemon.views, daemon.servers, daemon.bridges, data, caller_in(daemon.inventory, data))


@post("mcp-servers/browse")
async def browse(daemon: TheDaemon, data: JSONBody[wire.Browse]) -> wire.Trial:
    return await browse_server(daemon.views, daemon.servers, daemon.bridges, data, caller_in(daemon.inventory, data))


@post("harness-servers/preview")
async def preview_patch(daemon: TheDaemon, data: JSONBody[wire.HarnessChange]) -> wire.HarnessPatch:
    return harness_servers.preview_patch(daemon.inventory, daemon.secrets, daemon.home, data)


@post("harness-servers/write")
async def write_patch(daemon: TheDaemon, data: JSONBody[wire.HarnessChange]) -> Outcome:
    """Writes a previewed change. The effect is `active` only once a running harness has loaded it."""
    return await harness_servers.write_patch(daemon.writer, data)
