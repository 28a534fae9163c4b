"""Describes an MCP server for its detail and its editor. Nothing here connects one."""

import contextlib

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.formats.stored_state import ServerPolicy
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.servers import STARTUP_MS, TOOL_CALL_MS, timeout_in_force
from dsh_loadout.queries.values import masking_of, written_config
from dsh_loadout.state.launcher import Caller, Launcher
from dsh_loadout.state.lookup import find_server
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import PolicyInForce, ServerConfig, ServerDetail


async def server_detail(views: ServerViews, servers: McpServers, launcher: Launcher, entry: Entry) -> ServerDetail:
    if entry.server is None:
        raise Refusal(entry.problems[0])
    signed_in = None
    if entry.owner != "harness" and entry.approved and entry.server.declaration.uses_oauth():
        signed_in = False
        # With no grant on disk there is no need to load the SDK to ask.
        with contextlib.suppress(Refusal):
            if servers.grants.sign_ins():
                grants = await servers.pool.grants()
                signed_in = await grants.has_grant(await launcher.launch(entry, Caller()))
    if entry.id not in servers.caches:
        raise Fault.NOT_FOUND.refusal(entry.id, name=entry.name)
    return views.of(entry).detail(signed_in)


def mcp_server_config(views: ServerViews, name: str | None) -> ServerConfig:
    """Returns a server's configuration for its editor, or with no `name`, a template for a new server."""
    state = views.inventory.state
    entry = find_server(views.inventory, name) if name else None
    config = written_config(views.inventory, entry) if entry else {"type": "stdio", "command": ""}
    policy = state.policies.get(entry.id, ServerPolicy()) if entry else ServerPolicy()
    declared = entry.server.declaration if entry and entry.server else Declaration(transport="stdio")
    denied = views.of(entry).denied if entry and entry.server else ()
    return ServerConfig(
        kind="mcp",
        id=entry.id if entry else None,
        key=entry.name if entry else "",
        editable=not entry or entry.owner in ("user", "suite"),
        overridden=policy.override is not None,
        config=masking_of(views.inventory, views.secrets, entry).shown(config),
        policy=PolicyInForce(
            timeout_in_force(policy.tool_call_timeout_ms, declared.tool_call_timeout_ms, TOOL_CALL_MS),
            timeout_in_force(policy.startup_timeout_ms, declared.startup_timeout_ms, STARTUP_MS),
            sorted(denied),
            policy.auth,
        ),
        backend=state.chosen.mcp_backend,
        revision=digest(config),
    )
