"""Makes, renames, copies and deletes presets. A session that has chosen one keeps its own copy."""

import secrets

import msgspec
from msgspec.structs import replace

from dsh_loadout.formats.pasted_text import unwrapped
from dsh_loadout.formats.selection import Selection, parse_scope, read_selection
from dsh_loadout.formats.stored_state import Preset, State, without
from dsh_loadout.operations.selections import change_selection, spelled_out
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.state.loadouts import Loadouts, SelectionContext
from dsh_loadout.state.lookup import find_preset
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.workspaces import CreatePreset, PresetName, RenamePreset, UsePreset


async def create_preset(writer: Writer, loadouts: Loadouts, request: CreatePreset) -> Outcome:
    operation = writer.activity.begin("create-preset")

    def plan(state: State) -> Change:
        if request.text is not None:
            pasted, selection = _from_text(request.text)
        else:
            context = loadouts.context_of(request.workspace, request.preset)
            if context.scope and context.scope.problem:
                raise Refusal(context.scope.problem)
            pasted, selection = None, spelled_out(loadouts.views, context)
        name = _free_name(state, request.name or pasted)
        operation.set_subjects([name])
        return Change(replace(state, presets=state.presets | {secrets.token_hex(6): Preset(name, selection)}))

    return await writer.commit(operation, plan)


async def rename_preset(writer: Writer, request: RenamePreset) -> Outcome:
    operation = writer.activity.begin("rename-preset")

    def plan(state: State) -> Change:
        key = find_preset(state, request.preset)
        name = _free_name(without(state, ["presets"], key.__eq__), request.name)
        operation.set_subjects([state.presets[key].name, name])
        return Change(replace(state, presets=state.presets | {key: replace(state.presets[key], name=name)}))

    return await writer.commit(operation, plan)


async def delete_preset(writer: Writer, name: str) -> Outcome:
    operation = writer.activity.begin("delete-preset")

    def plan(state: State) -> Change:
        key = find_preset(state, name)
        operation.set_subjects([state.presets[key].name])
        return Change(without(state, ["presets"], key.__eq__))

    return await writer.commit(operation, plan)


async def use_preset(writer: Writer, loadouts: Loadouts, request: UsePreset) -> Outcome:
    def change(context: SelectionContext) -> tuple[Selection, list[str]]:
        preset = writer.inventory.state.presets[find_preset(writer.inventory.state, request.preset)]
        return preset.selection, [preset.name]

    return await change_selection(writer, loadouts, "use-preset", request.workspace, None, change)


class _Pasted(msgspec.Struct, rename="camel"):
    default: dict[str, object]
    name: PresetName | None = None
    hooks_off: list[str] = []


def _from_text(text: str) -> tuple[str | None, Selection]:
    try:
        document = parse_scope(unwrapped(text), "text")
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
