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
    "edit-source": "Edit the source",
    "fetch-suite": "Fetch",
    "update": "Update",
    "rollback": "Roll back",
    "configure-suite": "Change the options of",
    "save-document": "Save",
    "delete-document": "Delete",
    "set-route": "Choose the model of",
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
    "enable-here": "Switch on in",
    "disable-here": "Switch off in",
    "on-demand": "Put on demand",
    "on-demand-here": "Put on demand in",
    "import": "Import",
    "lock": "Write the lock file of",
    "sync": "Sync with the lock file of",
    "repair": "Repair",
    "set-mode": "Choose what new installs do in",
    "add-workspace": "Add the workspace",
    "remove-workspace": "Forget the workspace",
    "trust": "Trust",
    "distrust": "Stop trusting",
    "set-rule": "Set the defaults of",
    "clear-rule": "Clear the defaults of",
    "create-preset": "Create the preset",
    "rename-preset": "Rename the preset",
    "delete-preset": "Delete the preset",
    "use-preset": "Use a preset as the scope of",
}
_EFFECTS: dict[Effect, str] = {
    "active": "Active in the harness from its next request.",
    "pending": "Saved. A harness has not confirmed it yet.",
    "saved": "Saved. It applies when a harness connects.",
}
# Their first subject is where the rest apply.
_IN_A_PLACE: tuple[Action, ...] = ("enable-here", "disable-here", "on-demand-here", "set-mode", "use-preset")


def describe(row: OperationRow) -> str:
    more = row.count - len(row.subjects)
    subjects = (" to " if row.action == "rename-preset" else ", ").join(row.subjects)
    if row.action in _IN_A_PLACE and len(row.subjects) > 1:
        subjects = f"{row.subjects[0]}: {', '.join(row.subjects[1:])}"
    return f"{_DEEDS[row.action]} {subjects}" + (f" and {more:,} more" if more else "")


def print_outcome(outcome: Outcome) -> None:
    row = outcome.operation
    if row is None:
        say("Nothing to change.")
        return
    say(f"{'Undone' if row.phase == 'undone' else 'Done'}: {describe(row)} (operation {row.id})")
    if outcome.sessions == "new":
        say("Saved. It applies to new sessions.")
    elif outcome.sessions == "all":
        say(_EFFECTS[outcome.effect])
    elif row.action == "change-settings":
        say("Saved.")
