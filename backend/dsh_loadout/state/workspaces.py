"""Lists the known workspaces and their rules, and finds the workspace that a folder belongs to."""

import os
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.ids import PROJECT, make_id, parse_id
from dsh_loadout.formats.stored_state import KnownFolder, Rule, State
from dsh_loadout.harness.conventions import project_root
from dsh_loadout.state.scopes import SCOPE_FILE
from dsh_loadout.state.signals import Signal
from dsh_loadout.system.caches import read_cache, write_cache
from dsh_loadout.system.home import Home
from dsh_loadout.system.reading import is_inside
from dsh_loadout.system.worktrees import is_submodule, main_checkout
from dsh_loadout.wire.bridge_reports import DefaultsApplied, ReportedWorkspace, WorkspacesReport
from dsh_loadout.wire.plans import Defaults
from dsh_loadout.wire.problems import Fault, Problem, Refusal

# The id of a workspace that no harness has is this and then its path.
BY_PATH = "path:"


class Place(NamedTuple):
    """Holds a folder that stands for a session's own in another checkout, and the `root` of its workspace."""

    cwd: str
    root: str


class Location(NamedTuple):
    """Says where a session works. `root` is its workspace, and `project` the folder whose resources it gets.

    The harness takes its own project skills from `native`, which is the same but for a workspace that is not a
    repository's top.

    In a git worktree, `main` is the trusted project that `project` is a copy of. `outer` has the places, nearest first,
    from which a worktree or a submodule of a trusted project takes its scope and hook switches. `guarded_by` has the
    other trusted projects whose guards apply.
    """

    cwd: str
    root: str
    project: str
    native: str
    main: str | None = None
    outer: tuple[Place, ...] = ()
    guarded_by: tuple[str, ...] = ()

    @property
    def folders_read(self) -> list[str]:
        return [self.project, self.native, *filter(None, [self.main]), *self.guarded_by]


class Workspaces:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.reported_changed: Signal[[]] = Signal()
        self.failures_changed: Signal[[]] = Signal()
        self._failures: dict[str, tuple[Rule, list[Problem]]] = {}
        # The trusted projects that list each folder as their worktree. The inventory keeps it up to date.
        self.listed_worktrees: dict[str, list[str]] = {}
        # Kept between runs, so that every profile and the command line see the same workspaces.
        self.reported = read_cache(home.workspaces_file, WorkspacesReport, WorkspacesReport([], [], [], []))

    def learn(self, report: WorkspacesReport) -> None:
        if report != self.reported:
            self.reported = report
            write_cache(self._home.workspaces_file, report)
            self.reported_changed.send()

    def known(self, state: State) -> dict[str, ReportedWorkspace]:
        """Returns the harness's workspaces, and the folders that were added, trusted or given a rule, by path."""
        chosen = [*state.folders, *(rule.path for key, rule in state.rules.items() if key.startswith(BY_PATH))]
        known = {workspace.path: workspace for workspace in self.reported.workspaces}
        for path in chosen:
            known.setdefault(path, ReportedWorkspace(BY_PATH + path, path, os.path.basename(path) or path))
        return known

    def locate(self, folder: str, state: State) -> Location:
        own = self._locate_alone(os.path.realpath(folder), state)
        if not state.folders:
            return own
        related = _related_folders(own.cwd, own.native)
        # Only what is a part of a trusted project takes anything from the checkout that it belongs to.
        while related and not any(map(state.trusts, _upwards(related[-1]))):
            related.pop()
        outer = tuple(Place(path, self._locate_alone(path, state).root) for path in related)
        # No file that the model can plant or delete in a folder takes it away from the trusted projects around it.
        around = [path for start in (own.cwd, *related) for path in _upwards(start)]
        around += [main for path in around for main in self.listed_worktrees.get(path, ())]
        main = trusted_main(state, own.project)
        guarded_by = (path for path in dict.fromkeys(around) if state.trusts(path) and path not in (own.project, main))
        return own._replace(main=main, outer=outer, guarded_by=tuple(guarded_by))

    def _locate_alone(self, cwd: str, state: State) -> Location:
        native = str(project_root(cwd))
        in_repository = os.path.exists(os.path.join(native, ".git"))
        reported = {workspace.path for workspace in self.reported.workspaces}
        workspaces = (
            path for path in _upwards(cwd) if path in reported or (path in state.folders and state.folders[path].added)
        )
        root = next(workspaces, None)
        if root is None:
            around = [] if in_repository else _upwards(cwd)
            marked = (
                path for path in around if path in state.folders or os.path.lexists(os.path.join(path, SCOPE_FILE))
            )
            root = next(marked, native)
        # A repository inside a workspace is a project of its own, which the workspace's trust does not cover.
        return Location(cwd, root, native if in_repository and is_inside(native, root) else root, native)

    def rule_of(self, workspace: ReportedWorkspace, state: State) -> str | None:
        return next((key for key in (workspace.id, BY_PATH + workspace.path) if key in state.rules), None)

    def defaults(self, state: State) -> dict[str, Defaults]:
        """Returns the defaults of each workspace, and of each worktree that has a trusted project's, by path."""
        by_path = self._own_defaults(state)
        inherited = {path: self.defaults_for(path, state) for path in self.listed_worktrees} if by_path else {}
        return {path: defaults for path, defaults in inherited.items() if defaults} | by_path

    def defaults_for(self, cwd: str, state: State) -> Defaults | None:
        """Returns the defaults of the nearest workspace around a folder that has any.

        From the top of a trusted project's worktree, the search goes on in the main checkout.
        """
        if not (by_path := self._own_defaults(state)):
            return None
        starts = [cwd, *(place.cwd for place in self.locate(cwd, state).outer)]
        inside = [path for start in starts for path in _upwards(start) if is_inside(path, str(project_root(start)))]
        paths = [*inside, *(path for start in reversed(starts) for path in _upwards(start))]
        return next((by_path[path] for path in paths if path in by_path), None)

    def _own_defaults(self, state: State) -> dict[str, Defaults]:
        """Returns each workspace's defaults by its path. A rule whose workspace is gone covers nothing."""
        return {
            path: Defaults(key, state.rules[key].agent_preset, state.rules[key].permission_preset)
            for path, workspace in (self.known(state).items() if state.rules else ())
            if (key := self.rule_of(workspace, state))
        }

    def note_rule_failures(self, report: DefaultsApplied, state: State) -> None:
        failures = [
            Fault.PRESET_FAILED.at(name, name=name, reason=reason.rstrip("."))
            for name, reason in report.failures.items()
        ]
        if report.rule in state.rules and failures != self.rule_failures(report.rule):
            self._failures[report.rule] = state.rules[report.rule], failures
            self.failures_changed.send()

    def rule_failures(self, key: str) -> list[Problem]:
        """Returns what went wrong when a rule was last applied to a session."""
        return self._failures[key][1] if key in self._failures else []

    def prune(self, state: State) -> None:
        """Forgets the failures of rules that have changed or gone."""
        self._failures = {key: kept for key, kept in self._failures.items() if state.rules.get(key) == kept[0]}


