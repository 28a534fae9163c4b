"""All that one daemon knows. Data flows one way through here: files, library, entries, rows, clients."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout import __version__
from dsh_loadout.catalog.model import Suite
from dsh_loadout.formats.ids import subject_of
from dsh_loadout.formats.redaction import redact, redact_problem
from dsh_loadout.formats.stored_state import EMPTY, ON_DEMAND, State
from dsh_loadout.harness.link import is_loadable, linked_row
from dsh_loadout.harness.mcp_rows import McpRow, read_rows
from dsh_loadout.loadout.builtin_tools import hook_filters
from dsh_loadout.loadout.entries import Entry, resource_id
from dsh_loadout.loadout.harness_servers import harness_servers_of
from dsh_loadout.loadout.naming import name_entries, name_project
from dsh_loadout.loadout.on_demand import OnDemandItem
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.state import page_rows
from dsh_loadout.state.activity import Activity
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.history import History
from dsh_loadout.state.hub import Hub
from dsh_loadout.state.language_servers import LanguageServers
from dsh_loadout.state.library import Library
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.resource_search import ResourceSearch
from dsh_loadout.state.scopes import Scopes
from dsh_loadout.state.server_views import ServerView, ServerViews
from dsh_loadout.state.session_store import SessionStore
from dsh_loadout.state.state_file import StateFile
from dsh_loadout.state.usage import UsageLog
from dsh_loadout.state.workspaces import Location, Workspaces
from dsh_loadout.system.caches import read_cache, write_cache
from dsh_loadout.system.home import Home, shorten
from dsh_loadout.wire.bridge import Epoch, HiddenSkill, Plan, SessionPlan
from dsh_loadout.wire.hooks import HookRun
from dsh_loadout.wire.kinds import TRAITS
from dsh_loadout.wire.live import Changes
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.rows import DaemonRow, ResourceRow, SuiteRow


class Live(NamedTuple):
    """What a live session can call on: the ids of its personas, hooks and language servers, and what is on demand.

    With `may_defer`, any switch may change the latter. `readable` are the servers on demand that have resources.
    """

    place: Location
    acting: list[str]
    may_defer: bool
    on_demand: dict[str, OnDemandItem]
    readable: list[str]


class Planned(NamedTuple):
    plan: SessionPlan
    revision: str
    live: Live


class Console:
    """`state` is the state that clients are shown. Whoever changes it or the library holds `writing`.

    `entries` are the `shared_entries`, which any session can get, and all the `project_entries`, which go by root.
    `actors` are the shared personas, hooks and language servers.
    """

    def __init__(self, home: Home) -> None:
        self.home = home
        self.writing = asyncio.Lock()
        self.pages, self.plans = Hub(Changes), Hub(Plan)
        self.history = History(home.history_file)
        self.file = StateFile(home.state_file, self.history.last_good_state())
        self.library = Library(home)
        self.activity = Activity(self.history, self.pages)
        self.bridges = Bridges(self.pages, self.plans)
        self.servers = McpServers(home, self.bridges, self._publish_server)
        self.usage = UsageLog(home, self._publish_row)
        self.views = ServerViews(self.servers, self.bridges, self.usage)
        self.finder = ResourceSearch(home.model, lambda: self.entries, self.view)
        self.languages = LanguageServers(self.servers, self._publish_row)
        self.hook_runs: dict[str, deque[HookRun]] = {}
        self.actors: list[Entry] = []
        self.live: dict[str, Live] = {}
        # The sessions' plans as of one revision of the shared plan, which every change to them brings.
        self.planned: tuple[int, dict[str, Planned]] = (-1, {})
        self.workspaces = Workspaces(home)
        self.sessions = SessionStore(home)
        self.scopes = Scopes(self.sessions)
        self.state: State = EMPTY
        self.foreign = harness_servers_of({}, [])
        self.suites: dict[str, Suite] = {}
        self.entries: dict[str, Entry] = {}
        self.shared_entries: dict[str, Entry] = {}
        self.project_entries: dict[str, dict[str, Entry]] = {}
        self.watch_problems: dict[str, Problem] = {}
        self.refresh_problems: dict[str, list[Problem]] = {}
        self.on_catalog: Callable[[], None] = lambda: None
        self._link: tuple[bool, list[Problem]] = (False, [])
        self._scans = self._selections = self._hook_runs = 0
        self._unapproved: set[str] = set()
        self._own_rows: dict[str, McpRow] = {}

    async def open(self) -> None:
        await self.library.read_user_folders()
        await self.library.load(self.file.state)
        self.state = self.file.state
        self.history.settle(state=None if self.file.content == self.history.last_good_state() else self.file.content)
        self.read_link()
        self._read_new_workspaces()
        self.publish_catalog()
        self.activity.publish()

    async def reread_state(self) -> None:
        """Takes in an edit of the state file made by anything else. The caller holds `writing`."""
        if self.file.reread():
            await self.library.load(self.file.state)
            self.history.settle(state=self.file.content)
            self.state = self.file.state
            self.publish_catalog()

    def show(self, state: State) -> None:
        """Makes `state`, whose sources and copies the library has loaded, the one that clients see."""
        old, self.state = self.state, state
        if old is state:
            return
        if replace(old, switches=state.switches) == state:
            self._publish_some({subject_of(key) for key, _ in old.switches.items() ^ state.switches.items()})
        elif replace(old, rules=state.rules, presets=state.presets) == state:
            self.publish_workspaces()
        else:
            self._read_new_workspaces()
            self.library.forget_all_but(state)
            self.publish_catalog()

    def view(self, entry: Entry) -> ServerView:
        return self.views.of(entry, self.state)

    def has_update(self, suite_id: str) -> bool:
        """Its source offers other content, or it is read live and has changed what it runs."""
        return suite_id in self.library.updates or (suite_id in self._unapproved and suite_id in self.library.offered)

    def read_link(self) -> bool:
        """Reads the harness's patch files. Returns whether its own servers have changed."""
        before, self._own_rows = self._own_rows, read_rows(self.home)
        try:
            row = linked_row(self.home.patch_file)
            self._link = row is not None and is_loadable(row), []
        except Refusal as refusal:
            self._link = self._link[0], [redact_problem(refusal.problem)]
        return self._own_rows != before

    def publish_catalog(self) -> None:
        state, library = self.state, self.library
        self.suites = library.suites(state)
        in_order = sorted(state.installs, key=lambda key: state.installs[key].order)
        installed = [(key, self.suites[key]) for key in in_order]
        self.foreign = harness_servers_of(self._own_rows, (link.mounts for link in self.bridges.links.values()))
        self.shared_entries = name_entries(
            library.natives.values(), library.harness, library.user, installed, self.foreign, state
        )
        self._unapproved = {entry.holder for entry in self.shared_entries.values() if not entry.approved}
        self.actors = [entry for entry in self.shared_entries.values() if TRAITS[entry.resource.kind].is_per_session]
        self._name_projects(list(self.workspaces.projects))
        self.pages.publish(
            sources={
                key: page_rows.source_row(
                    key,
                    source,
                    library.market(source),
                    self._watch_problem(source.location) + self.refresh_problems.get(key, []),
                )
                for key, source in state.sources.items()
            },
            suites={key: self.suite_row(key) for key in self.suites},
            resources={key: self._row(entry) for key, entry in self.entries.items()},
        )
        self._publish_plan(page_rows.planned(self.shared_entries.values(), state, self.views, {}))
        self.publish_workspaces()

    def visit(self, folder: str, *, afresh: bool = True) -> Location:
        """Where a folder is, with its project read. From then on the project is followed."""
        place, workspaces = self.workspaces.place(folder, self.state), self.workspaces
        self.reread_projects(
            {root for root in (place.project, place.native) if afresh or root not in workspaces.projects}
        )
        return place

    def reread_projects(self, roots: Iterable[str]) -> None:
        """It costs what the projects hold, however large the catalog."""
        changed = [root for root in roots if self.workspaces.read(root)]
        if not changed:
            return
        before = {key for root in changed for key in self.project_entries.get(root, ())}
        self._name_projects(changed)
        after = {key: entry for root in changed for key, entry in self.project_entries[root].items()}
        if before or after:
            kept = {key: row for key, row in self.pages.tables["resources"].items() if key not in before}
            rows = {key: self._row(entry) for key, entry in after.items()}
            self.pages.publish(resources=kept | rows)
        self.publish_workspaces(for_sessions=bool(before or after))

    def publish_workspaces(self, *, for_sessions: bool = True) -> None:
        """Pages, and with `for_sessions` bridges too, ask again for what they show of workspaces and sessions."""
        self._selections += 1
        self.publish_daemon()
        if self.file.known:
            self._keep_for_bridges()
        if for_sessions:
            self.languages.follow(self.entries, self.state)
            self.plans.publish(epoch={"epoch": Epoch("epoch", self._selections)})

    def note_scan(self) -> None:
        """Files were read again and declare what they did, but a document on show may have another text."""
        self._scans += 1
        self.publish_daemon()

    def publish_hook_run(self, key: str, *, is_news: bool) -> None:
        """It is news when its row has gained or lost a problem."""
        self._hook_runs += 1
        self.publish_daemon()
        if is_news:
            self._publish_row(key)

    def publish_daemon(self) -> None:
        own = [
            part.problem
            for part in (self.file, self.history, self.sessions, self.usage, self.servers.secrets)
            if part.problem
        ]
        shelves = [*self.library.user.problems, *self.library.harness.problems, *self._watch_problem("")]
        chosen = self.state.chosen
        row = DaemonRow(
            id="daemon",
            scans=self._scans,
            selections=self._selections,
            hook_runs=self._hook_runs,
            version=__version__,
            home=shorten(self.home.dsh),
            agents_home=shorten(self.home.agents),
            linked=self._link[0],
            restorable=self.file.known and any(problem.code is Fault.STATE_DAMAGED for problem in own),
            settings=replace(
                chosen, **{name: redact(getattr(chosen, name)) for name in ("proxy", "mirror_from", "mirror_to")}
            ),
            changed_settings=sorted(self.state.settings),
            secrets=sorted(self.servers.secrets.values),
            problems=[*own, *self._link[1], *shelves],
        )
        self.pages.publish(daemon={row.id: row})

    def suite_row(self, key: str) -> SuiteRow:
        suite = self.suites[key]
        servers = (self.entries.get(resource_id(key, item)) for item in suite.resources if item.kind == "mcp")
        tokens = sum(self.view(entry).tokens() for entry in servers if entry and entry.server)
        return page_rows.suite_row(key, suite, self.state, self.has_update(key), tokens)

    def _row(self, entry: Entry) -> ResourceRow:
        row = page_rows.resource_row(entry, self.state, self.views)
        if row.kind == "lsp" and row.status == "on":
            diagnosis = last.diagnosis if (last := self.languages.last.get(entry.id)) else None
            return replace(
                row,
                service=self.languages.service(entry),
                problems=row.problems + ([diagnosis.problem] if diagnosis else []),
            )
        if row.kind == "hooks" and (runs := self.hook_runs.get(entry.id)) and runs[0].problem:
            return replace(row, problems=[*row.problems, runs[0].problem])
        return row

    def _publish_row(self, key: str) -> None:
        if key in self.entries:
            self.pages.patch(resources={key: self._row(self.entries[key])})

    def _keep_for_bridges(self) -> None:
        """A harness that cannot reach us applies these rules, and asks before each call that a hook might check."""
        entries = [*self.actors, *(entry for own in self.project_entries.values() for entry in own.values())]
        hooks = (entry for entry in entries if entry.resource.kind == "hooks" and is_usable(entry, self.state.switches))
        write_cache(self.home.guarded_file, hook_filters(hooks).get("PreToolUse"))
        write_cache(self.home.rules_file, self.workspaces.defaults(self.state))

    def _read_new_workspaces(self) -> None:
        for root in self.workspaces.known(self.state).keys() - self.workspaces.projects.keys():
            self.workspaces.read(root)

    def _name_projects(self, roots: list[str]) -> None:
        library = self.library
        for root in roots:
            project = self.workspaces.projects[root]
            self.project_entries[root] = name_project(
                project, library.natives.values(), library.user, self.foreign, self.state
            )
        self.entries = self.shared_entries.copy()
        for entries in self.project_entries.values():
            self.entries |= entries
        self.servers.follow(list(self.entries.values()), self.state, is_whole=True, may_start=self.file.known)
        self._scans += 1
        self.on_catalog()

    def _publish_server(self, key: str) -> None:
        self._publish_some({key})
        self.bridges.moved()

    def _publish_some(self, ids: set[str]) -> None:
        """A switch or a server's news touches only its own rows, however large the catalog."""
        state = self.state
        suites = ids & self.suites.keys()
        touched = [self.entries[key] for key in ids if key in self.entries]
        if suites:
            touched += [entry for entry in self.entries.values() if entry.holder in suites]
        self.servers.follow(touched, state, is_whole=False, may_start=self.file.known)
        self.pages.patch(
            suites={
                key: self.suite_row(key)
                for key in {*suites, *(entry.holder for entry in touched if entry.server and entry.root)}
            },
            resources={entry.id: self._row(entry) for entry in touched},
        )
        shared = [entry for entry in touched if not entry.project]
        self._publish_plan(page_rows.planned(shared, state, self.views, self.plans.tables))
        if any(live.may_defer for live in self.live.values()) or any(
            entry.project or TRAITS[entry.resource.kind].is_per_session or state.switches.get(entry.id) == ON_DEMAND
            for entry in touched
        ):
            self.publish_workspaces()

    def _publish_plan(self, plan: page_rows.PlanTables) -> None:
        if self.file.known:
            # A harness that starts while the daemon cannot be reached reads this.
            write_cache(self.home.hidden_file, sorted(plan["hidden"]))
        else:
            # With no state to go by, what was off stays off.
            plan = {table: {} for table in plan}
            plan["hidden"] = {name: HiddenSkill(name) for name in read_cache(self.home.hidden_file, list[str], [])}
        self.plans.publish(**plan)

    def _watch_problem(self, key: str) -> list[Problem]:
        return [self.watch_problems[key]] if key in self.watch_problems else []
