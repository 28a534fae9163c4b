"""Follows each live session: the scope that it locks, the preset that it chooses, and the plan that results."""

from itertools import starmap
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.selection import EVERYTHING, NOTHING, Selection
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import USABLE, is_usable
from dsh_loadout.sessions.notices import project_problems
from dsh_loadout.sessions.plans import PlanInputs, SessionLoadout, plan_session
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.launcher import Caller
from dsh_loadout.state.loadouts import Loadouts
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.published import Published
from dsh_loadout.state.session_store import PresetCopy, SessionRecord, SessionStore
from dsh_loadout.state.signals import Signal
from dsh_loadout.state.workspaces import Location
from dsh_loadout.wire.bridge import AskSessionPlan, Question, SessionPlanAnswer

# Servers get this long to list their tools in a project for the first time. The bridge's own patience is longer.
FIRST_LISTING_SECONDS = 3.0
_NOT_NARROWED = digest(EVERYTHING)


class LiveSession(NamedTuple):
    """Holds a live session. Its `project` is fixed at its first request, whatever then becomes of the folders."""

    location: Location
    loadout: SessionLoadout
    project: str


class LiveSessions:
    """Owns the live sessions and their plans. `plans_changed` is sent when a session's own choice changes its plan."""

    def __init__(
        self, loadouts: Loadouts, store: SessionStore, servers: McpServers, bridges: Bridges, shared_plan: Published
    ) -> None:
        self.store = store
        self.plans_changed: Signal[[]] = Signal()
        self._loadouts, self.inventory, self._servers = loadouts, loadouts.inventory, servers
        self.views = loadouts.views
        self._bridges, self._shared_plan = bridges, shared_plan
        self._live: dict[str, LiveSession] = {}
        # Every change to a session's plan brings a new revision of the shared plan, which empties this cache.
        self._cached: tuple[int, dict[str, SessionLoadout]] = (-1, {})

    def __contains__(self, session: object) -> bool:
        return session in self._live

    async def answer(self, question: AskSessionPlan, caller: Caller | None = None) -> SessionPlanAnswer:
        asking = question.session or ""
        key, record = self._deciding_record(question)
        is_first = question.moment == "request" and record.scope is None
        location = self.inventory.visit(record.cwd or question.cwd or "/", afresh=is_first, session=asking)
        selection, record = self._advance(question, key, record, location, is_first=is_first)
        project = record.project or location.project
        if caller and question.moment == "request":
            await self._list_servers(selection, location, caller._replace(project=project), waits=is_first)
        is_root = key == question.session
        inputs = PlanInputs(
            # With no state to go by, we cannot know what a suite or a hook was to be.
            selection=selection if self.inventory.is_state_known else NOTHING,
            problem=None if record.active else record.problem,
            role=None if is_root else (self.store.get(asking) or SessionRecord()).role,
            is_root=is_root,
            project=project,
        )
        loadout = self._plan(location, inputs)
        if asking not in self._live or question.moment == "request":
            self.store.note_use(asking)
        self._live[asking] = LiveSession(location, loadout, project)
        workspaces, state = self.inventory.workspaces, self.inventory.state
        return SessionPlanAnswer(
            revision=loadout.revision,
            plan=None if loadout.revision == question.revision else loadout.plan,
            defaults=workspaces.defaults_for(location.cwd, state) if question.moment == "new" else None,
            is_first=is_first,
        )

    async def of(self, question: Question) -> LiveSession:
        """Returns the session that asks. After the daemon has restarted, it may have to be planned again first."""
        session = question.session or ""
        if session not in self._live:
            await self.answer(
                AskSessionPlan(
                    call=0,
                    session=session,
                    cwd=question.cwd,
                    moment="other",
                    parent=None,
                    is_subagent=False,
                    revision=None,
                )
            )
        return self._live[session]

    async def caller_of(self, question: Question, caller: Caller) -> Caller:
        """Gives a caller its project. A session's is fixed, wherever the model has gone since."""
        if question.session:
            return caller._replace(project=(await self.of(question)).project)
        return caller

    async def usable_entries(self, question: Question) -> tuple[list[Entry], Location]:
        """Returns a session's personas, hooks and language servers, less any that has just been switched off."""
        location, loadout, _ = await self.of(question)
        entries = filter(None, map(self.inventory.entries.get, loadout.per_session))
        return [entry for entry in entries if is_usable(entry, self.inventory.state.switches)], location

    def location_of(self, session: str) -> Location | None:
        return self._live[session].location if session in self._live else None

    def may_have_on_demand(self) -> bool:
        return any(session.loadout.may_have_on_demand for session in self._live.values())

    def choose(self, session: str, preset: PresetCopy | None) -> None:
        self._save(session, replace(self.store.get(session) or SessionRecord(), chosen=preset))
        self.plans_changed.send()

    def forget(self, session: str) -> None:
        self._live.pop(session, None)
        self.inventory.projects.note_session_end(session)
        self.inventory.update_projects()

    def _deciding_record(self, question: AskSessionPlan) -> tuple[str, SessionRecord]:
        """Returns the record that decides for a session, and whose it is. A fork starts with a copy of its parent's."""
        store, key = self.store, question.session or ""
        record = store.get(key)
        if record is None and question.parent and (parent := store.get(question.parent)):
            deciding = (store.get(parent.root) if parent.root else parent) or parent
            record = SessionRecord(root=parent.root or question.parent) if question.is_subagent else deciding
            store.put(key, record, is_narrowed=_is_narrowed(deciding))
        if record and record.root:
            key, record = record.root, store.get(record.root)
        return key, record or SessionRecord()

    async def _list_servers(self, selection: Selection, location: Location, caller: Caller, *, waits: bool) -> None:
        """Lists the servers that have no tools yet for this project. Only a first request waits, and only for those."""
        own, project = [entry for entry in self.inventory.project_entries(location) if entry.server], caller.project
        servers = [*own, *(entry for entry in self.inventory.servers if not entry.project)]
        if unlisted := self._servers.unlisted(project or "", servers):
            shared = [entry for entry in unlisted if not entry.project]
            verdicts = self._loadouts.resolver(selection, location).judge(shared)
            usable = {entry.id for entry, status in verdicts if status in USABLE}
            for entry in (entry for entry in unlisted if entry.id in usable):
                self._servers.checks.start_for_session(entry, caller)
        if waits:
            places = [*((entry.id, None) for entry in own), *((entry.id, project) for entry in servers)]
            await self._bridges.wait(
                lambda: not any(starmap(self._servers.checks.is_awaited, places)), FIRST_LISTING_SECONDS
            )

    def _advance(
        self, question: AskSessionPlan, key: str, before: SessionRecord, location: Location, *, is_first: bool
    ) -> tuple[Selection, SessionRecord]:
        """Locks the scope at the first request, and activates a chosen preset at any. Returns what then applies."""
        record, selection = before, None
        if record.scope is None:
            context = self._loadouts.scope_at(location)
            selection, problem = context.selection, context.scope.problem if context.scope else None
            scope = self.store.keep(selection) if is_first else None
            record = replace(
                record, cwd=location.cwd, project=location.project, scope=scope, problem=problem, active=record.chosen
            )
        if question.moment == "request" and key == question.session:
            record = replace(record, active=record.chosen)
        if record != before and record.scope:
            self._save(key, record)
            if not is_first:
                self.plans_changed.send()
        if record.active:
            return self.store.selection(record.active.selection), record
        return selection or self.store.selection(record.scope or ""), record

    def _plan(self, location: Location, inputs: PlanInputs) -> SessionLoadout:
        """Plans a session, or reuses the plan of one like it. After a change every live session asks again."""
        if self._cached[0] != self._shared_plan.revision:
            self._cached = self._shared_plan.revision, {}
        own = (
            [entry.id for entry in self.inventory.project_entries(location)],
            project_problems(self.inventory, location),
        )
        is_alike = self.inventory.is_state_known and not self.views.varying_at(inputs.project)
        cache, key = self._cached[1], digest([inputs._replace(project="") if is_alike else inputs, own])
        if key not in cache:
            cache[key] = plan_session(self._loadouts, location, inputs)
        return cache[key]

    def _save(self, key: str, record: SessionRecord) -> None:
        self.store.put(key, record, is_narrowed=_is_narrowed(record))


def _is_narrowed(record: SessionRecord) -> bool:
    return bool(record.chosen or record.active) or record.scope not in (None, _NOT_NARROWED)
