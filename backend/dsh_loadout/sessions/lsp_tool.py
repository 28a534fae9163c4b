"""Answers the model's calls of the `lsp` tool."""

import os

import msgspec

from dsh_loadout.formats.redaction import mask_known
from dsh_loadout.formats.stored_state import ServerPolicy
from dsh_loadout.loadout.builtin_tools import servers_by_extension
from dsh_loadout.services.lsp.client import Site
from dsh_loadout.services.lsp.queries import Query, answer
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.language_servers import LanguageServers
from dsh_loadout.state.launcher import Caller
from dsh_loadout.state.sandboxes import located
from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.bridge import AskLanguageServer
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault


async def answer_lsp_tool(
    sessions: LiveSessions,
    inventory: Inventory,
    languages: LanguageServers,
    question: AskLanguageServer,
    caller: Caller,
) -> str:
    try:
        query = msgspec.convert(question.arguments, Query, strict=False)
    except msgspec.ValidationError as error:
        raise Fault.BAD_REQUEST.refusal("lsp", reason=error) from error
    entries, location = await sessions.usable_entries(question)
    path = os.path.realpath(os.path.join(question.cwd or location.cwd, query.path.replace("\0", "")))
    if not is_inside(path, location.root):
        raise Fault.BAD_REQUEST.refusal(query.path, reason=Phrase.OUTSIDE_WORKSPACE)
    winners = servers_by_extension(entries)
    if (entry := winners.get(os.path.splitext(path)[1].lower())) is None:
        raise Fault.NO_LANGUAGE_SERVER.refusal(query.path, choices=", ".join(sorted(winners)) or Phrase.NO_CHOICES)
    # A server runs the project's own code, which the model can write. Only the user can let it out of the sandbox.
    is_users = entry.owner == "user" or bool(inventory.state.policies.get(entry.id, ServerPolicy()).override)
    is_let_out = is_users and entry.resource.declaration.get("sandbox") is False
    sandbox = located([] if is_let_out else question.sandbox, location.project, (caller.environment or {}).get("PATH"))
    site = Site(location.project, sandbox)
    client = await languages.client(entry, caller, site)
    return mask_known(await answer(client, query, path), client.launch.given)
