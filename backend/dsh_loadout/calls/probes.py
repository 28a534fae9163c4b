"""Finds out whether a server, or a draft of one, can be reached now."""

import time

from msgspec.structs import replace

from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.ids import USER
from dsh_loadout.formats.stored_state import ServerPolicy
from dsh_loadout.formats.unmasking import unmasked
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.servers import make_server, merged_policy
from dsh_loadout.queries.values import for_one_test, masking_of, written_config
from dsh_loadout.services.mcp.model import Unreachable
from dsh_loadout.state.activity import Activity
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import Caller, Launcher
from dsh_loadout.state.lookup import find_server, project_of, require_server
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.workspaces import real_folder
from dsh_loadout.system.waiting import within
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.servers import Browse, Diagnosis, Json, Probe, ProbeServer, TestServer, TryTool

# What a draft that is not yet any server is launched as.
DRAFT = Entry(
    id="",
    name="draft",
    owner="user",
    holder=USER,
    origin="",
    resource=Resource(kind="mcp", name="draft", description="", path=None),
    problems=[],
    valid=True,
)


def caller_in(inventory: Inventory, request: ProbeServer | TryTool | Browse) -> Caller:
    return Caller(request.environment, request.workspace and project_of(inventory, real_folder(request.workspace)))


async def run_probe(
    inventory: Inventory,
    servers: McpServers,
    activity: Activity,
    entry: Entry,
    caller: Caller,
    ticket: str | None = None,
) -> Probe:
    """Lists a server's tools now. A connected server is asked over the same connection, and is not restarted."""
    require_server(entry)
    started = time.monotonic()
    try:
        with activity.track("probe", [entry.name], ticket) as operation:
            operation.report("connecting", None, None)
            async with operation.interruptible(), within(inventory.state.chosen.probe_timeout_ms, entry.name):
                listing = await servers.probe(entry, caller)
            activity.record(operation)
    except Unreachable as failure:
        return Probe(0, milliseconds_since(started), failure.diagnosis)
    return Probe(len(listing.tools), milliseconds_since(started), None)


def draft_to_try(
    inventory: Inventory, secrets: Secrets, bridges: Bridges, entry: Entry, request: TestServer
) -> tuple[Json, list[str], Caller]:
    """Returns a draft's declaration, the digests of its plain values, and a caller that has its unsaved secrets."""
    masking = masking_of(inventory, secrets, entry)
    draft = for_one_test(unmasked(request.config, written_config(inventory, entry), masking), request, masking)
    return draft.config, draft.plain, Caller({**bridges.environment(request.environment), **draft.secrets})


async def try_mcp_draft(
    inventory: Inventory,
    secrets: Secrets,
    bridges: Bridges,
    servers: McpServers,
    launcher: Launcher,
    request: TestServer,
) -> Probe:
    """Connects with a draft declaration. Nothing is saved or remembered."""
    entry = find_server(inventory, request.id) if request.id else DRAFT
    config, plain, caller = draft_to_try(inventory, secrets, bridges, entry, request)
    policy = merged_policy(inventory.state.policies.get(entry.id, ServerPolicy()), request.policy, plain=plain)
    draft = replace(entry, server=make_server("", config, policy, entry.root, entry.name))
    started = time.monotonic()
    try:
        launch = await launcher.confined_launch(draft, caller)
        async with within(inventory.state.chosen.probe_timeout_ms, entry.name):
            listing = await servers.pool.check_draft(launch)
    except Refusal as refusal:
        diagnosis = refusal.diagnosis if isinstance(refusal, Unreachable) else Diagnosis(refusal.problem, "", None)
        return Probe(0, milliseconds_since(started), diagnosis)
    return Probe(len(listing.tools), milliseconds_since(started), None)


def milliseconds_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)
