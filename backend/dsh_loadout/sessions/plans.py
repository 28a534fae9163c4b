"""Works out how one session differs from the plan that all sessions share."""

from typing import NamedTuple, cast

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.selection import Selection, Subset
from dsh_loadout.formats.stored_state import ON_DEMAND
from dsh_loadout.loadout.builtin_tools import builtin_tools
from dsh_loadout.loadout.hook_filters import hook_filters
from dsh_loadout.loadout.on_demand import OnDemandItem, index_of, is_allowed_for_persona, items_of, on_demand_tools
from dsh_loadout.loadout.resolver import IN_SESSIONS, USABLE, Resolver, status_of
from dsh_loadout.sessions.last_guards import last_guards
from dsh_loadout.sessions.notices import session_notices
from dsh_loadout.sessions.shared_plan import plan_tables
from dsh_loadout.state.loadouts import Loadouts
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.state.workspaces import Location
from dsh_loadout.wire.kinds import TRAITS
from dsh_loadout.wire.plans import NameFilter, PlanRow, Role, SessionPlan
from dsh_loadout.wire.problems import Problem


class PlanInputs(NamedTuple):
    """Holds what sets one session's plan apart from another's, besides its location. Its servers start in `project`."""

    selection: Selection
    problem: Problem | None
    role: Role | None
    is_root: bool
    project: str


class SessionLoadout(NamedTuple):
    """Holds a session's `plan` for its bridge, and what the daemon needs to answer its calls.

    `per_session` has the ids of its personas, hooks and language servers. With `may_have_on_demand`, any switch may
    change what is `on_demand`. `readable` names the servers on demand that have resources.
    """

    plan: SessionPlan
    revision: str
    per_session: list[str]
    may_have_on_demand: bool
    on_demand: dict[str, OnDemandItem]
    readable: list[str]
    selection: Selection


def plan_session(loadouts: Loadouts, location: Location, inputs: PlanInputs) -> SessionLoadout:
    selection, problem, role, is_root, project = inputs
    inventory, views, switches = loadouts.inventory, loadouts.views, loadouts.inventory.state.switches
    resolver = loadouts.resolver(selection, location)
    # Going through every entry is left to the sessions that may have any on demand.
    may_have_on_demand = bool(selection.on_demand) or ON_DEMAND in switches.values()
    shared = None if may_have_on_demand else inventory.per_session
    usable = [
        (entry, status)
        for entry, status in resolver.judge(shared if inventory.is_state_known else ())
        if status in USABLE and (is_root or entry.resource.kind != "personas")
    ]
    per_session = [entry for entry, _ in usable if TRAITS[entry.resource.kind].is_per_session]
    deferred = [entry for entry, status in usable if status == "on-demand"]
    items = [
        item
        for item in items_of(deferred, resolver, views.offers_at(project))
        if not role or is_allowed_for_persona(item, role.settings)
    ]
    may_read_resources = not role or role.settings.allow is None
    readable = [
        entry.called
        for entry in deferred
        if may_read_resources and entry.server and views.at(entry, project).has_resources
    ]
    plan = SessionPlan(
        skills=_name_filter(resolver.admitted_names("skills")),
        commands=_name_filter(resolver.admitted_names("commands")),
        servers=_name_filter(resolver.admitted_names("mcp")),
        tools={mount: _name_filter(names) for mount, names in resolver.lists.tools.items()},
        hidden=[
            entry.name
            for entry in resolver.project_entries
            if entry.native and entry.valid and status_of(entry, switches) not in IN_SESSIONS
        ],
        project_rows=_project_rows(resolver, views, project),
        notices=session_notices(views, resolver, location, project, problem),
        hooks=hook_filters(per_session) if inventory.is_state_known else last_guards(inventory, location),
        builtin_tools=builtin_tools(usable) + on_demand_tools(index_of(items, readable)),
        role=role,
        skills_on_demand=[entry.name for entry in deferred if entry.resource.kind == "skills"],
        servers_on_demand=[entry.called for entry in deferred if entry.server],
    )
    return SessionLoadout(
        plan=plan,
        revision=digest(plan),
        per_session=[entry.id for entry in per_session],
        may_have_on_demand=may_have_on_demand,
        on_demand={item.key: item for item in items},
        readable=readable,
        selection=selection,
    )


def _name_filter(names: Subset) -> NameFilter:
    return NameFilter(names.only, sorted(names.keys))


def _project_rows(resolver: Resolver, views: ServerViews, project: str) -> list[PlanRow]:
    """Returns the project's own resources, and the shared servers that have listed other tools there."""
    servers = resolver.lists.names("mcp")
    sent = [
        entry
        for entry in resolver.project_entries
        if not entry.native and (not entry.server or entry.called in servers)
    ]
    varying = [entry for entry in views.varying_at(project) if views.servers.caches[entry.id].has_own_listing(project)]
    sent += (
        [entry for entry, status in resolver.judge(varying) if status in USABLE and not entry.project]
        if varying
        else []
    )
    tables = plan_tables(sent, views, {}, project)
    return [
        cast("PlanRow", row) for name in ("skills", "commands", "prompts", "servers") for row in tables[name].values()
    ]
