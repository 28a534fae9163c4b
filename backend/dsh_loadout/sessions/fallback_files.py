"""Writes the files that a bridge goes by while it cannot reach the daemon, so that what was off stays off."""

from collections import defaultdict

from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.hook_filters import hook_filters
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.sessions.shared_plan import PlanTables
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.system.caches import read_cache, write_cache
from dsh_loadout.system.home import Home
from dsh_loadout.wire.hooks import Guards, GuardsFile
from dsh_loadout.wire.plans import HiddenSkill, NameFilter


def keep_guards_and_rules(home: Home, inventory: Inventory) -> None:
    """Writes the workspaces' defaults, and what guards check, before which the bridge then asks the user.

    Every trusted project is read when the daemon starts, so its guards are here whether or not it has had a session.
    """
    if inventory.is_state_known:
        state = inventory.state
        by_project: defaultdict[str | None, list[Entry]] = defaultdict(list)
        for entry in inventory.per_session_anywhere():
            if entry.resource.kind == "hooks" and is_usable(entry, state.switches):
                by_project[entry.project].append(entry)
        shared = _guards_among(by_project[None])
        projects = {project: _guards_among(hooks) for project, hooks in by_project.items() if project}
        write_cache(home.guarded_file, GuardsFile(shared.only, shared.names, shared.prompts, projects))
        write_cache(home.rules_file, inventory.workspaces.defaults(state))


def keep_hidden_skills(home: Home, plan: PlanTables) -> None:
    write_cache(home.hidden_file, sorted(plan["hidden"]))


def plan_without_state(home: Home, plan: PlanTables) -> PlanTables:
    """Returns a plan that offers nothing and hides what was last hidden, for a daemon that has no state to go by."""
    empty: PlanTables = {table: {} for table in plan}
    return empty | {"hidden": {name: HiddenSkill(name) for name in read_cache(home.hidden_file, list[str], [])}}


def _guards_among(hooks: list[Entry]) -> Guards:
    filters = hook_filters(hooks)
    tools = filters.get("PreToolUse", NameFilter(True, []))
    return Guards(tools.only, tools.names, "UserPromptSubmit" in filters)
