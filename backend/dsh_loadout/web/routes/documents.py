from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import documents, hooks, personas
from dsh_loadout.sessions import hooks as hook_runs
from dsh_loadout.state.lookup import find_resource
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire.documents import CheckDocument, Draft, OfferedModel, PersonaDetail, SaveDocument, SetRoute
from dsh_loadout.wire.hooks import HookDetail, HookRun, SaveHook, TryHook
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named


@get("documents/draft")
async def get_draft(console: TheConsole, id: FromQuery[str]) -> Draft:
    return documents.draft(console, id)


@post("documents/check", sync_to_thread=True)
def check_document(data: JSONBody[CheckDocument]) -> list[Problem]:
    return documents.check(data)


@post("documents/save")
async def save_document(console: TheConsole, data: JSONBody[SaveDocument]) -> Outcome:
    return await documents.save_document(console, data)


@post("documents/delete")
async def delete_document(console: TheConsole, data: JSONBody[Named]) -> Outcome:
    """A skill, command, persona or hook of the user's own."""
    return await documents.delete(console, data.id)


@get("persona")
async def get_persona(console: TheConsole, id: FromQuery[str]) -> PersonaDetail:
    return personas.detail_of(console, find_resource(console, "personas", id))


@post("personas/set-route")
async def set_route(console: TheConsole, data: JSONBody[SetRoute]) -> Outcome:
    return await personas.set_route(console, data)


@get("models")
async def list_models(console: TheConsole) -> list[OfferedModel]:
    """As a harness last reported them."""
    return console.workspaces.reported.models


@get("hook")
async def get_hook(console: TheConsole, id: FromQuery[str]) -> HookDetail:
    return hook_runs.hook_detail(console, id)


@post("hooks/save")
async def save_hook(console: TheConsole, data: JSONBody[SaveHook]) -> Outcome:
    return await hooks.save_hook(console, data)


@post("hooks/try")
async def try_hook(console: TheConsole, data: JSONBody[TryHook]) -> HookRun:
    return await hook_runs.try_hook(console, data)
