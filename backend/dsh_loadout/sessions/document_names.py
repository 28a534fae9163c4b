"""Finds the skill or command that a name means in one session."""

import os

from dsh_loadout.catalog.documents import is_for_the_model
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.qualified_names import answers_to, is_qualified
from dsh_loadout.loadout.resolver import IN_SESSIONS, Resolver
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.state.usage import UsageLog
from dsh_loadout.wire.bridge import Delegate, NamedDocument, ResolveName
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.problems import Fault


async def resolve_name(sessions: LiveSessions, usage: UsageLog, question: ResolveName) -> NamedDocument | None:
    """Returns what a name means, or None if only the harness can know. Refuses what the session does not have."""
    name = question.name
    named = await named_in_session(sessions, question, ("skills", "commands"))
    # A skill and a command may share a name. The user means the command, as in the slash menu.
    named.sort(key=lambda pair: (pair[0].resource.kind == "commands") != question.is_typed)
    for entry, is_available in named:
        resource = entry.resource
        if is_available and (resource.user_invocable if question.is_typed else is_for_the_model(resource)):
            if entry.reported or entry.native:
                return None
            is_skill = resource.kind == "skills"
            if is_skill and question.is_typed:
                usage.note(entry.id)
            return NamedDocument(entry.id, entry.name, os.path.dirname(resource.path or ""), is_skill)
    if named:
        raise Fault.NOT_IN_SESSION.refusal(name, name=name)
    return None


async def named_in_session(
    sessions: LiveSessions, question: ResolveName | Delegate, kinds: tuple[Kind, ...]
) -> list[tuple[Entry, bool]]:
    """Returns the entries that answer to a name, each with whether the switches and the selection let it in."""
    name, inventory = question.name, sessions.inventory
    location, loadout, _ = await sessions.of(question)
    # A project can take a bare name from a suite, but not a qualified one.
    project = [] if is_qualified(name) else inventory.project_entries(location)
    resolver = Resolver(inventory.shared_index, project, inventory.state.switches, loadout.selection)

    def is_named(entry: Entry) -> bool:
        return entry.resource.kind in kinds and answers_to(entry, name, inventory.suites)

    verdicts = resolver.judge(list(filter(is_named, inventory.shared.values())))
    return [(entry, status in IN_SESSIONS) for entry, status in verdicts if is_named(entry)]
