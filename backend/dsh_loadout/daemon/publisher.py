"""Turns every change into rows for pages and bridges. Nothing else publishes: the owners of tables only signal."""

from collections.abc import Iterable

from msgspec.structs import replace

from dsh_loadout import __version__
from dsh_loadout.daemon.watches import USER_FOLDERS, Watches
from dsh_loadout.formats.redaction import redact
from dsh_loadout.formats.stored_state import ON_DEMAND
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.sessions.fallback_files import keep_guards_and_rules, keep_hidden_skills, plan_without_state
from dsh_loadout.sessions.hook_runner import HookRunner
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.sessions.shared_plan import PlanTables, plan_tables
from dsh_loadout.state.activity import Activity
from dsh_loadout.state.harness_patches import HarnessPatches
from dsh_loadout.state.hub import Hub
from dsh_loadout.state.language_servers import LanguageServers
from dsh_loadout.state.page_rows import resource_row, source_row, suite_row
from dsh_loadout.state.reloader import Reloader
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.state.state_file import StateFile
from dsh_loadout.system.home import Home, shorten
from dsh_loadout.wire.kinds import TRAITS
from dsh_loadout.wire.plans import Epoch
from dsh_loadout.wire.problems import Fault, has_error
from dsh_loadout.wire.rows import DaemonRow, HarnessRow, ResourceRow, Row


class Publisher:
    """Publishes at once, so that an operation can wait for the bridges to confirm what it has just done."""

    def __init__(
        self,
        *,
        home: Home,
        pages: Hub,
        shared_plan: Hub,
        state_file: StateFile,
        patches: HarnessPatches,
        reloader: Reloader,
        watches: Watches,
        activity: Activity,
        views: ServerViews,
        languages: LanguageServers,
        sessions: LiveSessions,
        hooks: HookRunner,
    ) -> None:
        self._home, self._pages, self._shared_plan = home, pages, shared_plan
        self._state_file, self._patches, self._reloader, self._watches = state_file, patches, reloader, watches
        self._activity, self._inventory, self._views = activity, views.inventory, views
        self._languages, self._sessions, self._hooks = languages, sessions, hooks
        # Pages read their details again when one of these goes up.
        self._scans = self._selections = self._hook_runs = 0

    def start(self) -> None:
        """Publishes everything, and from then on each change."""
        inventory, views = self._inventory, self._views
        inventory.rebuilt.connect(self._publish_inventory)
        inventory.projects_changed.connect(self._publish_projects)
        inventory.switched.connect(self._publish_entries)
        inventory.selections_changed.connect(self._publish_selections)
        inventory.refresh_problems_changed.connect(self._publish_sources)
        inventory.workspaces.reported_changed.connect(self._publish_selections)
        inventory.workspaces.failures_changed.connect(self._publish_workspaces)
        views.servers.changed.connect(self._publish_server)
        views.bridges.changed.connect(self._publish_harnesses)
        views.secrets.changed.connect(self._publish_status)
        views.servers.grants.changed.connect(self._publish_status)
        views.usage.changed.connect(self._publish_row)
        self._languages.changed.connect(self._publish_row)
        self._hooks.ran.connect(self._publish_hook_run)
        self._sessions.plans_changed.connect(self._publish_selections)
        self._sessions.store.recent_changed.connect(self._publish_workspaces)
        self._activity.changed.connect(self._publish_operations)
        self._reloader.rescanned.connect(self._publish_scan)
        self._watches.problems_changed.connect(self._publish_sources)
        self._watches.problems_changed.connect(self._publish_status)
        self._publish_harnesses()
        self._publish_inventory()
        self._publish_operations()

    def _publish_inventory(self) -> None:
        inventory = self._inventory
        self._scans += 1
        self._publish_sources()
        self._pages.publish(
            suites={key: suite_row(self._views, key) for key in inventory.suites},
            resources=self._rows(inventory.entries.values()),
        )
        self._publish_plan(plan_tables(inventory.shared.values(), self._views, {}))
        self._publish_selections()

    def _publish_projects(self, ids: set[str]) -> None:
        self._scans += 1
        if not ids:
            self._publish_workspaces()
            return
        kept = {key: row for key, row in self._pages.tables["resources"].items() if key not in ids}
        self._pages.publish(resources=kept | self._rows(filter(None, map(self._inventory.entries.get, sorted(ids)))))
        self._publish_selections()

    def _publish_entries(self, entries: list[Entry], suites: set[str]) -> None:
        """Publishes only these entries' rows, so that a switch costs the same however large the catalog is."""
        suites = suites | {entry.holder for entry in entries if entry.server and entry.root}
        rows, before = self._rows(entries), self._pages.tables["resources"]
        self._pages.patch(suites={key: suite_row(self._views, key) for key in suites}, resources=rows)
        shared = [entry for entry in entries if not entry.project]
        self._publish_plan(plan_tables(shared, self._views, self._shared_plan.tables))
        switches = self._inventory.state.switches
        caches = self._views.servers.caches
        has_news = any(_trouble_of(row) != _trouble_of(before.get(key)) for key, row in rows.items())
        if (
            has_news
            or self._sessions.may_have_on_demand()
            or any(
                (entry.server and (entry.server.runs_project_code or caches[entry.id].has_varied))
                or entry.project
                or TRAITS[entry.resource.kind].is_per_session
                or switches.get(entry.id) == ON_DEMAND
                for entry in entries
            )
        ):
            self._publish_selections()

    def _publish_server(self, key: str) -> None:
        if entry := self._inventory.entries.get(key):
            self._publish_entries([entry], set())

    def _publish_row(self, key: str) -> None:
        if entry := self._inventory.entries.get(key):
            self._pages.patch(resources=self._rows([entry]))

    def _publish_hook_run(self, key: str, has_row_changed: bool) -> None:
        self._hook_runs += 1
        self._publish_status()
        if has_row_changed:
            self._publish_row(key)

    def _publish_scan(self) -> None:
        self._scans += 1
        self._publish_status()

    def _publish_workspaces(self) -> None:
        """Makes pages ask again for what they show of workspaces and sessions."""
        self._selections += 1
        self._publish_status()

    def _publish_selections(self) -> None:
        """Makes pages ask again about workspaces, and bridges about each session's plan."""
        self._publish_workspaces()
        keep_guards_and_rules(self._home, self._inventory)
        self._shared_plan.publish(epoch={"epoch": Epoch("epoch", self._selections)})

    def _publish_plan(self, plan: PlanTables) -> None:
        if self._inventory.is_state_known:
            keep_hidden_skills(self._home, plan)
        else:
            plan = plan_without_state(self._home, plan)
        self._shared_plan.publish(**plan)

    def _publish_sources(self) -> None:
        inventory = self._inventory
        rows = {}
        for key, source in inventory.state.sources.items():
            problems = self._watches.problems_of(source.location) + inventory.refresh_problems(key)
            rows[key] = source_row(key, source, inventory.library.market(source), problems)
        self._pages.publish(sources=rows)

    def _publish_operations(self) -> None:
        self._pages.publish(operations=self._activity.rows())

    def _publish_harnesses(self) -> None:
        hellos = {key: bridge.hello for key, bridge in self._views.bridges.connections.items()}
        self._pages.publish(
            harnesses={key: HarnessRow(key, hello.profile, hello.version, hello.pid) for key, hello in hellos.items()}
        )

    def _publish_status(self) -> None:
        state, library, secrets = self._inventory.state, self._inventory.library, self._views.secrets
        grants = self._views.servers.grants
        stores = (self._state_file, self._activity.history, self._sessions.store, self._views.usage, secrets, grants)
        problems = [store.problem for store in stores if store.problem]
        settings = state.chosen
        addresses = {name: redact(getattr(settings, name)) for name in ("proxy", "mirror_from", "mirror_to")}
        row = DaemonRow(
            id="daemon",
            scans=self._scans,
            selections=self._selections,
            hook_runs=self._hook_runs,
            version=__version__,
            home=shorten(self._home.dsh),
            agents_home=shorten(self._home.agents),
            linked=self._patches.is_linked,
            restorable=self._state_file.known and any(problem.code is Fault.STATE_DAMAGED for problem in problems),
            settings=replace(settings, **addresses),
            changed_settings=sorted(state.settings),
            sign_ins=len(grants.sign_ins()),
            key_place=secrets.key.place() if secrets.names or grants.sign_ins() else None,
            secrets=sorted(secrets.names),
            problems=[
                *problems,
                *self._patches.problems,
                *library.user.problems,
                *library.harness.problems,
                *self._watches.problems_of(USER_FOLDERS),
            ],
        )
        self._pages.publish(daemon={row.id: row})

    def _rows(self, entries: Iterable[Entry]) -> dict[str, ResourceRow]:
        return {entry.id: self._row(entry) for entry in entries if self._inventory.is_listed(entry)}

    def _row(self, entry: Entry) -> ResourceRow:
        row = resource_row(self._views, entry)
        if row.kind == "lsp" and row.status == "on":
            diagnosis = last.diagnosis if (last := self._languages.last.get(entry.id)) else None
            problems = [*row.problems, diagnosis.problem] if diagnosis else row.problems
            return replace(row, service=self._languages.service(entry), problems=problems)
        if row.kind == "hooks" and (runs := self._hooks.runs_of(entry.id)) and runs[0].problem:
            return replace(row, problems=[*row.problems, runs[0].problem])
        return row


def _trouble_of(row: Row | None) -> object:
    """Returns the part of a server's row that its sessions' notices depend on."""
    if isinstance(row, ResourceRow) and row.kind == "mcp" and has_error(row.problems):
        return row.status, row.enabled, row.problems
    return None
