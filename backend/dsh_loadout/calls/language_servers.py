"""Restarts a language server, and tries a draft of one."""

import asyncio
import contextlib
import time

from dsh_loadout.calls.probes import DRAFT, draft_to_try, milliseconds_since
from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.queries.language_servers import language_server_detail
from dsh_loadout.services.lsp.client import LanguageClient, Site
from dsh_loadout.state.activity import Activity
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.language_options import with_filled_options
from dsh_loadout.state.language_servers import LanguageServers
from dsh_loadout.state.launcher import Caller, Launcher
from dsh_loadout.state.lookup import find_resource, require_on
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.servers import AboutServer, Diagnosis, LanguageServerDetail, Probe, TestServer


async def restart_server(
    inventory: Inventory, languages: LanguageServers, activity: Activity, home: Home, request: AboutServer
) -> LanguageServerDetail:
    """Restarts a language server wherever it runs. A server that runs nowhere is only checked, in an empty folder."""
    entry = require_on(inventory, find_resource(inventory, "lsp", request.id))
    sites, empty = languages.sites(entry.id), _empty_site(home)
    languages.stop(entry.id)
    try:
        # How it failed is in its detail, and in the history.
        with contextlib.suppress(Refusal), activity.track("probe", [entry.name], request.ticket) as operation:
            operation.report("connecting", None, None)
            async with operation.interruptible():
                await asyncio.gather(
                    *(languages.client(entry, Caller(request.environment), site) for site in sites or [empty])
                )
            activity.record(operation)
    finally:
        languages.stop(entry.id, empty)
    return language_server_detail(inventory, languages, entry.id)


async def try_language_draft(
    inventory: Inventory, secrets: Secrets, bridges: Bridges, launcher: Launcher, home: Home, request: TestServer
) -> Probe:
    """Starts a draft in an empty folder, and ends it once it has answered. Nothing is saved or remembered."""
    entry = find_resource(inventory, "lsp", request.id) if request.id else DRAFT
    config, _, caller = draft_to_try(inventory, secrets, bridges, entry, request)
    server, site, started = parse_language_server(config, entry.name), _empty_site(home), time.monotonic()
    endings: list[Diagnosis | None] = []
    try:
        launch = await launcher.launch_process(entry, server.process, config, caller, site.root)
        server, launch = await with_filled_options(launcher, entry, server, launch, caller, site.root)
        client = LanguageClient(server, launch, site, endings.append)
        try:
            await client.ready()
        finally:
            client.task.cancel()
    except Refusal as refusal:
        return Probe(0, milliseconds_since(started), next(iter(endings), None) or Diagnosis(refusal.problem, "", None))
    return Probe(0, milliseconds_since(started), None)


def _empty_site(home: Home) -> Site:
    folder = home.data / "@empty"
    folder.mkdir(parents=True, exist_ok=True)
    return Site(str(folder))
