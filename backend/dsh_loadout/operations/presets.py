"""Makes, renames, copies and deletes presets. A session that has chosen one keeps its own copy."""

import json
import secrets

import msgspec
from msgspec.structs import replace

from dsh_loadout.formats.jsonc import parse
from dsh_loadout.formats.pasted_text import unwrapped
from dsh_loadout.formats.selection import Selection, read_selection, with_selection
from dsh_loadout.formats.stored_state import Preset, State, without
from dsh_loadout.operations.selections import change_selection, spelled_out
from dsh_loadout.operations.writer import Change, commit
from dsh_loadout.state.console import Console
from dsh_loadout.state.loadouts import SelectionContext, find_preset, situation_of
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.workspaces import CreatePreset, PresetName, RenamePreset, UsePreset


async def create_preset(console: Console, request: CreatePreset) -> Outcome:
    operation = console.activity.begin("create-preset")

    def plan(state: State) -> Change:
        if request.text is not None:
            pasted, selection = _from_text(request.text)
        else:
            context = situation_of(console, request.workspace, request.preset)
            if context.scope and context.scope.problem:
                raise Refusal(context.scope.problem)
            pasted, selection = None, spelled_out(console, context)
        name = _free_name(state, request.name or pasted)
        operation.concerns([name])
        return Change(replace(state, presets=state.presets | {secrets.token_hex(6): Preset(name, selection)}))

    return await commit(console, operation, plan)


async def rename_preset(console: Console, request: RenamePreset) -> Outcome:
    operation = console.activity.begin("rename-preset")

    def plan(state: State) -> Change:
        key = find_preset(state, request.preset)
        name = _free_name(without(state, ["presets"], key.__eq__), request.name)
        operation.concerns([state.presets[key].name, name])
        return Change(replace(state, presets=state.presets | {key: replace(state.presets[key], name=name)}))

    return await commit(console, operation, plan)


async def delete_preset(console: Console, name: str) -> Outcome:
    operation = console.activity.begin("delete-preset")

    def plan(state: State) -> Change:
        key = find_preset(state, name)
        operation.concerns([state.presets[key].name])
        return Change(without(state, ["presets"], key.__eq__))

    return await commit(console, operation, plan)


async def use_preset(console: Console, request: UsePreset) -> Outcome:
    def change(context: SelectionContext) -> tuple[Selection, list[str]]:
        preset = console.state.presets[find_preset(console.state, request.preset)]
        return preset.selection, [preset.name]

    return await change_selection(console, "use-preset", request.workspace, None, change)


def preset_text(state: State, name: str) -> str:
    """A scope file with a name: it holds names only, and any scope file can be pasted in its place."""
    preset = state.presets[find_preset(state, name)]
    document = with_selection({"name": preset.name}, preset.selection)
    hooks = {"hooksOff": preset.selection.hooks_off} if preset.selection.hooks_off else {}
    return json.dumps(document | hooks, indent=2, ensure_ascii=False)


class _Pasted(msgspec.Struct, rename="camel"):
    default: dict[str, object]
    name: PresetName | None = None
    hooks_off: list[str] = []


def _from_text(text: str) -> tuple[str | None, Selection]:
    try:
        document = parse(unwrapped(text), "text")
        pasted = msgspec.convert(document, _Pasted)
        return pasted.name, replace(read_selection(document, "text"), hooks_off=pasted.hooks_off)
    except msgspec.ValidationError as error:
        raise Refusal(Fault.BAD_REQUEST.at("text", reason=error), "text") from error
    except Refusal as refusal:
        raise Refusal(refusal.problem, "text") from refusal


def _free_name(state: State, name: str | None) -> str:
    if name is None:
        raise Refusal(Fault.MISSING_FIELD.at("name", field="name"), "name")
    if any(name.strip().casefold() == preset.name.casefold() for preset in state.presets.values()):
        raise Refusal(Fault.DUPLICATE.at("name", name=name), "name")
    return name.strip()
