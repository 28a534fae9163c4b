"""Sends a session's request to an MCP server, once it is sure that the session may."""

from dsh_loadout.formats.content import text_of
from dsh_loadout.formats.placeholders import split_words
from dsh_loadout.harness.mcp_rows import native
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import Caller
from dsh_loadout.state.lookup import (
    find_server_that_is_on,
    require_allowed_tool,
    require_not_harness_owned,
    require_server,
)
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.server_views import PROMPT_PREFIX, ServerViews
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json


async def forward(
    inventory: Inventory, servers: McpServers, server_id: str, caller: Caller, method: str, params: Json
) -> Json:
    """Sends one request to a server. A denied tool is refused here too, whatever the harness still has registered."""
    entry = require_not_harness_owned(find_server_that_is_on(inventory, server_id))
    if method == "tools/call":
        require_allowed_tool(inventory, entry, str(params.get("name")))
    return await servers.request(entry, caller, method, params)


async def handover_config(inventory: Inventory, servers: McpServers, server_id: str, caller: Caller) -> Json:
    entry, server = require_server(find_server_that_is_on(inventory, server_id))
    launch = await servers.launch_or_note(entry, caller)
    return native(server.mount, launch.declaration) | {"toolCallTimeoutMs": server.call_timeout.effective}


async def render_prompt(views: ServerViews, servers: McpServers, prompt_id: str, typed: str, caller: Caller) -> str:
    """Gets a prompt's text. Arguments are given in order or as `name=value`, and the last takes all that is left."""
    server_id, _, index = prompt_id.removeprefix(PROMPT_PREFIX).rpartition("#")
    listing = views.at(find_server_that_is_on(views.inventory, server_id), caller.project).listing
    if listing is None or int(index) >= len(listing.prompts):
        raise Fault.NOT_FOUND.refusal(prompt_id, name=prompt_id)
    prompt, words = listing.prompts[int(index)], split_words(typed)
    names = [argument["name"] for argument in prompt.arguments]
    arguments = {name: value for name, sign, value in (word.partition("=") for word in words) if sign and name in names}
    loose = [word for word in words if "=" not in word or word.partition("=")[0] not in names]
    if open_names := [name for name in names if name not in arguments]:
        last = len(open_names) - 1
        values, loose = [*loose[:last], " ".join(loose[last:])], []
        arguments |= {name: value for name, value in zip(open_names, values, strict=False) if value}
    for argument in prompt.arguments:
        if argument.get("required") and argument["name"] not in arguments:
            raise Fault.MISSING_FIELD.refusal(prompt.name, field=argument["name"])
    result = await forward(
        views.inventory, servers, server_id, caller, "prompts/get", {"name": prompt.name, "arguments": arguments}
    )
    return "\n\n".join([*(text_of(message["content"]) for message in result["messages"]), " ".join(loose)]).strip()
