"""Describes the workspaces and presets, and what trusting a workspace would switch on."""

import os
from collections.abc import Callable

from dsh_loadout.catalog.model import Resource
from dsh_loadout.catalog.review import command_lines, secrets_asked
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.selection import Selection
from dsh_loadout.formats.stored_state import KnownFolder
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.loadouts import Loadouts
from dsh_loadout.state.workspaces import Location
from dsh_loadout.wire.bridge_reports import ReportedWorkspace
from dsh_loadout.wire.workspaces import Overview, PresetView, Reviewable, RuleView, TrustReview, WorkspaceView


def overview(loadouts: Loadouts) -> Overview:
    state, workspaces = loadouts.inventory.state, loadouts.inventory.workspaces
    prices, totals = loadouts.prices(None), dict[str, int]()

    def total(selection: Selection, location: Location | None) -> int:
        if location and loadouts.views.varying_at(location.project):
            return loadouts.prices(location).cost(loadouts.resolver(selection, location)).cost.total()
        # Most workspaces have no scope and no resources of their own.
        key = digest([selection, [entry.id for entry in loadouts.inventory.project_entries(location)]])
        if key not in totals:
            totals[key] = prices.cost(loadouts.resolver(selection, location)).cost.total()
        return totals[key]

    views = [_workspace_view(loadouts, workspace, total) for workspace in workspaces.known(state).values()]
    placed = {view.rule.id for view in views if view.rule}
    views += [
        WorkspaceView(
            id=key,
            path=rule.path,
            title=rule.title,
            gone=True,
            removable=False,
            trusted=False,
            waiting=0,
            rule=_rule_view(loadouts.inventory, key),
            tokens=0,
            problems=[],
        )
        for key, rule in state.rules.items()
        if key not in placed
    ]
    presets = [
        PresetView(key, preset.name, total(preset.selection, None))
        for key, preset in sorted(state.presets.items(), key=lambda item: item[1].name.casefold())
    ]
    return Overview(views, presets, workspaces.reported.agent_presets, workspaces.reported.permission_presets)


def trust_review(inventory: Inventory, location: Location) -> TrustReview:
    project = inventory.projects.by_root[location.project]
    resources = [
        Reviewable(
            id=entry.id,
            kind=item.kind,
            name=entry.name,
            origin=entry.origin,
            runs=_runs(item),
            secrets=[asked.name for asked in secrets_asked(item)],
        )
        for entry in _waiting(inventory, location)
        for item in [entry.resource]
    ]
    scripts = [os.path.relpath(path, project.root) for path in project.scripts]
    return TrustReview(project.root, resources, scripts, digest(sorted(project.approval_hashes.items())))


def _workspace_view(
    loadouts: Loadouts, workspace: ReportedWorkspace, total: Callable[[Selection, Location], int]
) -> WorkspaceView:
    state, workspaces = loadouts.inventory.state, loadouts.inventory.workspaces
    location = loadouts.inventory.visit(workspace.path, afresh=False)
    context, rule = loadouts.scope_at(location), workspaces.rule_of(workspace, state)
    return WorkspaceView(
        id=workspace.id,
        path=workspace.path,
        title=workspace.title,
        gone=False,
        removable=workspace not in workspaces.reported.workspaces,
        trusted=state.folders.get(location.project, KnownFolder()).trusted,
        waiting=len(_waiting(loadouts.inventory, location)),
        rule=_rule_view(loadouts.inventory, rule) if rule else None,
        tokens=total(context.selection, location),
        problems=workspaces.rule_failures(rule or ""),
    )


def _rule_view(inventory: Inventory, key: str) -> RuleView:
    rule = inventory.state.rules[key]
    return RuleView(key, rule.agent_preset, rule.permission_preset)


def _waiting(inventory: Inventory, location: Location) -> list[Entry]:
    return [entry for entry in inventory.project_entries(location) if entry.valid and not entry.approved]


def _runs(resource: Resource) -> str:
    return "; ".join(command_lines(resource)) or (resource.description if resource.kind == "mcp" else "")
