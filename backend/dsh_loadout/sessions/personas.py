"""Hands a persona to the child session that is to play it."""

from dsh_loadout.loadout.qualified_names import is_qualified
from dsh_loadout.queries.personas import persona_detail
from dsh_loadout.sessions.document_names import named_in_session
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.sessions.rendering import render
from dsh_loadout.sessions.tool_spellings import with_harness_names
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.session_store import SessionRecord
from dsh_loadout.system.home import Home
from dsh_loadout.wire.bridge import Delegate, Render
from dsh_loadout.wire.plans import Role
from dsh_loadout.wire.problems import Fault


async def delegate(sessions: LiveSessions, inventory: Inventory, home: Home, question: Delegate) -> Role:
    """Returns a persona's role, and stores it with the child, which may be resumed after a restart."""
    entries, location = await sessions.usable_entries(question)
    entry = next((item for item in entries if (item.resource.kind, item.name) == ("personas", question.name)), None)
    if is_qualified(question.name):
        named = await named_in_session(sessions, question, ("personas",))
        entry = next((item for item, is_available in named if is_available), None)
        if named and entry is None:
            raise Fault.NOT_IN_SESSION.refusal(question.name, name=question.name)
    if entry is None:
        raise Fault.NOT_FOUND.refusal(question.name, name=question.name)
    instructions = render(inventory, home, Render(0, question.session, question.cwd, entry.id, None), location).text
    settings = with_harness_names(sessions.views, location, entry.holder, persona_detail(inventory, entry).settings)
    role = Role(entry.name, instructions, settings)
    sessions.store.put(question.child, SessionRecord(root=question.session, role=role), is_narrowed=True)
    return role