def is_trusted(state: State, location: Location) -> bool:
    """Tells whether a location's project is trusted, by itself or as a worktree of one that is."""
    return state.trusts(location.project) or (location.main is not None and state.trusts(location.main))


def trusted_main(state: State, project: str) -> str | None:
    """Returns the trusted project of which `project` is the copy in a linked git worktree."""
    twin = _in_main_checkout(project, str(project_root(project))) if state.folders else None
    return twin if twin and state.trusts(twin) else None


def hooks_off_at(state: State, location: Location) -> list[str]:
    """Returns the hooks that are switched off at a location, with those that are off where it takes them from."""
    off = [key for root in _switch_roots(location) for key in _hooks_off(state, root)]
    off += [key for root in location.guarded_by for key in _hooks_off(state, root) if _is_of(key, root)]
    if location.main:
        off += [_moved(key, location.project) for key in off if _is_of(key, location.main)]
    return list(dict.fromkeys(off))


def with_hooks_off(state: State, location: Location, wanted: list[str]) -> State:
    """Switches hooks off in a location's own workspace, and on in whichever workspace has them off."""
    before = hooks_off_at(state, location)
    on = set(before).difference(wanted)
    if location.main:
        on |= {_moved(key, location.main) for key in on if _is_of(key, location.project)}
    folders = dict(state.folders)
    roots = _switch_roots(location)
    for root in dict.fromkeys([*roots, *location.guarded_by]):
        is_whole = root in roots
        off = [key for key in _hooks_off(state, root) if key not in on or not (is_whole or _is_of(key, root))]
        off += [key for key in wanted if key not in before] if root == location.root else []
        if off != _hooks_off(state, root):
            folders[root] = replace(state.folders.get(root, KnownFolder()), hooks_off=off)
    return replace(state, folders=folders)


def real_folder(folder: str) -> str:
    path = os.path.expanduser(folder)
    if not (os.path.isabs(path) and os.path.isdir(path)):
        raise Refusal(Fault.NO_SUCH_FOLDER.at(folder, path=folder), "workspace")
    return os.path.realpath(path)


def _related_folders(cwd: str, top: str) -> list[str]:
    """Returns what stands for a folder in the checkouts that its own is a worktree or a submodule of, nearest first."""
    related: list[str] = []
    while os.path.lexists(os.path.join(top, ".git")):
        parent = os.path.dirname(top)
        step = _in_main_checkout(cwd, top)
        if step is None and is_submodule(top, str(project_root(parent))):
            step = parent
        if step is None or step in related:
            break
        related.append(cwd := step)
        top = str(project_root(cwd))
    return related


def _in_main_checkout(folder: str, top: str) -> str | None:
    main = main_checkout(top)
    return main and os.path.normpath(os.path.join(main, os.path.relpath(folder, top)))


def _switch_roots(location: Location) -> list[str]:
    return [location.root, *(place.root for place in location.outer)]


def _hooks_off(state: State, root: str) -> list[str]:
    return state.folders.get(root, KnownFolder()).hooks_off


def _is_of(key: str, project: str) -> bool:
    return parse_id(key).holder == PROJECT + project


def _moved(key: str, project: str) -> str:
    return make_id("hooks", PROJECT + project, parse_id(key).name)


def _upwards(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders
