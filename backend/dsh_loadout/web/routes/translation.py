from litestar import post
from litestar.params import JSONBody

from dsh_loadout.operations import translating
from dsh_loadout.web.injection import TheConsole
from dsh_loadout.wire.replies import Done
from dsh_loadout.wire.translation import Passage, Translate


@post("translate", status_code=200)
async def translate(console: TheConsole, data: JSONBody[Translate]) -> list[list[Passage]]:
    return await translating.translate(console, data)


@post("translations/clear", status_code=200)
async def clear_translations(console: TheConsole) -> Done:
    translating.forget(console)
    return Done(True)


ROUTES = [translate, clear_translations]
