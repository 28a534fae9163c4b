"""Builds the answer to a change: whether the harnesses have it, and which sessions it reaches."""

from dsh_loadout.state.bridges import Bridges
from dsh_loadout.wire.actions import ACTIONS
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.replies import Outcome, Reach
from dsh_loadout.wire.rows import OperationRow
from dsh_loadout.wire.sharing import Reported

UNCHANGED = Outcome(ok=True, effect="unchanged", sessions="none", operation=None)

_SESSION_SETTINGS = {"mcpBackend", "probeTool"}


async def confirmed(bridges: Bridges, row: OperationRow | None) -> Outcome:
    """Waits for the harnesses. There is no `row` for a change that the history does not keep."""
    return Outcome(True, await bridges.confirm(), _reach_of(row) if row else "all", row)


def reported(outcome: Outcome, problems: list[Problem]) -> Reported:
    return Reported(True, outcome.effect, outcome.sessions, outcome.operation, problems)


def _reach_of(row: OperationRow) -> Reach:
    if row.action == "change-settings":
        return "none" if _SESSION_SETTINGS.isdisjoint(row.subjects) else "all"
    return ACTIONS[row.action].reach
