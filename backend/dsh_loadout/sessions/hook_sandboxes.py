"""Decides which hooks run files that the model can write, and finds the sandbox for those."""

import os
from collections.abc import Iterable, Sequence

from dsh_loadout.formats.stored_state import State
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.sandboxes import Sandboxes
from dsh_loadout.system.reading import is_inside
from dsh_loadout.wire.problems import Fault, Refusal

# Bubblewrap puts an empty folder in this one's place.
_MASKED = "/tmp"


def exposing_workspace(state: State, entry: Entry, workspaces: Iterable[str]) -> str | None:
    """Returns the hook's project, or the one of `workspaces` that shares files with its suite's live folder."""
    if entry.project:
        return entry.project
    if not entry.root or state.installs[entry.holder].copy:
        return None
    root = os.path.realpath(entry.root)
    return next((each for each in workspaces if is_inside(root, each) or is_inside(each, root)), None)


async def sandbox_for(
    sandboxes: Sandboxes, entry: Entry, project: str, session: tuple[str, str] | None
) -> Sequence[str]:
    try:
        command = await sandboxes.command_for(entry, project, session)
    except Refusal as refusal:
        if refusal.problem.code is Fault.CONNECTION_LOST and not session:
            # The harness that was asked has exited, as it often has when a session ends.
            command = await sandboxes.command_for(entry, project, None)
        elif refusal.problem.code is Fault.TIMED_OUT:
            # This must not pass for the hook's own timeout, which would let the call through.
            raise Fault.NO_SANDBOX.refusal(entry.name, reason=refusal.problem) from refusal
        else:
            raise
    return _with_visible(command, entry.project or os.path.realpath(entry.root or project))


def has_failed_to_start(sandbox: Sequence[str], exit_code: int | None, stderr: str) -> bool:
    """Tells whether a failure is the sandbox's own. Each of the harness's sandboxes begins its errors with its name."""
    return bool(sandbox and exit_code) and stderr.startswith(f"{os.path.basename(sandbox[0])}: ")


def _with_visible(sandbox: Sequence[str], folder: str) -> Sequence[str]:
    """Lets a hook read its own scripts where the sandbox would hide them, in a project under the temporary folder."""
    if _MASKED not in sandbox or folder == _MASKED or not is_inside(folder, _MASKED):
        return sandbox
    after = sandbox.index(_MASKED) + 1
    is_masked = sandbox[after - 2] == "--tmpfs"
    return [*sandbox[:after], "--ro-bind", folder, folder, *sandbox[after:]] if is_masked else sandbox
