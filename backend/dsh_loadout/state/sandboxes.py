"""Finds the sandbox for a hook or a server that runs a project's files, which the model can write."""

import os
from collections.abc import Iterable

from dsh_loadout.formats.hooks import Hook
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.stored_state import KnownFolder, State
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.placement import HookReach, reach_of_hook
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.workspaces import trusted_main
from dsh_loadout.system.environment import outside_of
from dsh_loadout.system.processes import locate
from dsh_loadout.system.reading import is_inside
from dsh_loadout.system.sandbox import with_visible, workspace_sandbox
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


def is_hook_confined(state: State, entry: Entry, hook: Hook, workspace: str) -> bool:
    """Tells whether a hook runs files that the model can write in a workspace, whoever declared it."""
    return bool(exposing_workspace(state, entry, [workspace])) or reach_of(entry, hook).runs_project_code


class Sandboxes:
    def __init__(self, inventory: Inventory, bridges: Bridges) -> None:
        self._inventory, self._bridges = inventory, bridges

    async def command_for(self, entry: Entry, project: str, session: tuple[str, str] | None) -> tuple[str, ...]:
        """Returns the command line to put before the entry's own. It is empty if let out, or under full access.

        `session` is a harness and one of its sessions. With none, or one that has ended, only the project can be
        written.
        """
        if is_let_out(self._inventory.state, entry, project):
            return ()
        try:
            command = await self._ask(entry, project, session)
        except Refusal as refusal:
            if refusal.problem.code in (Fault.NO_SANDBOX, Fault.SANDBOX_NEEDS_HARNESS):
                raise
            # A timeout here must not pass for a hook's own, which would let the call through.
            raise Fault.NO_SANDBOX.refusal(entry.name, reason=refusal.problem) from refusal
        return with_visible(command, [project, *map(os.path.realpath, filter(None, [entry.root]))])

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
    return locate(sandbox[0], {"PATH": outside_of({project}, path or os.defpath)}), *sandbox[1:]
