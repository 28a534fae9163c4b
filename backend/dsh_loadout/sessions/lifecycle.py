"""A session's life as far as we have a say in it: its defaults, its lock, and its choice of preset."""

from msgspec.structs import replace

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.selection import EVERYTHING, NOTHING
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.operations.outcomes import confirmed
from dsh_loadout.sessions.plans import Particulars, session_plan
from dsh_loadout.state.console import Console, Live
from dsh_loadout.state.loadouts import find_preset, own_entries, scoped
from dsh_loadout.state.session_store import PresetCopy, SessionRecord
from dsh_loadout.state.workspaces import Location, real_folder
from dsh_loadout.wire.bridge import AskSessionPlan, DefaultsApplied, Question, SessionPlanAnswer
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.workspaces import Choice, ChoosePreset, SessionChoice

# For a project's servers to list their tools for the first time. The bridge's own patience is longer.
FIRST_LISTING_SECONDS = 3.0
_OPEN = digest(EVERYTHING)


async def enter(console: Console, question: AskSessionPlan) -> SessionPlanAnswer:
    key, session = _record(console, question)
    is_first = question.moment == "request" and session.scope is None
    cwd = session.cwd or question.cwd or "/"
    place = console.visit(cwd, afresh=is_first)
    if is_first:
        servers = [entry.id for entry in own_entries(console, place) if entry.server]
        await console.bridges.wait(lambda: not any(map(console.servers.is_awaited, servers)), FIRST_LISTING_SECONDS)
        session = console.sessions.get(key) or session
    before, selection = session, None
    if session.scope is None:
        context = scoped(console, place)
        selection, problem = context.selection, context.scope.problem if context.scope else None
        scope = console.sessions.keep(selection) if is_first else None
        session = replace(session, cwd=place.cwd, scope=scope, problem=problem, active=session.chosen)
    if question.moment == "request" and key == question.session:
        session = replace(session, active=session.chosen)
    if session != before and session.scope:
        _save(console, key, session)
        if not is_first:
            # Its subagents follow it.
            console.publish_workspaces()
    if session.active:
        selection = console.sessions.selection(session.active.selection)
    elif selection is None and session.scope:
        selection = console.sessions.selection(session.scope)
    # With no state to go by, we cannot know what a suite or a hook was to be.
    selection = selection if selection and console.file.known else NOTHING
    is_root, asking = key == question.session, question.session or ""
    role = None if is_root else (console.sessions.get(asking) or SessionRecord()).role
    particulars = Particulars(selection, None if session.active else session.problem, role, is_root)
    plan, revision, _ = session_plan(console, asking, place, particulars)
    defaults = console.workspaces.defaults_for(place.cwd, console.state) if question.moment == "new" else None
    return SessionPlanAnswer(revision, None if revision == question.revision else plan, defaults, is_first)


async def live(console: Console, question: Question) -> Live:
    session = question.session or ""
    if session not in console.live:
        await enter(console, AskSessionPlan(0, session, question.cwd, "other", None, False, None))
    return console.live[session]


async def acting(console: Console, question: Question) -> tuple[list[Entry], Location]:
    """A session's personas, hooks and language servers, less any that has just been switched off."""
    session = await live(console, question)
    entries = filter(None, map(console.entries.get, session.acting))
    return [entry for entry in entries if is_usable(entry, console.state.switches)], session.place


def note_defaults(console: Console, report: DefaultsApplied) -> None:
    failures = [
        Fault.PRESET_FAILED.at(name, name=name, reason=reason.rstrip(".")) for name, reason in report.failures.items()
    ]
    if console.workspaces.failures.get(report.rule, []) != failures:
        console.workspaces.failures[report.rule] = failures
        console.publish_workspaces(for_sessions=False)


def session_choice(console: Console, session_id: str, workspace: str | None) -> SessionChoice:
    session = console.sessions.get(session_id) or SessionRecord()
    problem = session.problem
    if session.scope is None and workspace:
        scope = scoped(console, console.visit(real_folder(workspace), afresh=False)).scope
        problem = scope.problem if scope else None
    presets = sorted(
        (Choice(key, preset.name) for key, preset in console.state.presets.items()),
        key=lambda choice: choice.name.casefold(),
    )
    return SessionChoice(Choice(session.chosen.id, session.chosen.name) if session.chosen else None, presets, problem)


async def choose_preset(console: Console, request: ChoosePreset) -> Outcome:
    """The choice belongs to the session, so it is not in the history."""
    copy = None
    if request.preset:
        key = find_preset(console.state, request.preset)
        preset = console.state.presets[key]
        copy = PresetCopy(key, preset.name, console.sessions.keep(preset.selection))
    _save(console, request.session, replace(console.sessions.get(request.session) or SessionRecord(), chosen=copy))
    console.publish_workspaces()
    return await confirmed(console, None)


def _record(console: Console, question: AskSessionPlan) -> tuple[str, SessionRecord]:
    """The record that decides for this session, and whose it is. A fork starts with a copy of its parent's."""
    sessions, key = console.sessions, question.session or ""
    session = sessions.get(key)
    if session is None and question.parent and (parent := sessions.get(question.parent)):
        deciding = (sessions.get(parent.root) if parent.root else parent) or parent
        session = SessionRecord(root=parent.root or question.parent) if question.is_subagent else deciding
        sessions.put(key, session, is_narrowed=_is_narrowed(deciding))
    if session and session.root:
        key, session = session.root, sessions.get(session.root)
    return key, session or SessionRecord()


def _save(console: Console, key: str, session: SessionRecord) -> None:
    console.sessions.put(key, session, is_narrowed=_is_narrowed(session))


def _is_narrowed(session: SessionRecord) -> bool:
    return bool(session.chosen or session.active) or session.scope not in (None, _OPEN)
