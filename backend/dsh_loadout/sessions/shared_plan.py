"""Builds the tables of the plan that all sessions share."""

import os
from collections.abc import Iterable
from typing import assert_never

from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import IN_SESSIONS, SWITCHED_OFF, USABLE, status_of
from dsh_loadout.state.published import Tables
from dsh_loadout.state.server_views import PROMPT_PREFIX, ServerView, ServerViews
from dsh_loadout.wire.plans import CommandPlan, Feature, HiddenSkill, SkillPlan
from dsh_loadout.wire.rows import Row, Status

PlanTables = dict[str, dict[str, Row]]
PROBE_TOOL = "probe-tool"


def plan_tables(
    entries: Iterable[Entry], views: ServerViews, earlier: Tables, project: str | None = None
) -> PlanTables:
    """Returns the `earlier` plan, with what it says of these entries brought up to date, for `project` or for all."""
    state = views.inventory.state
    plan: PlanTables = {
        name: dict(earlier.get(name, {})) for name in ("skills", "commands", "hidden", "servers", "prompts")
    }
    plan["features"] = {PROBE_TOOL: Feature(PROBE_TOOL)} if state.chosen.probe_tool else {}
    for entry in entries:
        status = status_of(entry, state.switches)
        match kind := entry.resource.kind:
            case "skills":
                _plan_skill(plan, entry, status)
            case "commands":
                _plan_command(plan, entry, status)
            case "mcp":
                is_planned = status in USABLE and entry.owner != "harness"
                _plan_server(plan, entry, views.at(entry, project) if is_planned else None)
            case "personas" | "lsp" | "hooks":
                pass  # These are in each session's own plan.
            case _:
                assert_never(kind)
    return plan


def _plan_skill(plan: PlanTables, entry: Entry, status: Status) -> None:
    if status in ("invalid", "shadowed"):
        return
    resource, native = entry.resource, entry.owner in ("user", "harness")
    if native and status in SWITCHED_OFF:
        plan["hidden"][entry.name] = HiddenSkill(entry.name)
    elif native:
        plan["hidden"].pop(entry.name, None)
    if status not in IN_SESSIONS or entry.reported:
        plan["skills"].pop(entry.id, None)
        return
    plan["skills"][entry.id] = SkillPlan(
        id=entry.id,
        name=entry.name,
        description=resource.description,
        model_invocable=resource.model_invocable,
        user_invocable=resource.user_invocable,
        directory=os.path.dirname(resource.path or ""),
        native=native,
    )


def _plan_command(plan: PlanTables, entry: Entry, status: Status) -> None:
    if status in IN_SESSIONS:
        plan["commands"][entry.id] = CommandPlan(entry.id, entry.name, entry.resource.description, entry.resource.hint)
    else:
        plan["commands"].pop(entry.id, None)


def _plan_server(plan: PlanTables, entry: Entry, view: ServerView | None) -> None:
    plan["servers"].pop(entry.id, None)
    prefix = f"{PROMPT_PREFIX}{entry.id}#"
    plan["prompts"] = {key: prompt for key, prompt in plan["prompts"].items() if not key.startswith(prefix)}
    if view:
        plan["servers"][entry.id] = view.plan()
        plan["prompts"] |= {prompt.id: prompt for prompt in view.prompts()}
