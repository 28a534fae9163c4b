"""Lists the known workspaces and their rules, and finds the workspace that a folder belongs to."""

import os
from pathlib import Path
from typing import NamedTuple

from dsh_loadout.formats.stored_state import Rule, State
from dsh_loadout.harness.conventions import project_root
from dsh_loadout.state.scopes import SCOPE_FILE
from dsh_loadout.state.signals import Signal
from dsh_loadout.system.caches import read_cache, write_cache
from dsh_loadout.system.home import Home
from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.bridge_reports import DefaultsApplied, ReportedWorkspace, WorkspacesReport
from dsh_loadout.wire.plans import Defaults
from dsh_loadout.wire.problems import Fault, Problem, Refusal

# The id of a workspace that no harness has is this and then its path.
BY_PATH = "path:"


class Location(NamedTuple):
    """Says where a session works. `root` is its workspace, and `project` the folder whose resources it gets.

    The harness takes its own project skills from `native`, which is the same but for a workspace that is not a
    repository's top.
    """

    cwd: str
    root: str
    project: str
    native: str


class Workspaces:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.reported_changed: Signal[[]] = Signal()
        self.failures_changed: Signal[[]] = Signal()
        self._failures: dict[str, tuple[Rule, list[Problem]]] = {}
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
        cwd = os.path.realpath(folder)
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
        """Returns each workspace's defaults by its path. A rule whose workspace is gone covers nothing."""
        return {
            path: Defaults(key, state.rules[key].agent_preset, state.rules[key].permission_preset)
            for path, workspace in (self.known(state).items() if state.rules else ())
            if (key := self.rule_of(workspace, state))
        }

    def defaults_for(self, cwd: str, state: State) -> Defaults | None:
        """Returns the defaults of the nearest workspace around a folder that has any."""
        by_path = self.defaults(state)
        return next((by_path[path] for path in _upwards(cwd) if path in by_path), None)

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


def real_folder(folder: str) -> str:
    path = os.path.expanduser(folder)
    if not (os.path.isabs(path) and os.path.isdir(path)):
        raise Refusal(Fault.NO_SUCH_FOLDER.at(folder, path=folder), "workspace")
    return os.path.realpath(path)


def _upwards(folder: str) -> list[str]:
    return [folder, *map(str, Path(folder).parents)]
