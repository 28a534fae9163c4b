"""Holds every suite and resource that is in play, under its id and name, with the state that is in force."""

from collections.abc import Container

from msgspec.structs import replace

from dsh_loadout.catalog.model import Suite
from dsh_loadout.formats.ids import subject_of
from dsh_loadout.formats.stored_state import EMPTY, State
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.harness_servers import harness_servers_of
from dsh_loadout.loadout.naming import name_entries, name_project
from dsh_loadout.loadout.narrowing import EntryIndex
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.harness_patches import HarnessPatches
from dsh_loadout.state.library import Library
from dsh_loadout.state.projects import Projects
from dsh_loadout.state.signals import Signal
from dsh_loadout.state.state_file import StateFile
from dsh_loadout.state.workspaces import Location, Workspaces
from dsh_loadout.wire.kinds import TRAITS
from dsh_loadout.wire.problems import Problem


class Inventory:
    """Owns `entries`: the `shared` ones, which any session can get, and those of every project that has been read.

    `servers` has the valid MCP servers among them, and `per_session` the shared entries of the kinds that are in each
    session's own plan.
    """

    def __init__(
        self, file: StateFile, library: Library, workspaces: Workspaces, patches: HarnessPatches, bridges: Bridges
    ) -> None:
        self.library, self.workspaces, self.projects = library, workspaces, Projects()
        self.state: State = EMPTY
        self.suites: dict[str, Suite] = {}
        self.harness_servers = harness_servers_of({}, [])
        self.entries: dict[str, Entry] = {}
        self.shared: dict[str, Entry] = {}
        self.shared_index = EntryIndex([])
        self.servers: list[Entry] = []
        self.per_session: list[Entry] = []
        self._by_project: dict[str, dict[str, Entry]] = {}
        self._unapproved_suites: set[str] = set()
        self._refresh_problems: dict[str, list[Problem]] = {}
        self._file, self._patches, self._bridges = file, patches, bridges

        # Sent before `rebuilt` and `projects_changed`, so that the owners of tables by id can follow and prune.
        self.entries_replaced: Signal[[]] = Signal()
        self.rebuilt: Signal[[]] = Signal()
        # Sent the ids of the entries that those projects had or have.
        self.projects_changed: Signal[set[str]] = Signal()
        # Sent the entries that switches have touched, and the ids of the suites whose own switches they were.
        self.switched: Signal[list[Entry], set[str]] = Signal()
        # A workspace, a rule, a scope or a preset may have changed.
        self.selections_changed: Signal[[]] = Signal()
        self.refresh_problems_changed: Signal[[]] = Signal()

        library.natives_changed.connect(self.rebuild)
        bridges.mounts_changed.connect(self.rebuild)
        workspaces.reported_changed.connect(self._follow_workspaces)

    @property
    def is_state_known(self) -> bool:
        """Returns false while the state file is damaged and there has never been a good one."""
        return self._file.known

    def adopt(self, state: State, *, have_files_changed: bool) -> None:
        """Puts in force a state whose sources and copies the library has loaded, redoing as little as it can."""
        old, self.state = self.state, state
        self.workspaces.prune(state)
        if not have_files_changed and old is state:
            return
        if not have_files_changed and replace(old, switches=state.switches) == state:
            self._note_switches({subject_of(key) for key, _ in old.switches.items() ^ state.switches.items()})
        elif not have_files_changed and replace(old, rules=state.rules, presets=state.presets) == state:
            self._follow_workspaces()
        else:
            if (old.sources, old.fetched, old.installs) != (state.sources, state.fetched, state.installs):
                self.library.prune(state)
            self.rebuild()

    def rebuild(self) -> None:
        """Names every entry afresh, from what the library, the patch files and the bridges have now."""
        state, library = self.state, self.library
        self.suites = library.suites(state)
        in_order = sorted(state.installs, key=lambda key: state.installs[key].order)
        installed = [(key, self.suites[key]) for key in in_order]
        reports = (bridge.mounts for bridge in self._bridges.connections.values())
        self.harness_servers = harness_servers_of(self._patches.rows, reports)
        self.shared = name_entries(
            library.natives.values(), library.harness, library.user, installed, self.harness_servers, state
        )
        self.shared_index = EntryIndex(self.shared.values())
        self.per_session = [entry for entry in self.shared.values() if TRAITS[entry.resource.kind].is_per_session]
        self._unapproved_suites = {entry.holder for entry in self.shared.values() if not entry.approved}
        self._refresh_problems = {key: kept for key, kept in self._refresh_problems.items() if key in state.sources}
        changed = self.projects.update(set(self.workspaces.known(state)), ())
        self._name_projects(changed.union(self.projects.by_root))
        self.rebuilt.send()

    def visit(self, folder: str, *, afresh: bool = True, session: str | None = None) -> Location:
        """Locates a folder and reads its project. A session's project is followed until the session has ended."""
        location = self.workspaces.locate(folder, self.state)
        if self.projects.note_visit(location, session) or afresh:
            self.update_projects((location.project, location.native) if afresh else ())
        return location

    def update_projects(self, reread: Container[str] = ()) -> None:
        """Reads some projects again, and forgets those that nothing needs. No shared entry is named again."""
        if changed := self.projects.update(set(self.workspaces.known(self.state)), reread):
            before = {key for root in changed for key in self.declared_in(root)}
            self._name_projects(changed)
            self.projects_changed.send(before.union(*map(self.declared_in, changed)))

    def declared_in(self, root: str) -> dict[str, Entry]:
        return self._by_project.get(root, {})

    def project_entries(self, location: Location | None) -> list[Entry]:
        """Returns the entries that a session gets from its project. A skill that the harness loads wins its name."""
        if location is None:
            return []
        native = [entry for entry in self.declared_in(location.native).values() if entry.native]
        taken = {entry.name for entry in native}
        others = (entry for entry in self.declared_in(location.project).values() if not entry.native)
        return native + [
            replace(entry, shadowed=True) if entry.resource.kind == "skills" and entry.name in taken else entry
            for entry in others
        ]

    def entries_at(self, location: Location | None) -> list[Entry]:
        return [*self.project_entries(location), *self.shared.values()]

    def per_session_anywhere(self) -> list[Entry]:
        """Returns `per_session`, with the entries of those kinds from every project."""
        in_projects = (entry for entries in self._by_project.values() for entry in entries.values())
        return [*self.per_session, *(entry for entry in in_projects if TRAITS[entry.resource.kind].is_per_session)]

    def is_listed(self, entry: Entry) -> bool:
        return entry.project is None or entry.project in self.projects.followed

    def has_update(self, suite_id: str) -> bool:
        """Tells whether a suite's source offers other content, or a folder's suite has changed what it runs."""
        library = self.library
        return suite_id in library.updates or (suite_id in self._unapproved_suites and suite_id in library.offered)

    def refresh_problems(self, source_id: str) -> list[Problem]:
        return self._refresh_problems.get(source_id, [])

    def note_refresh(self, source_id: str, problems: list[Problem]) -> None:
        if source_id in self.state.sources and problems != self.refresh_problems(source_id):
            self._refresh_problems[source_id] = problems
            self.refresh_problems_changed.send()

    def _follow_workspaces(self) -> None:
        self.update_projects()
        self.selections_changed.send()

    def _note_switches(self, ids: set[str]) -> None:
        suites = ids & self.suites.keys()
        touched = [self.entries[key] for key in ids if key in self.entries]
        if suites:
            touched += [entry for entry in self.entries.values() if entry.holder in suites]
        self.switched.send(touched, suites)

    def _name_projects(self, roots: set[str]) -> None:
        natives, user = self.library.natives.values(), self.library.user
        for root in sorted(roots):
            if project := self.projects.by_root.get(root):
                self._by_project[root] = name_project(project, natives, user, self.harness_servers, self.state)
            else:
                self._by_project.pop(root, None)
        self.entries = self.shared.copy()
        for entries in self._by_project.values():
            self.entries |= entries
        self.servers = [entry for entry in self.entries.values() if entry.server]
        self.entries_replaced.send()
