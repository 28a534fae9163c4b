from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import documents, hooks, personas
from dsh_loadout.queries.documents import document_draft, document_problems
from dsh_loadout.queries.personas import persona_detail
from dsh_loadout.sessions.hook_trials import hook_detail, run_hook_trial
from dsh_loadout.state.lookup import find_resource
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.documents import CheckDocument, Draft, OfferedModel, PersonaDetail, SaveDocument, SetRoute
from dsh_loadout.wire.hooks import HookDetail, HookRun, SaveHook, TryHook
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named


@get("documents/draft")
async def get_draft(daemon: TheDaemon, id: FromQuery[str]) -> Draft:
    return document_draft(daemon.inventory, id)


@post("documents/check", sync_to_thread=True)
def check_document(data: JSONBody[CheckDocument]) -> list[Problem]:
    return document_problems(data)


@post("documents/save")
async def save_document(daemon: TheDaemon, data: JSONBody[SaveDocument]) -> Outcome:
    return await documents.save_document(daemon.writer, data)


@post("documents/delete")
async def delete_document(daemon: TheDaemon, data: JSONBody[Named]) -> Outcome:
    """Deletes a skill, command, persona or hook of the user's own."""
    return await documents.delete_document(daemon.writer, data.id)


@get("persona")
async def get_persona(daemon: TheDaemon, id: FromQuery[str]) -> PersonaDetail:
    return persona_detail(daemon.inventory, find_resource(daemon.inventory, "personas", id))


@post("personas/set-route")
async def set_route(daemon: TheDaemon, data: JSONBody[SetRoute]) -> Outcome:
    return await personas.set_route(daemon.writer, data)


@get("models")
async def list_models(daemon: TheDaemon) -> list[OfferedModel]:
    """Lists the models as a harness last reported them."""
    return daemon.inventory.workspaces.reported.models


@get("hook")
async def get_hook(daemon: TheDaemon, id: FromQuery[str]) -> HookDetail:
    return hook_detail(daemon.inventory, daemon.hooks, id)


@post("hooks/save")
async def save_hook(daemon: TheDaemon, data: JSONBody[SaveHook]) -> Outcome:
    return await hooks.save_hook(daemon.writer, data)


@post("hooks/try")
async def try_hook(daemon: TheDaemon, data: JSONBody[TryHook]) -> HookRun:
    return await run_hook_trial(daemon.inventory, daemon.hooks, daemon.bridges, data)
