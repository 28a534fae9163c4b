"""Builds the tables of the plan that all sessions share."""

import os
from collections.abc import Iterable

from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import IN_SESSIONS, SWITCHED_OFF, USABLE, status_of
from dsh_loadout.state.published import Tables
from dsh_loadout.state.server_views import PROMPT_PREFIX, ServerView, ServerViews
from dsh_loadout.wire.bridge import CommandPlan, Feature, HiddenSkill, SkillPlan
from dsh_loadout.wire.rows import Row

PlanTables = dict[str, dict[str, Row]]
PROBE_TOOL = "probe-tool"


def plan_tables(entries: Iterable[Entry], views: ServerViews, earlier: Tables) -> PlanTables:
    """Returns the `earlier` plan, with what it says of these entries brought up to date."""
    state = views.inventory.state
    plan: PlanTables = {
        name: dict(earlier.get(name, {})) for name in ("skills", "commands", "hidden", "servers", "prompts")
    }
    plan["features"] = {PROBE_TOOL: Feature(PROBE_TOOL)} if state.chosen.probe_tool else {}
    for entry in entries:
        resource, status = entry.resource, status_of(entry, state.switches)
        if resource.kind == "mcp":
            _plan_server(plan, entry, views.of(entry) if status in USABLE and entry.owner != "harness" else None)
            continue
        if resource.kind not in ("skills", "commands") or status in ("invalid", "shadowed"):
            continue
        native = resource.kind == "skills" and entry.owner in ("user", "harness")
        if native and status in SWITCHED_OFF:
            plan["hidden"][entry.name] = HiddenSkill(entry.name)
        elif native:
            plan["hidden"].pop(entry.name, None)
        if status not in IN_SESSIONS or entry.reported:
            plan[resource.kind].pop(entry.id, None)
        elif resource.kind == "commands":
            plan["commands"][entry.id] = CommandPlan(entry.id, entry.name, resource.description, resource.hint)
        else:
            plan["skills"][entry.id] = SkillPlan(
                id=entry.id,
                name=entry.name,
                description=resource.description,
                model_invocable=resource.model_invocable,
                user_invocable=resource.user_invocable,
                directory=os.path.dirname(resource.path or ""),
                native=native,
            )
    return plan


def _plan_server(plan: PlanTables, entry: Entry, view: ServerView | None) -> None:
    plan["servers"].pop(entry.id, None)
    prefix = f"{PROMPT_PREFIX}{entry.id}#"
    plan["prompts"] = {key: prompt for key, prompt in plan["prompts"].items() if not key.startswith(prefix)}
    if view:
        plan["servers"][entry.id] = view.plan()
        plan["prompts"] |= {prompt.id: prompt for prompt in view.prompts()}
