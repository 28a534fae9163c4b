"""Changes what our own state says about a workspace: that it is listed, that it is trusted, and its defaults rule."""

import os

from msgspec import UNSET
from msgspec.structs import replace

from dsh_loadout.formats.ids import PROJECT, parse_id
from dsh_loadout.formats.stored_state import KnownFolder, Rule, State, without
from dsh_loadout.loadout.approved_guards import reviews_of
from dsh_loadout.loadout.entries import one_for_each_id, resource_id
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.workspaces import trust_review
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import on_behalf_of
from dsh_loadout.state.workspaces import BY_PATH, real_folder
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.bridge_reports import ReportedWorkspace
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.workspaces import Choice, SetRule, SetTrust

FULL_ACCESS = "danger-full-access"


async def add_workspace(writer: Writer, folder: str) -> Outcome:
    path = real_folder(folder)
    operation = writer.activity.begin("add-workspace", [shorten(path)])

    def plan(state: State) -> Change:
        folder = replace(state.folders.get(path, KnownFolder()), added=True)
        return Change(replace(state, folders=state.folders | {path: folder}))

    return await writer.commit(operation, plan)


async def remove_workspace(writer: Writer, folder: str) -> Outcome:
    """Forgets a workspace's trust, hook switches and rule. The workspace's files stay."""
    path = os.path.realpath(folder)
    operation = writer.activity.begin("remove-workspace", [shorten(path)])

    def plan(state: State) -> Change:
        state = _without_trust(writer.inventory, state, path)
        return Change(without(state, ["folders", "rules"], {path, BY_PATH + path}.__contains__))

    return await writer.commit(operation, plan)


async def set_trust(writer: Writer, request: SetTrust) -> Outcome:
    operation = writer.activity.begin("trust" if request.trusted else "distrust")

    def plan(state: State) -> Change:
        location = writer.inventory.visit(real_folder(request.workspace))
        root = location.project
        operation.set_subjects([shorten(root)])
        if request.fingerprint not in (None, trust_review(writer.inventory, location).fingerprint):
            raise Fault.FILE_CHANGED.refusal(shorten(root))
        if request.trusted:
            return Change(_with_trust(writer.inventory, state, root))
        if location.main and not state.trusts(root):
            raise Fault.TRUST_INHERITED.refusal(shorten(root), folder=shorten(location.main))
        return Change(_without_trust(writer.inventory, state, root))

    with on_behalf_of(request.environment):
        return await writer.commit(operation, plan)


async def set_rule(writer: Writer, request: SetRule) -> Outcome:
    """Sets a workspace's defaults. A rule that inherits both of them is removed."""
    operation, workspaces = writer.activity.begin("set-rule"), writer.inventory.workspaces

    def plan(state: State) -> Change:
        path = real_folder(request.workspace)
        workspace = workspaces.known(state).get(path) or ReportedWorkspace(BY_PATH + path, path, os.path.basename(path))
        operation.set_subjects([workspace.title])
        if request.replaces and request.replaces not in state.rules:
            raise Fault.NOT_FOUND.refusal(request.replaces, name=request.replaces)
        old_keys = [key for key in (request.replaces, workspace.id, BY_PATH + path) if key in state.rules]
        old = state.rules[old_keys[0] or ""] if old_keys else Rule("", "")
        agent = old.agent_preset if request.agent_preset is UNSET else request.agent_preset
        permission = old.permission_preset if request.permission_preset is UNSET else request.permission_preset
        _require_offered(request.agent_preset, workspaces.reported.agent_presets, "agentPreset")
        _require_offered(request.permission_preset, workspaces.reported.permission_presets, "permissionPreset")
        is_new = request.replaces or permission != old.permission_preset
        if permission == FULL_ACCESS and is_new and not request.confirmed:
            raise Refusal(Fault.FULL_ACCESS.at(workspace.title), "confirmed")
        state = without(state, ["rules"], old_keys.__contains__)
        rule = Rule(path, workspace.title, agent, permission)
        return Change(replace(state, rules=state.rules | {workspace.id: rule}) if agent or permission else state)

    return await writer.commit(operation, plan)


async def clear_rule(writer: Writer, key: str) -> Outcome:
    operation = writer.activity.begin("clear-rule")

    def plan(state: State) -> Change:
        operation.set_subjects([state.rules[key].title] if key in state.rules else [])
        return Change(without(state, ["rules"], key.__eq__))

    return await writer.commit(operation, plan)


def _with_trust(inventory: Inventory, state: State, root: str) -> State:
    """Approves a project as its files have it now, which accepts each change and each removal."""
    project, holder = inventory.projects.by_root[root], PROJECT + root
    running = (item for item in one_for_each_id(project.others) if item.declaration is not None)
    resources = [item for item in running if resource_id(holder, item) in inventory.declared_in(root)]
    hashes = {resource_id(holder, item): project.approval_hashes[item.kind, item.name] for item in resources}
    state = _without_approvals(inventory, state, root)
    old = state.folders.get(root, KnownFolder())
    let_out = {key: each for key, each in old.let_out.items() if key in hashes or parse_id(key).holder != holder}
    return replace(
        state,
        folders=state.folders | {root: replace(old, trusted=True, let_out=let_out)},
        approvals=state.approvals | hashes,
        reviewed=state.reviewed | reviews_of(holder, root, resources, hashes),
    )


def _without_trust(inventory: Inventory, state: State, root: str) -> State:
    """Takes back all that was allowed in a project, and in the worktrees that have no trust but its own."""
    listed = inventory.workspaces.listed_worktrees
    for path in (root, *(path for path, mains in listed.items() if root in mains and not state.trusts(path))):
        state = _without_approvals(inventory, state, path)
        if path in state.folders:
            folder = replace(state.folders[path], trusted=False, let_out={})
            state = replace(state, folders=state.folders | {path: folder})
    return state


def _without_approvals(inventory: Inventory, state: State, root: str) -> State:
    """Drops a project's approvals, also those of what it no longer declares."""
    declared = inventory.declared_in(root)
    return without(
        state, ["approvals", "reviewed"], lambda key: key in declared or parse_id(key).holder == PROJECT + root
    )


def _require_offered(name: object, choices: list[Choice], field: str) -> None:
    """Refuses a preset that the harness lacks. Any name is taken until a harness has said what it offers."""
    if isinstance(name, str) and choices and name not in (offered := [choice.id for choice in choices]):
        raise Refusal(Fault.NO_SUCH_PRESET.at(field, name=name, choices=", ".join(offered)), field)
