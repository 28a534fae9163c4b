"""Changes a workspace's scope or a preset. Both hold a selection, and differ only in where it is saved."""

from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from dsh_loadout.formats.repeated_keys import join_objects
from dsh_loadout.formats.selection import (
    DEFERRABLE,
    PARTS,
    Part,
    Selection,
    SelectionFilter,
    full_tool_names,
    in_mode,
    listed,
    with_on_demand,
    with_selection,
)
from dsh_loadout.formats.stored_state import OFF, ON_DEMAND, Position, State
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.operations.json_files import rewrite_json
from dsh_loadout.operations.switches import requested_names
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.state.loadouts import Loadouts, SelectionContext
from dsh_loadout.state.lookup import entries_named, installed_suites, look_up
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.state.workspaces import with_hooks_off
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.base import Mode
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetEnabled
from dsh_loadout.wire.rows import Action
from dsh_loadout.wire.workspaces import SetMode


async def set_selected(writer: Writer, loadouts: Loadouts, request: SetEnabled) -> Outcome:
    if request.only:
        raise Fault.BAD_REQUEST.refusal("only", reason=Phrase.KIND_SWITCH_IS_GLOBAL)

    def change(context: SelectionContext) -> tuple[Selection, list[str]]:
        entries, on = writer.inventory.entries_at(context.location), request.enabled
        names = requested_names(writer.inventory, request, entries)
        if request.kind == "hooks":
            hooks = entries_named(entries, "hooks", names)
            return _with_hooks(context.selection, hooks, on), [entry.name for entry in hooks]
        if request.kind != "tools" and request.kind != "suites":
            found = entries_named(entries, request.kind, names)
            return with_resources(loadouts.views, context, found, None if on else OFF), [
                entry.called for entry in found
            ]
        start = spelled_out(loadouts.views, context)
        if request.kind == "tools":
            selection = _with_tools(loadouts.views, entries, start, names, on)
        else:
            names = installed_suites(writer.inventory, names)
            selection = _with_suites(entries, start, names, on)
        return context.selection if selection == start else selection, names

    action: Action = "enable-here" if request.enabled else "disable-here"
    return await change_selection(writer, loadouts, action, request.workspace, request.preset, change)


def with_resources(
    views: ServerViews, context: SelectionContext, found: list[Entry], position: Position | None
) -> Selection:
    """Sets the switches of some resources, where None is on.

    The lists are spelt out only if one of them must change.
    """
    selection = start = spelled_out(views, context)
    names = {part: [entry.called for entry in found if entry.resource.kind == part] for part in PARTS}
    for part in PARTS:
        selection = _with(selection, part, names[part], position != OFF)
    if position != OFF:
        # A suite that came after a whitelist was saved would otherwise keep all of its resources off.
        new = _never_chosen(views.inventory.entries_at(context.location), start) & {entry.holder for entry in found}
        selection = _with(selection, "suites", sorted(new), True)
    selection = context.selection if selection == start else selection
    for part in DEFERRABLE:
        selection = with_on_demand(selection, part, names[part], position == ON_DEMAND)
    return selection


async def set_mode(writer: Writer, loadouts: Loadouts, request: SetMode) -> Outcome:
    def change(context: SelectionContext) -> tuple[Selection, list[str]]:
        return spelled_out(loadouts.views, context, request.mode), []

    return await change_selection(writer, loadouts, "set-mode", request.workspace, request.preset, change)


async def change_selection(
    writer: Writer,
    loadouts: Loadouts,
    action: Action,
    workspace: str | None,
    preset: str | None,
    change: Callable[[SelectionContext], tuple[Selection, list[str]]],
) -> Outcome:
    """Commits a change to a scope or a preset. `change` returns the new selection and the names that it is about."""
    if bool(workspace) == bool(preset):
        raise Fault.BAD_REQUEST.refusal("workspace", reason=Phrase.WORKSPACE_OR_PRESET)
    operation = writer.activity.begin(action)

    def plan(state: State) -> Change:
        context = loadouts.context_of(workspace, preset)
        selection, names = change(context)
        where = (
            state.presets[context.preset].name
            if context.preset
            else shorten(context.location.cwd if context.location else "")
        )
        operation.set_subjects([where, *names])
        return _saved(state, context, selection)

    return await writer.commit(operation, plan)


