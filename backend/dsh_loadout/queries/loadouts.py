"""What the page and the command line are told about workspaces, presets and their loadouts."""

import os
from collections.abc import Callable

from dsh_loadout.catalog.model import Resource
from dsh_loadout.catalog.review import command_lines, secrets_asked
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.selection import EVERYTHING, Selection, SelectionFilter
from dsh_loadout.formats.stored_state import OFF, KnownFolder
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import LEFT_OUT, is_selected, resolve
from dsh_loadout.state.console import Console
from dsh_loadout.state.loadouts import SelectionContext, ledger_of, own_entries, scoped, verdicts
from dsh_loadout.state.workspaces import Location
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.bridge import ReportedWorkspace
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.workspaces import (
    Loadout,
    Overview,
    PresetView,
    Reviewable,
    RuleView,
    SelectionView,
    TrustReview,
    WorkspaceView,
)


def explain(console: Console, context: SelectionContext) -> Loadout:
    place, selection_filter, state = context.place, SelectionFilter(context.selection), console.state
    preset = state.presets[context.preset].name if context.preset else None
    judged = verdicts(console, place, selection_filter, state.switches)
    cost, own = ledger_of(console, state.switches).bill(own_entries(console, place), selection_filter)
    names, included, excluded = resolve(
        judged, selection_filter, lambda entry: console.view(entry).offered(), "preset" if preset else "scope"
    )
    return Loadout(
        workspace=place.cwd if place else None,
        scope=_file(context),
        preset=preset,
        skills=sorted(set(names["skills"])),
        commands=sorted(set(names["commands"])),
        tools=sorted(names["tools"] + own),
        harness_tools=sorted(names["harness"]),
        tokens=cost.total(),
        cost=cost,
        included=included["on"],
        on_demand=included["on-demand"],
        excluded=excluded,
        problems=_problems(console, context),
    )


def selection_view(console: Console, context: SelectionContext) -> SelectionView:
    selection_filter, state = SelectionFilter(context.selection), console.state
    judged = verdicts(console, context.place, selection_filter, state.switches)
    off = [entry.id for entry, _ in judged if not is_selected(entry, selection_filter)]
    off += [suite for suite in state.installs if not selection_filter.admits("suites", suite)]
    for entry, _ in judged:
        if entry.server and entry.called in selection_filter.tools:
            names = (offer.plan.name for offer in console.view(entry).offers)
            off += [name for name in names if not selection_filter.admits_tool(entry.called, name)]
    own, ledger = own_entries(console, context.place), ledger_of(console, state.switches)
    all_sent = {key: position for key, position in state.switches.items() if position == OFF}
    full = ledger if all_sent == state.switches else ledger_of(console, all_sent)
    return SelectionView(
        mode=context.selection.mode,
        file=_file(context),
        off=off,
        statuses={entry.id: status for entry, status in judged if status in (*LEFT_OUT, "shadowed", "on-demand")},
        on_demand=[
            entry.id for entry, _ in judged if (entry.resource.kind, entry.called) in selection_filter.on_demand
        ],
        own=[entry.id for entry, _ in judged if entry.project],
        tokens=ledger.bill(own, selection_filter).cost,
        full_tokens=full.bill(own, SelectionFilter(EVERYTHING)).cost.total(),
        problems=_problems(console, context),
    )


def overview(console: Console) -> Overview:
    state, workspaces = console.state, console.workspaces
    ledger, totals = ledger_of(console, state.switches), dict[str, int]()

    def total(own: list[Entry], selection: Selection) -> int:
        # Most workspaces have no scope and nothing of their own.
        if (key := digest([selection, [entry.id for entry in own]])) not in totals:
            totals[key] = ledger.bill(own, SelectionFilter(selection)).cost.total()
        return totals[key]

    views = [_workspace_view(console, workspace, total) for workspace in workspaces.known(state).values()]
    placed = {view.rule.id for view in views if view.rule}
    views += [
        WorkspaceView(key, rule.path, rule.title, True, False, False, 0, _rule_view(console, key), 0, [])
        for key, rule in state.rules.items()
        if key not in placed
    ]
    presets = [
        PresetView(key, preset.name, total([], preset.selection))
        for key, preset in sorted(state.presets.items(), key=lambda item: item[1].name.casefold())
    ]
    return Overview(views, presets, workspaces.reported.agent_presets, workspaces.reported.permission_presets)


def trust_review(console: Console, place: Location) -> TrustReview:
    project = console.workspaces.projects[place.project]
    resources = [
        Reviewable(
            entry.id, item.kind, entry.name, entry.origin, _runs(item), [asked.name for asked in secrets_asked(item)]
        )
        for entry in _waiting(console, place)
        for item in [entry.resource]
    ]
    scripts = [os.path.relpath(path, project.root) for path in project.scripts]
    return TrustReview(project.root, resources, scripts, digest(sorted(project.approval_hashes.items())))


def _workspace_view(
    console: Console, workspace: ReportedWorkspace, total: Callable[[list[Entry], Selection], int]
) -> WorkspaceView:
    state, workspaces = console.state, console.workspaces
    place = console.visit(workspace.path, afresh=False)
    context, rule = scoped(console, place), workspaces.rule_of(workspace, state)
    return WorkspaceView(
        id=workspace.id,
        path=workspace.path,
        title=workspace.title,
        gone=False,
        removable=workspace not in workspaces.reported.workspaces,
        trusted=state.folders.get(place.project, KnownFolder()).trusted,
        waiting=len(_waiting(console, place)),
        rule=_rule_view(console, rule) if rule else None,
        tokens=total(own_entries(console, place), context.selection),
        problems=workspaces.failures.get(rule or "", []),
    )


def _rule_view(console: Console, key: str) -> RuleView:
    rule = console.state.rules[key]
    return RuleView(key, rule.agent_preset, rule.permission_preset)


def _waiting(console: Console, place: Location) -> list[Entry]:
    return [entry for entry in own_entries(console, place) if entry.valid and not entry.approved]


def _runs(resource: Resource) -> str:
    return "; ".join(command_lines(resource)) or (resource.description if resource.kind == "mcp" else "")


def _file(context: SelectionContext) -> str | None:
    return shorten(context.scope.path) if context.scope and context.scope.exists else None


def _problems(console: Console, context: SelectionContext) -> list[Problem]:
    problems = [context.scope.problem] if context.scope and context.scope.problem else []
    return problems + (console.workspaces.projects[context.place.project].problems if context.place else [])
