from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import presets
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.workspaces import CreatePreset, PresetText, RenamePreset, UsePreset


@get("presets/text")
async def get_preset_text(console: TheConsole, preset: FromQuery[str]) -> PresetText:
    return PresetText(presets.preset_text(console.state, preset))


@post("presets/create")
async def create_preset(console: TheConsole, data: JSONBody[CreatePreset]) -> Outcome:
    return await presets.create_preset(console, data)


@post("presets/rename")
async def rename_preset(console: TheConsole, data: JSONBody[RenamePreset]) -> Outcome:
    return await presets.rename_preset(console, data)


@post("presets/delete")
async def delete_preset(console: TheConsole, data: JSONBody[Named]) -> Outcome:
    return await presets.delete_preset(console, data.id)


@post("presets/use")
async def use_preset(console: TheConsole, data: JSONBody[UsePreset]) -> Outcome:
    """Makes it the workspace's scope."""
    return await presets.use_preset(console, data)
