"""Says what an operation did, and when it applies."""

from dsh_loadout.cli.output import say
from dsh_loadout.wire.actions import ACTIONS, EFFECTS
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.rows import OperationRow


def describe(row: OperationRow) -> str:
    action, more = ACTIONS[row.action], row.count - len(row.subjects)
    subjects = (" to " if action.subjects == "old-and-new" else ", ").join(row.subjects)
    if action.subjects == "place-first" and len(row.subjects) > 1:
        subjects = f"{row.subjects[0]}: {', '.join(row.subjects[1:])}"
    return f"{action.words} {subjects}" + (f" and {more:,} more" if more else "")


def print_outcome(outcome: Outcome) -> None:
    row = outcome.operation
    if row is None:
        say(EFFECTS["unchanged"])
        return
    say(f"{'Undone' if row.phase == 'undone' else 'Done'}: {describe(row)} (operation {row.id})")
    if outcome.sessions == "new":
        say(EFFECTS["new-sessions"])
    elif outcome.sessions == "all":
        say(EFFECTS[outcome.effect])
    elif row.action == "change-settings":
        say("Saved.")
