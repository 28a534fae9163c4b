"""Writes the files that a bridge goes by while it cannot reach the daemon, so that what was off stays off."""

from dsh_loadout.loadout.hook_filters import hook_filters
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.sessions.shared_plan import PlanTables
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.system.caches import read_cache, write_cache
from dsh_loadout.system.home import Home
from dsh_loadout.wire.plans import HiddenSkill


def keep_guards_and_rules(home: Home, inventory: Inventory) -> None:
    """Writes the workspaces' defaults, and the tools that hooks check, before which the bridge then asks the user."""
    if inventory.is_state_known:
        state = inventory.state
        entries = inventory.per_session_anywhere()
        hooks = (entry for entry in entries if entry.resource.kind == "hooks" and is_usable(entry, state.switches))
        write_cache(home.guarded_file, hook_filters(hooks).get("PreToolUse"))
        write_cache(home.rules_file, inventory.workspaces.defaults(state))


def keep_hidden_skills(home: Home, plan: PlanTables) -> None:
    write_cache(home.hidden_file, sorted(plan["hidden"]))


def plan_without_state(home: Home, plan: PlanTables) -> PlanTables:
    """Returns a plan that offers nothing and hides what was last hidden, for a daemon that has no state to go by."""
    empty: PlanTables = {table: {} for table in plan}
    return empty | {"hidden": {name: HiddenSkill(name) for name in read_cache(home.hidden_file, list[str], [])}}
