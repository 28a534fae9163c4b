"""Tells a bridge how one session differs from the plan that all sessions share."""

from collections import defaultdict
from typing import NamedTuple, cast

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.selection import Part, Selection, SelectionFilter
from dsh_loadout.formats.stored_state import ON_DEMAND
from dsh_loadout.loadout.builtin_tools import hook_filters, own_tools
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.on_demand import demand_tools, is_within, items_of, summarised
from dsh_loadout.loadout.resolver import IN_SESSIONS, LEFT_OUT, USABLE, judge, status_of
from dsh_loadout.state import page_rows
from dsh_loadout.state.console import Console, Live, Planned
from dsh_loadout.state.loadouts import own_entries
from dsh_loadout.state.workspaces import Location
from dsh_loadout.wire.bridge import NameFilter, PlanRow, Role, SessionPlan
from dsh_loadout.wire.kinds import TRAITS
from dsh_loadout.wire.problems import Problem


class Particulars(NamedTuple):
    """What sets one session's plan apart from another's, besides its place."""

    selection: Selection
    problem: Problem | None
    role: Role | None
    is_root: bool


def session_plan(console: Console, session: str, place: Location, particulars: Particulars) -> Planned:
    """After a change every live session asks again, and most are alike. Those share one answer."""
    own, revision = own_entries(console, place), console.plans.revision
    if console.planned[0] != revision:
        console.planned = revision, {}
    kept, key = console.planned[1], digest([particulars, [entry.id for entry in own]])
    if key not in kept:
        kept[key] = _planned(console, place, own, particulars)
    console.live[session] = kept[key].live._replace(place=place)
    return kept[key]


def _planned(console: Console, place: Location, own: list[Entry], particulars: Particulars) -> Planned:
    """Its gates go by name, so that they also hold for what only the harness knows of, or gets later."""
    selection, problem, role, is_root = particulars
    selection_filter, state = SelectionFilter(selection), console.state
    # Only a suite's switch leaves out a name that the lists would admit. Global switches are left aside, so that the
    # gates stay true whatever becomes of them.
    is_suite_out = any(not selection_filter.admits("suites", suite) for suite in state.installs)
    own_switches = {entry.id: state.switches[entry.id] for entry in own if entry.id in state.switches}
    left_out: defaultdict[str, set[str]] = defaultdict(set)
    for entry, status in (
        judge(console.shared_entries.values(), own, own_switches, selection_filter) if is_suite_out else ()
    ):
        if status in LEFT_OUT:
            left_out[entry.resource.kind].add(entry.called)

    def gate(part: Part) -> NameFilter:
        if selection_filter.allows_listed and part in selection_filter.names:
            return NameFilter(True, sorted(selection_filter.names[part] - left_out[part]))
        return NameFilter(False, sorted(left_out[part].union(selection_filter.names.get(part, ()))))

    sent = [
        entry
        for entry in own
        if not entry.native and (not entry.server or selection_filter.admits("mcp", entry.called))
    ]
    planned = page_rows.planned(sent, state, console.views, {})
    # Going through every entry is left to the sessions that may have any on demand.
    may_defer = bool(selection_filter.on_demand) or ON_DEMAND in state.switches.values()
    shared = () if not console.file.known else console.shared_entries.values() if may_defer else console.actors
    usable = [
        (entry, status)
        for entry, status in judge(shared, own, state.switches, selection_filter)
        if status in USABLE and (is_root or entry.resource.kind != "personas")
    ]
    acting = [entry for entry, _ in usable if TRAITS[entry.resource.kind].is_per_session]
    deferred = [entry for entry, status in usable if status == "on-demand"]
    items = [
        item for item in items_of(deferred, selection_filter, console.view) if not role or is_within(item, role.terms)
    ]
    with_resources = (
        []
        if role and role.terms.allow is not None
        else [entry.called for entry in deferred if entry.server and console.view(entry).has_resources]
    )
    live = Live(place, [entry.id for entry in acting], may_defer, {item.key: item for item in items}, with_resources)
    plan = SessionPlan(
        skills=gate("skills"),
        commands=gate("commands"),
        servers=gate("mcp"),
        tools={
            mount: NameFilter(selection_filter.allows_listed, sorted(names))
            for mount, names in selection_filter.tools.items()
        },
        hidden=[
            entry.name
            for entry in own
            if entry.native and entry.valid and status_of(entry, state.switches) not in IN_SESSIONS
        ],
        own=[
            cast("PlanRow", row)
            for table in ("skills", "commands", "prompts", "servers")
            for row in planned[table].values()
        ],
        notice=f"{problem.location}: {problem.message} {problem.hint}" if problem else None,
        hooks=hook_filters(acting),
        own_tools=own_tools(usable) + demand_tools(summarised(items, with_resources)),
        role=role,
        skills_on_demand=[entry.name for entry in deferred if entry.resource.kind == "skills"],
        servers_on_demand=[entry.called for entry in deferred if entry.server],
    )
    return Planned(plan, digest(plan), live)
