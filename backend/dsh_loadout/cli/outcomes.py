"""Says what an operation did, and when it applies."""

from dsh_loadout.cli.output import say
from dsh_loadout.wire.replies import Effect, Outcome
from dsh_loadout.wire.rows import Action, OperationRow

_DEEDS: dict[Action, str] = {
    "add-source": "Add the source",
    "refresh-source": "Refresh the source",
    "remove-source": "Remove the source",
    "install": "Install",
    "uninstall": "Uninstall",
    "enable": "Switch on",
    "disable": "Switch off",
    "link": "Add the bridge to",
    "unlink": "Remove the bridge from",
    "restore": "Restore the last good state, keeping the damaged one as",
    "add-server": "Add the server",
    "edit-server": "Edit the server",
    "remove-server": "Remove the server",
    "reset-server": "Drop the override of",
    "approve-server": "Approve the server",
    "probe": "Probe",
    "sign-in": "Sign in to",
    "set-secret": "Set the secret",
    "remove-secret": "Remove the secret",
    "change-settings": "Change the setting",
    "patch-harness": "Change the harness's server",
    "manage-server": "Take over the harness's server",
}
_EFFECTS: dict[Effect, str] = {
    "active": "Active in the harness from its next request.",
    "pending": "Saved. A harness has not confirmed it yet.",
    "saved": "Saved. It applies when a harness connects.",
}
_UNSEEN_BY_SESSIONS: tuple[Action, ...] = ("add-source", "refresh-source", "link", "unlink")


def describe(row: OperationRow) -> str:
    more = row.count - len(row.subjects)
    return f"{_DEEDS[row.action]} {', '.join(row.subjects)}" + (f" and {more:,} more" if more else "")


def print_outcome(outcome: Outcome) -> None:
    row = outcome.operation
    if row is None:
        say("Nothing to change.")
        return
    say(f"{'Undone' if row.phase == 'undone' else 'Done'}: {describe(row)} (operation {row.id})")
    if row.action not in _UNSEEN_BY_SESSIONS:
        say(_EFFECTS[outcome.effect])
