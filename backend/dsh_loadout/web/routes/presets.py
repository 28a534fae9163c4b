from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import presets
from dsh_loadout.queries.presets import preset_text
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.workspaces import CreatePreset, PresetText, RenamePreset, UsePreset


@get("presets/text")
async def get_preset_text(daemon: TheDaemon, preset: FromQuery[str]) -> PresetText:
    return PresetText(preset_text(daemon.inventory.state, preset))


@post("presets/create")
async def create_preset(daemon: TheDaemon, data: JSONBody[CreatePreset]) -> Outcome:
    return await presets.create_preset(daemon.writer, daemon.loadouts, data)


@post("presets/rename")
async def rename_preset(daemon: TheDaemon, data: JSONBody[RenamePreset]) -> Outcome:
    return await presets.rename_preset(daemon.writer, data)


@post("presets/delete")
async def delete_preset(daemon: TheDaemon, data: JSONBody[Named]) -> Outcome:
    return await presets.delete_preset(daemon.writer, data.id)


@post("presets/use")
async def use_preset(daemon: TheDaemon, data: JSONBody[UsePreset]) -> Outcome:
    """Makes it the workspace's scope."""
    return await presets.use_preset(daemon.writer, daemon.loadouts, data)
