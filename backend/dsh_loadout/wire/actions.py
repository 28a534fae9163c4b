"""Lists how each operation is worded and which sessions it reaches. The page gets a generated copy of both tables."""

from typing import Literal

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.replies import Effect, Reach
from dsh_loadout.wire.rows import Action

Note = Literal["linking", "suites-stay", "not-loaded"]


class ActionTraits(Wire, frozen=True, omit_defaults=True):
    """Describes one action. Its `words` come before its subjects.

    With `place-first`, the first subject is where the others apply. A `note` is what the page says in place of the
    effect, and `not-loaded` holds only until the change is active.
    """

    words: str
    reach: Reach = "all"
    subjects: Literal["list", "place-first", "old-and-new"] = "list"
    note: Note | None = None


ACTIONS: dict[Action, ActionTraits] = {
    "add-source": ActionTraits("Add the source", reach="none"),
    "refresh-source": ActionTraits("Refresh the source", reach="none", note="suites-stay"),
    "remove-source": ActionTraits("Remove the source"),
    "install": ActionTraits("Install"),
    "uninstall": ActionTraits("Uninstall"),
    "edit-source": ActionTraits("Edit the source", reach="none"),
    "fetch-suite": ActionTraits("Fetch", reach="none"),
    "update": ActionTraits("Update"),
    "rollback": ActionTraits("Roll back"),
    "configure-suite": ActionTraits("Change the options of"),
    "save-document": ActionTraits("Save"),
    "delete-document": ActionTraits("Delete"),
    "set-route": ActionTraits("Choose the model of"),
    "enable": ActionTraits("Switch on"),
    "disable": ActionTraits("Switch off"),
    "link": ActionTraits("Add the bridge to", reach="none", note="linking"),
    "unlink": ActionTraits("Remove the bridge from", reach="none", note="linking"),
    "restore": ActionTraits("Restore the last good state, keeping the damaged one as"),
    "add-server": ActionTraits("Add the server"),
    "edit-server": ActionTraits("Edit the server"),
    "remove-server": ActionTraits("Remove the server"),
    "reset-server": ActionTraits("Drop the override of"),
    "approve-server": ActionTraits("Approve the server"),
    "probe": ActionTraits("Probe"),
    "sign-in": ActionTraits("Sign in to"),
    "sign-out": ActionTraits("Sign out of"),
    "set-secret": ActionTraits("Set the secret"),
    "remove-secret": ActionTraits("Remove the secret"),
    "change-settings": ActionTraits("Change the setting"),
    "patch-harness": ActionTraits("Change the harness's server", note="not-loaded"),
    "manage-server": ActionTraits("Take over the harness's server", note="not-loaded"),
    "enable-here": ActionTraits("Switch on in", reach="new", subjects="place-first"),
    "disable-here": ActionTraits("Switch off in", reach="new", subjects="place-first"),
    "on-demand": ActionTraits("Put on demand"),
    "on-demand-here": ActionTraits("Put on demand in", reach="new", subjects="place-first"),
    "import": ActionTraits("Import"),
    "lock": ActionTraits("Write the lock file of", reach="none"),
    "sync": ActionTraits("Sync with the lock file of"),
    "repair": ActionTraits("Repair", reach="none"),
    "set-mode": ActionTraits("Choose what new installs do in", reach="new", subjects="place-first"),
    "add-workspace": ActionTraits("Add the workspace", reach="none"),
    "remove-workspace": ActionTraits("Forget the workspace"),
    "trust": ActionTraits("Trust"),
    "distrust": ActionTraits("Stop trusting"),
    "let-out": ActionTraits("Let out of the sandbox in", subjects="place-first"),
    "confine": ActionTraits("Confine to the sandbox in", subjects="place-first"),
    "set-rule": ActionTraits("Set the defaults of", reach="new"),
    "clear-rule": ActionTraits("Clear the defaults of", reach="new"),
    "create-preset": ActionTraits("Create the preset", reach="none"),
    "rename-preset": ActionTraits("Rename the preset", reach="none", subjects="old-and-new"),
    "delete-preset": ActionTraits("Delete the preset", reach="none"),
    "use-preset": ActionTraits("Use a preset as the scope of", reach="new", subjects="place-first"),
}

EFFECTS: dict[Effect | Note | Literal["new-sessions"], str] = {
    "active": "Active in the harness from its next request.",
    "pending": "Saved. A harness has not confirmed it yet.",
    "saved": "Saved. It applies when a harness connects.",
    "unchanged": "Nothing to change.",
    "new-sessions": "Saved. It applies to sessions that have not started.",
    "linking": "A running web harness follows within seconds, and others when they next start.",
    "suites-stay": "Installed suites stay as they are.",
    "not-loaded": "Saved, not yet loaded by a harness.",
}
