"""Answers the model's calls of the optional probe tool."""

from dsh_loadout.calls.probes import run_probe
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.state.activity import Activity
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import Caller
from dsh_loadout.state.lookup import find_server
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.system.waiting import in_background
from dsh_loadout.wire.problems import Fault


def probe_for_model(inventory: Inventory, servers: McpServers, activity: Activity, name: str, caller: Caller) -> str:
    entry = find_server(inventory, name)
    if not inventory.state.chosen.probe_tool or not is_usable(entry, inventory.state.switches):
        raise Fault.SERVER_OFF.refusal(name, name=name)
    in_background(run_probe(inventory, servers, activity, entry, caller))
    return "The probe has started. Its result is shown to the user, in the Extensions page."
