"""Describes a hook with its latest runs, and runs it as a trial."""

import os

from msgspec.structs import replace

from dsh_loadout.formats.hooks import TOOL_EVENTS, parse_hook
from dsh_loadout.formats.names import digest
from dsh_loadout.queries.values import masking_of
from dsh_loadout.sessions.hook_runner import HookRunner, Place
from dsh_loadout.sessions.hooks import common_input
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.lookup import find_resource, require_approved
from dsh_loadout.state.sandboxes import exposing_workspace
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.wire.hooks import HookDetail, HookRun, TryHook
from dsh_loadout.wire.problems import Fault

TRIAL_SECONDS = 60


async def run_hook_trial(inventory: Inventory, hooks: HookRunner, bridges: Bridges, request: TryHook) -> HookRun:
    """Runs a hook for real, in the workspace that holds it or else in the home folder. No session hears of the run."""
    entry = require_approved(find_resource(inventory, "hooks", request.id))
    if not entry.is_unchanged_since_read():
        raise Fault.UNAPPROVED.refusal(entry.name)
    hook, workspaces = parse_hook(entry.resource.declaration, entry.id), inventory.workspaces.known(inventory.state)
    exposed = exposing_workspace(inventory.state, entry, workspaces)
    folder = exposed or os.path.expanduser("~")
    place = Place(bridges.environment(request.environment), folder, folder, exposed, None)
    _, run = await hooks.run(entry, replace(hook, seconds=min(hook.seconds, TRIAL_SECONDS)), request.input, place)
    return run


def hook_detail(inventory: Inventory, secrets: Secrets, hooks: HookRunner, name: str) -> HookDetail:
    entry = find_resource(inventory, "hooks", name)
    declaration = entry.resource.declaration
    handler = declaration["handler"] if isinstance(declaration["handler"], dict) else {}
    event, timeout = parse_hook(declaration, "").event if entry.valid else declaration["event"], handler.get("timeout")
    sample = common_input(event, "dry-run", entry.project or os.path.expanduser("~")) | {"dry_run": True}
    if event in TOOL_EVENTS:
        sample |= {"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_use_id": "dry-run"}
    sample |= {"UserPromptSubmit": {"prompt": "Hello"}, "SessionStart": {"source": "startup"}}.get(event, {})
    command = masking_of(inventory, secrets, entry).shown(str(handler.get("command") or handler.get("bash") or ""))
    seconds = timeout if isinstance(timeout, int | float) else None
    return HookDetail(
        event=event,
        matcher=declaration["matcher"],
        command=command,
        timeout=seconds,
        is_async=handler.get("async") is True,
        revision=digest(declaration),
        sample=sample,
        runs=hooks.runs_of(entry.id),
    )
