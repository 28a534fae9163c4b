"""Answers the `lsp` tool, and shows and restarts language servers."""

import asyncio
import contextlib
import os
import time

import msgspec

from dsh_loadout.calls.probes import DRAFT, milliseconds_since
from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.redaction import unredact
from dsh_loadout.loadout.resolver import status_of
from dsh_loadout.operations.mcp_servers import written_config
from dsh_loadout.services.lsp.client import LanguageClient, Site
from dsh_loadout.services.lsp.queries import Query, answer
from dsh_loadout.sessions.lifecycle import acting
from dsh_loadout.state.console import Console
from dsh_loadout.state.language_servers import LastRun, servers_by_extension
from dsh_loadout.state.lookup import find_resource, require_on
from dsh_loadout.state.mcp_servers import Caller
from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.bridge import AskLanguageServer
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import AboutServer, Diagnosis, LanguageServerDetail, Probe, TestServer


async def ask(console: Console, question: AskLanguageServer, caller: Caller) -> str:
    try:
        query = msgspec.convert(question.arguments, Query, strict=False)
    except msgspec.ValidationError as error:
        raise Fault.BAD_REQUEST.refusal("lsp", reason=error) from error
    entries, place = await acting(console, question)
    path = os.path.realpath(os.path.join(question.cwd or place.cwd, query.path.replace("\0", "")))
    if not is_inside(path, place.root):
        raise Fault.BAD_REQUEST.refusal(query.path, reason="the file is outside the workspace")
    winners = servers_by_extension(entries)
    if (entry := winners.get(os.path.splitext(path)[1].lower())) is None:
        raise Fault.NO_LANGUAGE_SERVER.refusal(query.path, choices=", ".join(sorted(winners)) or "none")
    # A server runs the project's own code, which the model can write. Only the user can let it out of the sandbox.
    is_users = entry.owner == "user" or entry.id in console.state.policies
    is_let_out = is_users and entry.resource.declaration.get("sandbox") is False
    site = Site(place.project, () if is_let_out else tuple(question.sandbox))
    return await answer(await console.languages.client(entry, caller, site), query, path)


def detail(console: Console, name: str) -> LanguageServerDetail:
    entry = find_resource(console, "lsp", name)
    rivals = [entry] * bool(entry.project) + list(console.actors)
    winners = servers_by_extension(item for item in rivals if status_of(item, console.state.switches) == "on")
    extensions = parse_language_server(entry.resource.declaration, entry.id).languages if entry.valid else {}
    lost = {
        key: f"{winners[key].name} ({winners[key].origin})"
        for key in extensions
        if winners.get(key, entry).id != entry.id
    }
    return LanguageServerDetail(
        list(extensions),
        lost,
        sorted({site.root for site in console.languages.sites(entry.id)}),
        console.languages.last.get(entry.id, LastRun()).diagnosis,
    )


async def restart(console: Console, request: AboutServer) -> LanguageServerDetail:
    """Wherever it was running. If that is nowhere, it is only checked, in an empty folder."""
    entry, languages = require_on(console, find_resource(console, "lsp", request.id)), console.languages
    sites, empty = languages.sites(entry.id), _empty_site(console)
    languages.stop(entry.id)
    try:
        # How it failed is in its detail, and in the history.
        with contextlib.suppress(Refusal), console.activity.track("probe", [entry.name], request.ticket) as operation:
            operation.report("connecting", None, None)
            async with operation.interruptible():
                await asyncio.gather(
                    *(languages.client(entry, Caller(request.environment), site) for site in sites or [empty])
                )
            console.activity.record(operation)
    finally:
        languages.stop(entry.id, empty)
    return detail(console, entry.id)


async def try_draft(console: Console, request: TestServer) -> Probe:
    """It is started in an empty folder, and ended once it has answered. Nothing is saved or remembered."""
    entry = find_resource(console, "lsp", request.id) if request.id else DRAFT
    config = unredact(request.config, written_config(console, entry))
    server, site, started = parse_language_server(config, entry.name), _empty_site(console), time.monotonic()
    endings: list[Diagnosis | None] = []
    try:
        launch = console.servers.launch_process(entry, server.process, config, Caller(request.environment), site.root)
        client = LanguageClient(server, launch, site, endings.append)
        try:
            await client.ready()
        finally:
            client.task.cancel()
    except Refusal as refusal:
        return Probe(0, milliseconds_since(started), next(iter(endings), None) or Diagnosis(refusal.problem, "", None))
    return Probe(0, milliseconds_since(started), None)


def _empty_site(console: Console) -> Site:
    folder = console.home.data / "@empty"
    folder.mkdir(parents=True, exist_ok=True)
    return Site(str(folder))
