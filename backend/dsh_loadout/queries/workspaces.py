"""Describes the workspaces and presets, and what trusting a workspace would switch on."""

import json
import os
from collections.abc import Callable, Collection
from typing import Any

from dsh_loadout.catalog.approval_hashes import script_hashes, scripts_of
from dsh_loadout.catalog.model import Resource
from dsh_loadout.catalog.project import Project
from dsh_loadout.catalog.review import command_lines, secrets_asked
from dsh_loadout.formats.ids import PROJECT
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import Masking, as_text, mask_known
from dsh_loadout.formats.selection import Selection
from dsh_loadout.formats.visibility import made_visible
from dsh_loadout.loadout.entries import Entry, one_for_each_id, resource_id
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.loadouts import Loadouts
from dsh_loadout.state.workspaces import Location, is_trusted
from dsh_loadout.wire.bridge_reports import ReportedWorkspace
from dsh_loadout.wire.workspaces import (
    GuardChange,
    Overview,
    PresetView,
    Reviewable,
    RuleView,
    TrustReview,
    WorkspaceView,
)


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
            trusted_as=None,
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


def trust_review(inventory: Inventory, location: Location, known: Collection[str] = ()) -> TrustReview:
    project = inventory.projects.by_root[location.project]
    resources = [
        Reviewable(
            id=entry.id,
            kind=item.kind,
            name=entry.name,
            origin=entry.origin,
            runs=_runs(item, known),
            secrets=[asked.name for asked in secrets_asked(item)],
        )
        for entry in [*_waiting(inventory, location), *_running_its_code(inventory, location)]
        if not entry.held
        for item in [entry.resource]
    ]
    covered = {path for item in project.others for path in scripts_of(project.root, item.declaration)}
    scripts = [os.path.relpath(path, project.root) for path in sorted(covered)]
    guards = [_guard_change(inventory, project, entry, known) for entry in _waiting(inventory, location) if entry.held]
    switched_off = [item.name for item in project.others if item.disabled]
    fingerprint = digest([sorted(project.approval_hashes.items()), switched_off])
    return TrustReview(project.root, resources, scripts, guards, fingerprint)


def _running_its_code(inventory: Inventory, location: Location) -> list[Entry]:
    """Returns the user's and suites' servers that wait for this workspace's trust."""
    if is_trusted(inventory.state, location):
        return []
    return [
        entry
        for entry in inventory.servers
        if not entry.project and entry.server and entry.is_connected_by_us and entry.server.runs_project_code
    ]


def _guard_change(inventory: Inventory, project: Project, held: Entry, known: Collection[str]) -> GuardChange:
    """Compares a guard with the hook that has its id, or else with a new one that stands where it stood."""
    state, entries = inventory.state, inventory.declared_in(project.root)
    review = state.review_of(held.twin or held.id)
    approved = review.guard.scripts if review and review.guard else {}
    hooks = {resource_id(held.holder, item): item for item in one_for_each_id(project.others) if item.kind == "hooks"}
    new = (item for key, item in hooks.items() if key in entries and not entries[key].approved)
    now = hooks.get(held.id) or next((item for item in new if item.name == held.name), None)
    scripts = script_hashes(project.root, held.written)
    return GuardChange(
        id=held.id,
        name=held.name,
        approved=_shown(held.written, known),
        declared=_shown(now.declaration, known) if now and not now.disabled else None,
        scripts=sorted({path for path, _ in scripts.items() ^ approved.items()}),
    )


def _shown(declaration: dict[str, Any], known: Collection[str]) -> str:
    """Writes a hook on one line, and masks only the `known` secrets."""
    handler = declaration["handler"] if isinstance(declaration["handler"], dict) else {}
    fields = {"event": declaration["event"], "matcher": declaration["matcher"]} | dict(sorted(handler.items()))
    return made_visible(json.dumps(Masking(known, is_own=False).shown(fields), ensure_ascii=False))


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
        trusted=is_trusted(state, location),
        trusted_as=None if state.trusts(location.project) else location.main,
        waiting=len(_waiting(loadouts.inventory, location)),
        rule=_rule_view(loadouts.inventory, rule) if rule else None,
        tokens=total(context.selection, location),
        problems=workspaces.rule_failures(rule or ""),
    )


def _rule_view(inventory: Inventory, key: str) -> RuleView:
    rule = inventory.state.rules[key]
    return RuleView(key, rule.agent_preset, rule.permission_preset)


def _waiting(inventory: Inventory, location: Location) -> list[Entry]:
    """Returns what a review of this project would settle. Another project's guard is for that one's review."""
    return [
        entry
        for entry in inventory.project_entries(location)
        if (entry.valid and not entry.approved) or (entry.held and entry.holder == PROJECT + location.project)
    ]


def _runs(resource: Resource, known: Collection[str]) -> str:
    address = as_text(resource.declaration.get("url", "")) if resource.kind == "mcp" else ""
    return "; ".join(command_lines(resource, known)) or made_visible(mask_known(address, known))
