"""Answers the `lsp` tool, and shows and restarts language servers."""

import contextlib
import os

import msgspec

from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.operations.entering import acting
from dsh_loadout.operations.lookup import find_resource, require_on
from dsh_loadout.services.lsp.queries import Query, answer
from dsh_loadout.state.console import Console
from dsh_loadout.state.language_servers import Last, claims
from dsh_loadout.state.resolver import standing_of
from dsh_loadout.state.servers import Caller
from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.bridge import AskLanguageServer
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import AboutServer, LanguageServerDetail


async def ask(console: Console, question: AskLanguageServer, caller: Caller) -> str:
    try:
        query = msgspec.convert(question.arguments, Query, strict=False)
    except msgspec.ValidationError as error:
        raise Fault.BAD_REQUEST.refusal("lsp", reason=error) from error
    entries, place = await acting(console, question)
    path = os.path.realpath(os.path.join(question.cwd or place.cwd, query.path.replace("\0", "")))
    if not is_inside(path, place.root):
        raise Fault.BAD_REQUEST.refusal(query.path, reason="the file is outside the workspace")
    winners = claims(entries)
    if (entry := winners.get(os.path.splitext(path)[1].lower())) is None:
        raise Fault.NO_LANGUAGE_SERVER.refusal(query.path, choices=", ".join(sorted(winners)) or "none")
    return await answer(await console.languages.client(entry, caller, place.project), query, path)


def detail(console: Console, name: str) -> LanguageServerDetail:
    entry = find_resource(console, "lsp", name)
    rivals = [entry] * bool(entry.project) + list(console.actors)
    winners = claims(item for item in rivals if standing_of(item, console.state.switches) == "on")
    extensions = parse_language_server(entry.resource.declaration, entry.id).languages if entry.valid else {}
    lost = {
        key: f"{winners[key].name} ({winners[key].origin})"
        for key in extensions
        if winners.get(key, entry).id != entry.id
    }
    return LanguageServerDetail(
        list(extensions),
        lost,
        console.languages.roots(entry.id),
        console.languages.last.get(entry.id, Last()).diagnosis,
    )


async def restart(console: Console, request: AboutServer) -> LanguageServerDetail:
    """Wherever it was running. If that is nowhere, it is only checked, in an empty folder."""
    entry, languages = require_on(console, find_resource(console, "lsp", request.id)), console.languages
    roots, empty = languages.roots(entry.id), console.home.data / "@empty"
    languages.stop(entry.id)
    empty.mkdir(parents=True, exist_ok=True)
    for root in roots or [str(empty)]:
        with contextlib.suppress(Refusal):
            await languages.client(entry, Caller(request.environment), root)
    languages.stop(entry.id, str(empty))
    return detail(console, entry.id)
