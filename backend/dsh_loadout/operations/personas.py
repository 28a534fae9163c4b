"""Hands a persona to the child that is to play it, and overrides a persona's model."""

from msgspec.structs import replace

from dsh_loadout.catalog.personas import persona_settings
from dsh_loadout.formats.stored_state import State, without
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.operations.writer import Change, commit
from dsh_loadout.sessions.lifecycle import acting
from dsh_loadout.sessions.rendering import render
from dsh_loadout.state.console import Console
from dsh_loadout.state.lookup import find_resource
from dsh_loadout.state.session_store import SessionRecord
from dsh_loadout.wire.bridge import Delegate, Render, Role
from dsh_loadout.wire.documents import PersonaDetail, SetRoute
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome


async def delegate(console: Console, question: Delegate) -> Role:
    """The role is kept with the child, which may be resumed after a restart."""
    entries, _ = await acting(console, question)
    entry = next((item for item in entries if (item.resource.kind, item.name) == ("personas", question.name)), None)
    if entry is None:
        raise Fault.NOT_FOUND.refusal(question.name, name=question.name)
    instructions = render(console, Render(0, question.session, question.cwd, entry.id, None)).text
    role = Role(entry.name, instructions, detail_of(console, entry).terms)
    console.sessions.put(question.child, SessionRecord(root=question.session, role=role), is_narrowed=True)
    return role


def detail_of(console: Console, entry: Entry) -> PersonaDetail:
    terms = persona_settings(entry.resource)
    route = console.state.routes.get(entry.id)
    return PersonaDetail(replace(terms, route=route or terms.route), route is not None)


async def set_route(console: Console, request: SetRoute) -> Outcome:
    operation = console.activity.begin("set-route")

    def plan(state: State) -> Change:
        entry = find_resource(console, "personas", request.id)
        operation.concerns([entry.name])
        state = without(state, ["routes"], entry.id.__eq__)
        return Change(replace(state, routes=state.routes | {entry.id: request.route}) if request.route else state)

    return await commit(console, operation, plan)
