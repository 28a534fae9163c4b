"""Finds the sandbox for a hook or a server that runs a project's files, which the model can write."""

import os
import shutil
from collections.abc import Iterable

from dsh_loadout.formats.hooks import Hook
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.stored_state import KnownFolder, State
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.placement import HookReach, reach_of_hook
from dsh_loadout.state.bridges import Bridges, Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.session_store import SessionStore
from dsh_loadout.state.workspaces import trusted_main
from dsh_loadout.system.environment import holder_of, outside_of
from dsh_loadout.system.home import Home
from dsh_loadout.system.processes import locate
from dsh_loadout.system.reading import is_inside
from dsh_loadout.system.sandbox import Sandbox, with_caches, with_visible, workspace_sandbox
from dsh_loadout.wire.problems import Fault, Refusal

ANSWER_SECONDS = 5


def is_let_out(state: State, entry: Entry, project: str) -> bool:
    """Tells whether the user has let this very declaration out of the sandbox, in this project."""
    return state.folders.get(project, KnownFolder()).let_out.get(entry.id) == digest(entry.resource.declaration)


def is_trusted(inventory: Inventory, project: str) -> bool:
    """Tells whether a project is trusted, by itself or as a worktree of one that is."""
    return inventory.state.trusts(project) or trusted_main(inventory.state, project) is not None


def exposing_workspace(state: State, entry: Entry, workspaces: Iterable[str]) -> str | None:
    """Returns a hook's project, or the one of `workspaces` that shares files with its suite's live folder."""
    if entry.project:
        return entry.project
    if not entry.root or state.installs[entry.holder].copy:
        return None
    root = os.path.realpath(entry.root)
    return next((each for each in workspaces if is_inside(root, each) or is_inside(each, root)), None)


def reach_of(entry: Entry, hook: Hook) -> HookReach:
    return reach_of_hook(hook.command, None if hook.args is None else tuple(hook.args), entry.root)


class Sandboxes:
    def __init__(self, home: Home, inventory: Inventory, bridges: Bridges, sessions: SessionStore) -> None:
        self._home, self._inventory, self._bridges, self._sessions = home, inventory, bridges, sessions

    def writable(self, project: str | None) -> frozenset[str]:
        """Returns the folders in which a model works: the caller's project, every workspace, and earlier sessions'."""
        known = self._inventory.workspaces.known(self._inventory.state)
        return frozenset(filter(None, [project, *known, *self._sessions.projects]))

    def holder_of_any(self, paths: Iterable[str], project: str | None) -> str | None:
        """Returns the workspace in which a model can write one of these files, whichever session is to run it."""
        folders = self.writable(project)
        holders = (holder_of(folders, path) for path in paths)
        # A model that works in the user's own folder can change the declaration itself.
        return next((each for each in holders if each and not is_inside(str(self._home.agents), each)), None)

    def exposure_of_hook(
        self, entry: Entry, hook: Hook, project: str | None, environment: Environment | None = None
    ) -> str | None:
        """Returns the workspace whose files a hook runs, when it is run for a project."""
        state, reach = self._inventory.state, reach_of(entry, hook)
        if project and (
            exposing_workspace(state, entry, [project])
            or reach.runs_project_code
            or self._needs_projects_program(reach.commands, project, environment)
        ):
            return entry.project or project
        live = [entry.root] if entry.root and not state.installs[entry.holder].copy else []
        return self.holder_of_any(filter(os.path.isabs, [*live, *reach.files]), project)

    def _needs_projects_program(self, commands: list[str], project: str, environment: Environment | None) -> bool:
        """Tells whether the PATH has one of these only in a workspace, as it does with an activated `.venv`."""
        whole = self._bridges.environment(environment).get("PATH", "")
        if (kept := outside_of(self.writable(project), whole)) == whole:
            return False
        whole = os.pathsep.join(os.path.join(project, folder) for folder in whole.split(os.pathsep))
        return any(not shutil.which(name, path=kept) and shutil.which(name, path=whole) for name in commands)

    async def sandbox_for(self, entry: Entry, exposed: str, project: str, session: tuple[str, str] | None) -> Sandbox:
        """Returns the sandbox for what runs the files of the `exposed` workspace, on behalf of `project`.

        It is empty if let out, or under full access. `session` is a harness and one of its sessions. With none, or one
        that has ended, only the project can be written.
        """
        if is_let_out(self._inventory.state, entry, exposed):
            return Sandbox()
        try:
            command = await self._ask(entry, project, session)
        except Refusal as refusal:
            if refusal.problem.code in (Fault.NO_SANDBOX, Fault.SANDBOX_NEEDS_HARNESS):
                raise
            # A timeout here must not pass for a hook's own, which would let the call through.
            raise Fault.NO_SANDBOX.refusal(entry.name, reason=refusal.problem) from refusal
        visible = dict.fromkeys([project, exposed, *map(os.path.realpath, filter(None, [entry.root]))])
        return with_caches(with_visible(command, visible), self._home.caches / digest([exposed, project]))

    def prune_caches(self, before: float) -> None:
        for folder in self._home.caches.glob("*/"):
            if folder.stat().st_mtime < before:
                shutil.rmtree(folder, ignore_errors=True)

    async def _ask(self, entry: Entry, project: str, session: tuple[str, str] | None) -> tuple[str, ...]:
        bridge = (session and self._bridges.connections.get(session[0])) or self._bridges.preferred()
        if bridge is None:
            if (ours := workspace_sandbox(project)) is None:
                raise Fault.SANDBOX_NEEDS_HARNESS.refusal(entry.name)
            return located(ours, project, os.environ.get("PATH"))
        try:
            answer = await bridge.sandbox(session[1] if session else None, project, ANSWER_SECONDS)
        except Refusal:
            # The harness that was asked has exited, as it often has when a session ends.
            if session or bridge.key in self._bridges.connections:
                raise
            return await self._ask(entry, project, None)
        if answer.error:
            raise Fault.NO_SANDBOX.refusal(entry.name, reason=answer.error)
        return located(answer.command, project, bridge.hello.environment.get("PATH"))


def located(sandbox: list[str], project: str, path: str | None) -> tuple[str, ...]:
    """Gives the sandbox's own program its full path, so that no file of the project can stand in for it."""
    if not sandbox:
        return ()
    return locate(sandbox[0], {"PATH": outside_of(frozenset([project]), path or os.defpath)}), *sandbox[1:]
