"""Holds every suite and resource that is in play, under its id and name, with the state that is in force."""

from collections.abc import Container, Mapping, Set
from typing import Any

from msgspec.structs import replace

from dsh_loadout.catalog.model import Suite
from dsh_loadout.catalog.options import as_answered
from dsh_loadout.formats.ids import PROJECT, USER, subject_of
from dsh_loadout.formats.stored_state import EMPTY, Reviewed, State
from dsh_loadout.loadout.approved_guards import guards_by_holder, is_in_force
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.harness_servers import harness_servers_of
from dsh_loadout.loadout.naming import MainCheckout, name_entries, name_project
from dsh_loadout.loadout.narrowing import EntryIndex
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.harness_patches import HarnessPatches
from dsh_loadout.state.library import Library
from dsh_loadout.state.projects import Projects
from dsh_loadout.state.signals import Signal
from dsh_loadout.state.state_file import StateFile
from dsh_loadout.state.workspaces import Location, Workspaces, trusted_main
from dsh_loadout.wire.kinds import TRAITS
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.suites import Option


class Inventory:
    """Owns `entries`: the `shared` ones, which any session can get, and those of every project that has been read.

    `servers` has the valid MCP servers among them, and `per_session` the shared entries of the kinds that are in each
    session's own plan.
    """

    def __init__(
        self, file: StateFile, library: Library, workspaces: Workspaces, patches: HarnessPatches, bridges: Bridges
    ) -> None:
        self.library, self.workspaces = library, workspaces
        self.projects = Projects(library.last_good, self._approved_guards)
        self.state: State = EMPTY
        self.suites: dict[str, Suite] = {}
        self.harness_servers = harness_servers_of({}, [])
        self.entries: dict[str, Entry] = {}
        self.shared: dict[str, Entry] = {}
        self.shared_index = EntryIndex([])
        self.servers: list[Entry] = []
        self.per_session: list[Entry] = []
        self._by_project: dict[str, dict[str, Entry]] = {}
        # The trusted project that each worktree's entries follow.
        self._mains: dict[str, str] = {}
        self._guards: Mapping[str, dict[str, Reviewed]] = {}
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
        self.suites, self._guards = library.suites(state), guards_by_holder(state)
        in_order = sorted(state.installs, key=lambda key: state.installs[key].order)
        installed = [(key, self.suites[key]) for key in in_order]
        reports = (bridge.mounts for bridge in self._bridges.connections.values())
        self.harness_servers = harness_servers_of(self._patches.rows, reports)
        self.shared = name_entries(
            library.natives.values(), library.harness, library.user, installed, self.harness_servers, state
        )
        self.shared_index = EntryIndex(self.shared.values())
        self.per_session = [entry for entry in self.shared.values() if TRAITS[entry.resource.kind].is_per_session]
        self._unapproved_suites = {entry.holder for entry in self.shared.values() if entry.held or not entry.approved}
        self._refresh_problems = {key: kept for key, kept in self._refresh_problems.items() if key in state.sources}
        changed = self.projects.update(set(self.workspaces.known(state)), ())
        self._name_projects(changed.union(self.projects.by_root))
        if self.is_state_known:
            live = (key for key, install in state.installs.items() if not install.copy)
            library.last_good.prune({USER, *live, *(PROJECT + root for root in filter(state.trusts, state.folders))})
        self.rebuilt.send()

    def visit(self, folder: str, *, afresh: bool = True, session: str | None = None) -> Location:
        """Locates a folder and reads its project. A session's project is followed until the session has ended."""
        location = self.workspaces.locate(folder, self.state)
        is_news = self.projects.note_visit(location, session)
        # A folder can become a worktree, or cease to be one, while all that it declares stays the same.
        is_relinked = location.project in self._by_project and self._mains.get(location.project) != location.main
        if is_news or afresh or is_relinked:
            self.update_projects(location.folders_read if afresh else (), {location.project} if is_relinked else set())
        return location

    def update_projects(self, reread: Container[str] = (), rename: Set[str] = frozenset()) -> None:
        """Reads some projects again, and forgets those that nothing needs. No shared entry is named again."""
        if changed := self.projects.update(set(self.workspaces.known(self.state)), reread) | rename:
            changed |= {root for root, main in self._mains.items() if main in changed}
            before = {key for root in changed for key in self.declared_in(root)}
            self._name_projects(changed)
            self.projects_changed.send(before.union(*map(self.declared_in, changed)))

    def declared_in(self, root: str) -> dict[str, Entry]:
        return self._by_project.get(root, {})

    def project_entries(self, location: Location | None) -> list[Entry]:
        """Returns the entries that a session gets from its project, and the guards of those around it.

        A skill that the harness loads wins its name.
        """
        if location is None:
            return []
        native = [entry for entry in self.declared_in(location.native).values() if entry.native]
        taken = {entry.name for entry in native}
        others = (entry for entry in self.declared_in(location.project).values() if not entry.native)
        own = [
            replace(entry, shadowed=True) if entry.resource.kind == "skills" and entry.name in taken else entry
            for entry in others
        ]
        around = (entry for root in location.guarded_by for entry in self.declared_in(root).values())
        return [*native, *own, *filter(is_in_force, around)]

    def entries_at(self, location: Location | None) -> list[Entry]:
        return [*self.project_entries(location), *self.shared.values()]

    def per_session_anywhere(self) -> list[Entry]:
        """Returns `per_session`, with the entries of those kinds from every project."""
        in_projects = (entry for entries in self._by_project.values() for entry in entries.values())
        return [*self.per_session, *(entry for entry in in_projects if TRAITS[entry.resource.kind].is_per_session)]

    def is_listed(self, entry: Entry) -> bool:
        return entry.project is None or entry.project in self.projects.followed

    def options_of(self, suite_id: str) -> list[Option]:
        """Returns a suite's options. One whose answer the user has moved to the store counts as sensitive."""
        install = self.state.installs.get(suite_id)
        return as_answered(suite_id, self.suites[suite_id].options, install.options if install else {})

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

    def _approved_guards(self, root: str) -> list[Any]:
        """Returns the declarations of the guards that were approved for a project, or for its main checkout."""
        roots = filter(None, [root, trusted_main(self.state, root)]) if self._guards else ()
        reviews = (review for each in roots for review in self._guards.get(PROJECT + each, {}).values())
        return [review.guard.declaration for review in reviews if review.guard]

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
        state, library, projects = self.state, self.library, self.projects.by_root
        for root in roots:
            self._mains.pop(root, None)
            if root not in projects:
                self._by_project.pop(root, None)
            elif main := trusted_main(state, root):
                self._mains[root] = main
        # A worktree's entries follow from those of its main checkout.
        for root in sorted(roots & projects.keys(), key=lambda root: (root in self._mains, root)):
            main = self._mains.get(root)
            self._by_project[root] = name_project(
                projects[root],
                library.natives.values(),
                library.user,
                self.harness_servers,
                state,
                self._guards.get(PROJECT + root, {}),
                MainCheckout(main, self.declared_in(main)) if main else None,
            )
            if state.trusts(root):
                library.last_good.keep(PROJECT + root, projects[root].others)
        listed = self.workspaces.listed_worktrees = {}
        for root in filter(state.trusts, projects):
            for worktree in projects[root].worktrees:
                listed.setdefault(worktree, []).append(root)
        self.entries = self.shared.copy()
        for entries in self._by_project.values():
            self.entries |= entries
        self.servers = [entry for entry in self.entries.values() if entry.server]
        self.entries_replaced.send()
