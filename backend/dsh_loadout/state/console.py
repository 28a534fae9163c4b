"""All that one daemon knows. Data flows one way through here: files, library, entries, rows, clients."""

import asyncio
import contextlib
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from dsh_loadout import __version__
from dsh_loadout.catalog.model import Suite
from dsh_loadout.formats.redaction import redact_problem
from dsh_loadout.harness.link import is_loadable, linked_row
from dsh_loadout.harness.mcp_rows import OwnRow, read_rows
from dsh_loadout.state import tables
from dsh_loadout.state.activity import Activity
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.entries import Entry, name_entries
from dsh_loadout.state.foreign import foreign_servers
from dsh_loadout.state.history import History
from dsh_loadout.state.hub import Hub
from dsh_loadout.state.library import Library
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.state.servers import Servers
from dsh_loadout.state.statefile import StateFile
from dsh_loadout.state.stored import EMPTY, State, parse_tool_key
from dsh_loadout.system.home import Home, shorten
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.bridge import HiddenSkill, Plan
from dsh_loadout.wire.live import Changes
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.rows import DaemonRow


class Console:
    """`state` is the state that clients are shown. Whoever changes it or the library holds `writing`."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.writing = asyncio.Lock()
        self.pages, self.plans = Hub(Changes), Hub(Plan)
        self.history = History(home.history_file)
        self.file = StateFile(home.state_file, self.history.last_good_state())
        self.library = Library(home)
        self.activity = Activity(self.history, self.pages)
        self.bridges = Bridges(self.pages, self.plans)
        self.servers = Servers(home, self.bridges, self._publish_server)
        self.views = ServerViews(self.servers, self.bridges)
        self.state: State = EMPTY
        self.foreign = foreign_servers({}, [])
        self.suites: dict[str, Suite] = {}
        self.entries: dict[str, Entry] = {}
        self.watch_problems: dict[str, Problem] = {}
        self.on_catalog: Callable[[], None] = lambda: None
        self._link: tuple[bool, list[Problem]] = (False, [])
        self._scans = 0
        self._own_rows: dict[str, OwnRow] = {}
        self._hidden: list[str] = []
        with contextlib.suppress(OSError, msgspec.DecodeError):
            self._hidden = msgspec.json.decode(home.hidden_file.read_bytes(), type=list[str])

    async def open(self) -> None:
        await self.library.read_shelves()
        await self.library.load(self.file.state)
        self.state = self.file.state
        self.history.settle(state=self.file.content)
        self.read_link()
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
        if replace(old, switches=state.switches) == state:
            flipped = old.switches.keys() ^ state.switches.keys()
            self._publish_some({tool[0] if (tool := parse_tool_key(key)) else key for key in flipped})
        else:
            self.library.forget_all_but(state)
            self.publish_catalog()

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
        self.foreign = foreign_servers(self._own_rows, (link.mounts for link in self.bridges.links.values()))
        self.entries = name_entries(
            library.natives.values(), library.harness, library.user, installed, self.foreign, state
        )
        self.servers.follow(list(self.entries.values()), state, is_whole=True, may_start=self.file.known)
        self._scans += 1
        self.on_catalog()
        self.pages.publish(
            sources={
                key: tables.source_row(key, source, library.market(source), self._watch_problem(source.location))
                for key, source in state.sources.items()
            },
            suites={key: tables.suite_row(key, suite, state) for key, suite in self.suites.items()},
            resources={key: tables.resource_row(entry, state, self.views) for key, entry in self.entries.items()},
        )
        self.publish_daemon()
        self._publish_plan(tables.planned(self.entries.values(), state, self.views, {}))

    def publish_daemon(self) -> None:
        own = [
            problem for problem in (self.file.problem, self.history.problem, self.servers.secrets.problem) if problem
        ]
        shelves = [*self.library.user.problems, *self.library.harness.problems, *self._watch_problem("")]
        row = DaemonRow(
            id="daemon",
            scans=self._scans,
            version=__version__,
            home=shorten(self.home.dsh),
            agents_home=shorten(self.home.agents),
            linked=self._link[0],
            restorable=self.file.known and any(problem.code is Fault.STATE_DAMAGED for problem in own),
            settings=self.state.chosen,
            secrets=sorted(self.servers.secrets.values),
            problems=[*own, *self._link[1], *shelves],
        )
        self.pages.publish(daemon={row.id: row})

    def _publish_server(self, key: str) -> None:
        self._publish_some({key})

    def _publish_some(self, ids: set[str]) -> None:
        """A switch or a server's news touches only its own rows, however large the catalog."""
        state = self.state
        suites = {key: self.suites[key] for key in ids if key in self.suites}
        touched = [self.entries[key] for key in ids if key in self.entries]
        if suites:
            touched += [entry for entry in self.entries.values() if entry.holder in suites]
        self.servers.follow(touched, state, is_whole=False, may_start=self.file.known)
        self.pages.patch(
            suites={key: tables.suite_row(key, suite, state) for key, suite in suites.items()},
            resources={entry.id: tables.resource_row(entry, state, self.views) for entry in touched},
        )
        self._publish_plan(tables.planned(touched, state, self.views, self.plans.tables))

    def _publish_plan(self, plan: tables.PlanTables) -> None:
        if not self.file.known:
            # With no state to go by, what was off stays off.
            plan = {table: {} for table in plan}
            plan["hidden"] = {name: HiddenSkill(name) for name in self._hidden}
        if (hidden := sorted(plan["hidden"])) != self._hidden:
            # A harness that starts while the daemon cannot be reached reads this.
            with contextlib.suppress(Refusal):
                write_atomically(self.home.hidden_file, msgspec.json.encode(hidden), durable=False)
                self._hidden = hidden
        self.plans.publish(**plan)

    def _watch_problem(self, key: str) -> list[Problem]:
        return [self.watch_problems[key]] if key in self.watch_problems else []
