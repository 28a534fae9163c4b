"""Finds out whether a server, or a draft of one, can be reached now."""

import time

from msgspec.structs import replace

from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.ids import USER
from dsh_loadout.formats.redaction import unredact
from dsh_loadout.formats.stored_state import ServerPolicy
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.loadout.servers import make_server
from dsh_loadout.operations.mcp_servers import merged_policy, written_config
from dsh_loadout.services.mcp.model import Unreachable
from dsh_loadout.state.console import Console
from dsh_loadout.state.lookup import find_server, require_server
from dsh_loadout.state.mcp_servers import Caller
from dsh_loadout.system.waiting import in_background, within
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import AboutServer, Diagnosis, Probe, TestServer

# What a draft that is not yet any server is launched as.
DRAFT = Entry("", "draft", "user", USER, "", Resource("mcp", "draft", "", None), [], valid=True)


async def probe(console: Console, request: AboutServer) -> Probe:
    """A server that is connected is asked for its tools again over the same connection, and is not restarted."""
    entry, _ = require_server(find_server(console, request.id))
    started = time.monotonic()
    try:
        with console.activity.track("probe", [entry.name], request.ticket) as operation:
            operation.report("connecting", None, None)
            async with operation.interruptible(), within(console.state.chosen.probe_timeout_ms, entry.name):
                listing = await console.servers.check(entry, Caller(request.environment))
            console.activity.record(operation)
    except Unreachable as failure:
        return Probe(0, milliseconds_since(started), failure.diagnosis)
    return Probe(len(listing.tools), milliseconds_since(started), None)


def probe_for_model(console: Console, name: str, environment: dict[str, str]) -> str:
    entry = find_server(console, name)
    if not console.state.chosen.probe_tool or not is_usable(entry, console.state.switches):
        raise Fault.SERVER_OFF.refusal(name, name=name)
    in_background(probe(console, AboutServer(entry.id, environment=environment)))
    return "The probe has started. Its result is shown to the user, in the Extensions page."


async def try_draft(console: Console, request: TestServer) -> Probe:
    """Nothing is saved or remembered."""
    entry = find_server(console, request.id) if request.id else DRAFT
    config = unredact(request.config, written_config(console, entry))
    policy = merged_policy(console.state.policies.get(entry.id, ServerPolicy()), request.policy)
    draft = replace(entry, server=make_server("", config, policy, entry.root, entry.name))
    started = time.monotonic()
    try:
        launch = console.servers.launch(draft, Caller(request.environment))
        async with within(console.state.chosen.probe_timeout_ms, entry.name):
            listing = await console.servers.pool.check_apart(launch)
    except Refusal as refusal:
        diagnosis = refusal.diagnosis if isinstance(refusal, Unreachable) else Diagnosis(refusal.problem, "", None)
        return Probe(0, milliseconds_since(started), diagnosis)
    return Probe(len(listing.tools), milliseconds_since(started), None)


def milliseconds_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)
