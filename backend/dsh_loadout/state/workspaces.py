"""The workspaces that we know of, the one that a folder belongs to, and what their projects declare."""

import os
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.catalog.project import Project, read_project
from dsh_loadout.formats.stored_state import State
from dsh_loadout.harness.conventions import project_root
from dsh_loadout.state.scopes import SCOPE_FILE
from dsh_loadout.system.caches import read_cache, write_cache
from dsh_loadout.system.home import Home
from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.bridge import Defaults, ReportedWorkspace, WorkspacesReport
from dsh_loadout.wire.problems import UNPARSED, Fault, Problem, Refusal

# The id of a workspace that no harness has is this and then its path.
BY_PATH = "path:"


class Location(NamedTuple):
    """Where a session works. `root` is its workspace, and `project` the folder whose resources it gets.

    The harness takes its own project skills from `native`, which is the same but for a workspace that is not a
    repository's top.
    """

    cwd: str
    root: str
    project: str
    native: str


class Workspaces:
    """`failures` has what went wrong when each rule was last applied."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self.projects: dict[str, Project] = {}
        self.failures: dict[str, list[Problem]] = {}
        # Kept between runs, so that every profile and the command line see the same workspaces.
        self.reported = read_cache(home.workspaces_file, WorkspacesReport, WorkspacesReport([], [], [], []))

    def learn(self, places: WorkspacesReport) -> bool:
        """Returns whether the report is news."""
        if places == self.reported:
            return False
        self.reported = places
        write_cache(self._home.workspaces_file, places)
        return True

    def known(self, state: State) -> dict[str, ReportedWorkspace]:
        """By path: the harness's, and the folders that the user has added, trusted or given a rule."""
        own = [*state.folders, *(rule.path for key, rule in state.rules.items() if key.startswith(BY_PATH))]
        known = {workspace.path: workspace for workspace in self.reported.workspaces}
        for path in own:
            known.setdefault(path, ReportedWorkspace(BY_PATH + path, path, os.path.basename(path) or path))
        return known

    def place(self, folder: str, state: State) -> Location:
        cwd = os.path.realpath(folder)
        native = str(project_root(cwd))
        in_repository = os.path.exists(os.path.join(native, ".git"))
        roots = {workspace.path for workspace in self.reported.workspaces}
        roots.update(path for path, known in state.folders.items() if known.added)
        root = next((path for path in _upwards(cwd) if path in roots), None)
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
        """By path. A rule whose workspace is gone covers nothing."""
        return {
            path: Defaults(key, state.rules[key].agent_preset, state.rules[key].permission_preset)
            for path, workspace in (self.known(state).items() if state.rules else ())
            if (key := self.rule_of(workspace, state))
        }

    def defaults_for(self, cwd: str, state: State) -> Defaults | None:
        """The most specific."""
        by_path = self.defaults(state)
        return next((by_path[path] for path in _upwards(cwd) if path in by_path), None)

    def read(self, root: str) -> bool:
        """Returns whether the project is new, or has changed. A file that is mid-edit keeps what it last declared."""
        before, project = self.projects.get(root), read_project(root)
        broken = {problem.location for problem in project.problems if problem.code in UNPARSED}
        if before and (kept := [resource for resource in before.others if resource.path in broken]):
            approval_hashes = before.approval_hashes | project.approval_hashes
            project = replace(
                project, others=project.others + kept, approval_hashes=approval_hashes, scripts=before.scripts
            )
        self.projects[root] = project
        return project != before


def real_folder(folder: str) -> str:
    path = os.path.expanduser(folder)
    if not (os.path.isabs(path) and os.path.isdir(path)):
        raise Refusal(Fault.NO_SUCH_FOLDER.at(folder, path=folder), "workspace")
    return os.path.realpath(path)


def _upwards(folder: str) -> list[str]:
    return [folder, *map(str, Path(folder).parents)]
