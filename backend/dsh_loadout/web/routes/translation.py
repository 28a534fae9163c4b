from litestar.params import JSONBody

from dsh_loadout.calls import translation
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire.replies import Done
from dsh_loadout.wire.translation import Passage, Translate


@post("translate")
async def translate(console: TheConsole, data: JSONBody[Translate]) -> list[list[Passage]]:
    return await translation.translate(console, data)


@post("translations/clear")
async def clear_translations(console: TheConsole) -> Done:
    translation.forget(console)
    return Done(True)
