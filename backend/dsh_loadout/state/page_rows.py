"""Turns what we know into the rows that pages and bridges follow."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from dsh_loadout.catalog.model import Market, Suite
from dsh_loadout.formats.ids import USERS_SUITE, kind_key, source_of, without_source
from dsh_loadout.formats.redaction import redact
from dsh_loadout.formats.stored_state import OFF, ON_DEMAND, Source, State
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import IN_SESSIONS, SWITCHED_OFF, USABLE, status_of
from dsh_loadout.state.hub import Tables
from dsh_loadout.state.server_views import PROMPT_PREFIX, ServerView, ServerViews
from dsh_loadout.wire.bridge import CommandPlan, Feature, HiddenSkill, SkillPlan
from dsh_loadout.wire.kinds import KINDS
from dsh_loadout.wire.problems import Fault, Problem
from dsh_loadout.wire.rows import ResourceRow, Row, SourceRow, SuiteRow

PlanTables = dict[str, dict[str, Row]]

PROBE_TOOL = "probe-tool"
# A row carries this many of its tools' names, for the page's search.
SEARCHED_TOOLS = 200


def source_row(source_id: str, source: Source, market: Market, more: list[Problem]) -> SourceRow:
    location = redact(source.location)
    problems = [*market.problems, *more, *(Fault.PATH_ESCAPES.at(location, path=name) for name in source.refused)]
    return SourceRow(
        source_id, source.kind, location, source.branch, source.sha256, source.revision, len(market.suites), problems
    )


def suite_row(suite_id: str, suite: Suite, state: State, has_update: bool, server_tokens: int) -> SuiteRow:
    installed = suite_id in state.installs
    return SuiteRow(
        id=suite_id,
        name=without_source(suite_id),
        description=suite.description,
        owner="suite",
        enabled=installed and suite_id not in state.switches,
        problems=suite.problems,
        source=source_of(suite_id),
        version=suite.version,
        keywords=suite.keywords,
        remote=redact(suite.remote.shown()) if suite.remote else None,
        installed=installed,
        installable=suite.folder is not None or (suite.remote is not None and not suite.problems),
        readable=suite.folder is not None,
        update=has_update,
        can_roll_back=installed and state.installs[suite_id].previous is not None,
        kinds_off=[kind for kind in KINDS if kind_key(suite_id, kind) in state.switches]
        if installed and state.switches
        else [],
        counts=suite.counts(),
        tokens=server_tokens + sum(resource.tokens for resource in suite.resources if not resource.problems),
    )


def resource_row(entry: Entry, state: State, views: ServerViews) -> ResourceRow:
    resource, status = entry.resource, status_of(entry, state.switches)
    is_server = resource.kind == "mcp"
    row = ResourceRow(
        id=entry.id,
        name=entry.name,
        description=resource.description,
        owner=entry.owner,
        enabled=state.switches.get(entry.id) != OFF,
        problems=entry.problems,
        kind=resource.kind,
        origin=entry.origin,
        status=status,
        switchable=entry.valid and not entry.shadowed,
        tokens=entry.tokens,
        keywords=[],
        suite_id=(USERS_SUITE if entry.owner == "user" else entry.holder) if is_server else None,
        server_key=entry.name if is_server else None,
        service=None,
        deferrable=entry.is_deferrable,
        on_demand=entry.is_deferrable and state.switches.get(entry.id) == ON_DEMAND,
        usage=views.usage.of(entry.id),
    )
    if is_server and entry.owner == "harness":
        row = replace(row, switchable=False, enabled=not resource.disabled)
    if entry.server is None:
        return row
    view = views.of(entry, state)
    return replace(
        row,
        problems=entry.problems + (view.problems() if status in USABLE else []),
        tokens=view.tokens(),
        keywords=[offer.plan.raw_name for offer in view.offers[:SEARCHED_TOOLS]],
        service=view.service(),
    )


def planned(entries: Iterable[Entry], state: State, views: ServerViews, earlier: Tables) -> PlanTables:
    """The `earlier` plan, with what it says of these entries brought up to date."""
    plan: PlanTables = {
        name: dict(earlier.get(name, {})) for name in ("skills", "commands", "hidden", "servers", "prompts")
    }
    plan["features"] = {PROBE_TOOL: Feature(PROBE_TOOL)} if state.chosen.probe_tool else {}
    for entry in entries:
        resource, status = entry.resource, status_of(entry, state.switches)
        if resource.kind == "mcp":
            _plan_server(plan, entry, views.of(entry, state) if status in USABLE and entry.owner != "harness" else None)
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
            invocable = resource.model_invocable, resource.user_invocable
            directory = os.path.dirname(resource.path or "")
            plan["skills"][entry.id] = SkillPlan(
                entry.id, entry.name, resource.description, *invocable, directory, native
            )
    return plan


def _plan_server(plan: PlanTables, entry: Entry, view: ServerView | None) -> None:
    plan["servers"].pop(entry.id, None)
    prefix = f"{PROMPT_PREFIX}{entry.id}#"
    plan["prompts"] = {key: prompt for key, prompt in plan["prompts"].items() if not key.startswith(prefix)}
    if view:
        plan["servers"][entry.id] = view.plan()
        plan["prompts"] |= {prompt.id: prompt for prompt in view.prompts()}