def spelled_out(views: ServerViews, context: SelectionContext, mode: Mode | None = None) -> Selection:
    """Returns the selection with a list for every part. Unless it is a blacklist already, it becomes a whitelist."""
    known: dict[Part, list[str]] = {part: [] for part in PARTS}
    known["suites"] += views.inventory.state.installs
    # Another plugin's servers have no row, so their names can only be cut from their tools'.
    known["mcp"] += [tool.split("__")[1] for tool in views.inventory.harness_servers.tools]
    tools: dict[str, list[str]] = {}
    for entry in views.inventory.entries_at(context.location):
        if entry.resource.kind != "hooks" and entry.valid:
            known[entry.resource.kind].append(entry.called)
        if entry.server:
            tools.setdefault(entry.called, _tools_of(views, entry))
    mode = mode or ("blacklist" if context.selection.mode == "blacklist" else "whitelist")
    return in_mode(context.selection, mode, known, tools)


def _saved(state: State, context: SelectionContext, selection: Selection) -> Change:
    if context.preset:
        preset = replace(state.presets[context.preset], selection=selection)
        return Change(replace(state, presets=state.presets | {context.preset: preset}))
    assert context.scope
    assert context.location
    scope = context.scope
    if selection.hooks_off != context.selection.hooks_off:
        state = with_hooks_off(state, context.location, selection.hooks_off)
    if replace(selection, hooks_off=context.selection.hooks_off) == context.selection:
        return Change(state)
    if scope.problem:
        raise Refusal(scope.problem)
    document = with_selection(scope.document or {}, selection)
    return Change(state, (rewrite_json(scope.path, scope.content, document, join_objects),))


def _with(selection: Selection, part: Part, names: list[str], on: bool) -> Selection:
    changed = listed(selection.names[part], names, on == (selection.mode == "whitelist"))
    return replace(selection, names=selection.names | {part: changed})


def _with_hooks(selection: Selection, hooks: list[Entry], on: bool) -> Selection:
    return replace(selection, hooks_off=listed(selection.hooks_off, (entry.id for entry in hooks), not on))


def _with_suites(entries: list[Entry], selection: Selection, suites: list[str], on: bool) -> Selection:
    wanted, new = set(suites), _never_chosen(entries, selection)
    members = [entry for entry in entries if entry.holder in wanted and entry.valid]
    selection = _with_hooks(selection, [entry for entry in members if entry.resource.kind == "hooks"], on)
    for part in PARTS if on else ():
        names = [entry.called for entry in members if entry.resource.kind == part and entry.holder in new]
        selection = _with(selection, part, names, True)
    return _with(selection, "suites", suites, on)


def _never_chosen(entries: list[Entry], selection: Selection) -> set[str]:
    """Returns the suites of which a whitelist has neither the suite nor any resource."""
    selection_filter = SelectionFilter(selection)
    members = [
        entry for entry in entries if entry.owner == "suite" and not selection_filter.admits("suites", entry.holder)
    ]
    chosen = {
        entry.holder
        for entry in members
        if entry.resource.kind != "hooks" and selection_filter.admits(entry.resource.kind, entry.called)
    }
    return {entry.holder for entry in members} - chosen if selection.mode == "whitelist" else set()


def _with_tools(
    views: ServerViews, entries: list[Entry], selection: Selection, names: list[str], on: bool
) -> Selection:
    servers = {
        entry.called: _tools_of(views, entry)
        for entry in reversed(entries)
        if entry.server and entry.approved and not entry.shadowed
    }
    mounts = {name: mount for mount, tools in servers.items() for name in tools}
    changed = defaultdict(list)
    for name in look_up(names, mounts, list):
        changed[mounts[name]].append(name)
    tools, lists_on = dict(selection.tools), selection.mode == "whitelist"
    for mount, flipped in changed.items():
        before = full_tool_names(mount, tools.get(mount, servers[mount] if lists_on else []))
        tools[mount] = listed(before, flipped, on == lists_on)
        # With all of its tools on, a server is not narrowed at all.
        if set(tools[mount]) == (set(servers[mount]) if lists_on else set()):
            del tools[mount]
    return replace(selection, tools=tools)


def _tools_of(views: ServerViews, entry: Entry) -> list[str]:
    return [priced.plan.name for priced in views.every_tool(entry)]
