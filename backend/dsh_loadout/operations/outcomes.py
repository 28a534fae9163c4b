"""What a change answers with: whether the harnesses have it, and which sessions it reaches."""

from dsh_loadout.state.bridges import Bridges
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.replies import Outcome, Reach
from dsh_loadout.wire.rows import Action, OperationRow
from dsh_loadout.wire.sharing import Reported

UNCHANGED = Outcome(True, "unchanged", "none", None)

_FOR_NEW_SESSIONS: tuple[Action, ...] = (
    "enable-here",
    "disable-here",
    "on-demand-here",
    "set-mode",
    "use-preset",
    "set-rule",
    "clear-rule",
)
_UNSEEN_BY_SESSIONS: tuple[Action, ...] = (
    "add-source",
    "refresh-source",
    "edit-source",
    "fetch-suite",
    "link",
    "unlink",
    "add-workspace",
    "create-preset",
    "rename-preset",
    "delete-preset",
    "lock",
    "repair",
)
_SESSION_SETTINGS = {"mcpBackend", "probeTool"}


async def confirmed(bridges: Bridges, row: OperationRow | None) -> Outcome:
    """Waits for the harnesses. There is no `row` for a change that the history does not keep."""
    return Outcome(True, await bridges.confirm(), _reach_of(row) if row else "all", row)


def reported(outcome: Outcome, problems: list[Problem]) -> Reported:
    return Reported(True, outcome.effect, outcome.sessions, outcome.operation, problems)


def _reach_of(row: OperationRow) -> Reach:
    if row.action == "change-settings":
        return "none" if _SESSION_SETTINGS.isdisjoint(row.subjects) else "all"
    return "none" if row.action in _UNSEEN_BY_SESSIONS else "new" if row.action in _FOR_NEW_SESSIONS else "all"
