"""What the page and the command line are told about workspaces, presets and their loadouts."""

import os
from collections.abc import Callable

from dsh_loadout.catalog.model import Resource
from dsh_loadout.catalog.review import command_lines, secrets_asked
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.selection import EVERYTHING, Selection, Sieve
from dsh_loadout.state.console import Console
from dsh_loadout.state.entries import Entry
from dsh_loadout.state.resolver import LEFT_OUT, is_selected, resolve
from dsh_loadout.state.situations import Situation, ledger_of, own_entries, scoped, verdicts
from dsh_loadout.state.stored import OFF, KnownFolder
from dsh_loadout.state.workspaces import Place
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


def explain(console: Console, situation: Situation) -> Loadout:
    place, sieve, state = situation.place, Sieve(situation.selection), console.state
    preset = state.presets[situation.preset].name if situation.preset else None
    judged = verdicts(console, place, sieve, state.switches)
    cost, own = ledger_of(console, state.switches).bill(own_entries(console, place), sieve)
    names, included, excluded = resolve(
        judged, sieve, lambda entry: console.view(entry).offered(), "preset" if preset else "scope"
    )
    return Loadout(
        workspace=place.cwd if place else None,
        scope=_file(situation),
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
        problems=_problems(console, situation),
    )


def selection_view(console: Console, situation: Situation) -> SelectionView:
    sieve, state = Sieve(situation.selection), console.state
    judged = verdicts(console, situation.place, sieve, state.switches)
    off = [entry.id for entry, _ in judged if not is_selected(entry, sieve)]
    off += [suite for suite in state.installs if not sieve.admits("suites", suite)]
    for entry, _ in judged:
        if entry.server and entry.called in sieve.tools:
            names = (offer.plan.name for offer in console.view(entry).offers)
            off += [name for name in names if not sieve.admits_tool(entry.called, name)]
    own, ledger = own_entries(console, situation.place), ledger_of(console, state.switches)
    all_sent = {key: position for key, position in state.switches.items() if position == OFF}
    full = ledger if all_sent == state.switches else ledger_of(console, all_sent)
    return SelectionView(
        mode=situation.selection.mode,
        file=_file(situation),
        off=off,
        standings={
            entry.id: standing for entry, standing in judged if standing in (*LEFT_OUT, "shadowed", "on-demand")
        },
        on_demand=[entry.id for entry, _ in judged if (entry.resource.kind, entry.called) in sieve.on_demand],
        own=[entry.id for entry, _ in judged if entry.project],
        tokens=ledger.bill(own, sieve).cost,
        full_tokens=full.bill(own, Sieve(EVERYTHING)).cost.total(),
        problems=_problems(console, situation),
    )


def overview(console: Console) -> Overview:
    state, workspaces = console.state, console.workspaces
    ledger, totals = ledger_of(console, state.switches), dict[str, int]()

    def total(own: list[Entry], selection: Selection) -> int:
        # Most workspaces have no scope and nothing of their own.
        if (key := digest([selection, [entry.id for entry in own]])) not in totals:
            totals[key] = ledger.bill(own, Sieve(selection)).cost.total()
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


def trust_review(console: Console, place: Place) -> TrustReview:
    project = console.workspaces.projects[place.project]
    resources = [
        Reviewable(
            entry.id, item.kind, entry.name, entry.origin, _runs(item), [asked.name for asked in secrets_asked(item)]
        )
        for entry in _waiting(console, place)
        for item in [entry.resource]
    ]
    scripts = [os.path.relpath(path, project.root) for path in project.scripts]
    return TrustReview(project.root, resources, scripts, digest(sorted(project.seals.items())))


def _workspace_view(
    console: Console, workspace: ReportedWorkspace, total: Callable[[list[Entry], Selection], int]
) -> WorkspaceView:
    state, workspaces = console.state, console.workspaces
    place = console.visit(workspace.path, afresh=False)
    situation, rule = scoped(console, place), workspaces.rule_of(workspace, state)
    return WorkspaceView(
        id=workspace.id,
        path=workspace.path,
        title=workspace.title,
        gone=False,
        removable=workspace not in workspaces.reported.workspaces,
        trusted=state.folders.get(place.project, KnownFolder()).trusted,
        waiting=len(_waiting(console, place)),
        rule=_rule_view(console, rule) if rule else None,
        tokens=total(own_entries(console, place), situation.selection),
        problems=workspaces.failures.get(rule or "", []),
    )


def _rule_view(console: Console, key: str) -> RuleView:
    rule = console.state.rules[key]
    return RuleView(key, rule.agent_preset, rule.permission_preset)


def _waiting(console: Console, place: Place) -> list[Entry]:
    return [entry for entry in own_entries(console, place) if entry.valid and not entry.approved]


def _runs(resource: Resource) -> str:
    return "; ".join(command_lines(resource)) or (resource.description if resource.kind == "mcp" else "")


def _file(situation: Situation) -> str | None:
    return shorten(situation.scope.path) if situation.scope and situation.scope.exists else None


def _problems(console: Console, situation: Situation) -> list[Problem]:
    problems = [situation.scope.problem] if situation.scope and situation.scope.problem else []
    return problems + (console.workspaces.projects[situation.place.project].problems if situation.place else [])
