from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import documents
from dsh_loadout.queries.documents import document_draft, document_problems
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.documents import CheckDocument, Draft, SaveDocument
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
