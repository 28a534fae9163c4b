from litestar.params import JSONBody

from dsh_loadout.calls.translation import forget_translations, translate_texts
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.replies import Done
from dsh_loadout.wire.translation import Passage, Translate


@post("translate")
async def translate(daemon: TheDaemon, data: JSONBody[Translate]) -> list[list[Passage]]:
    return await translate_texts(daemon.inventory, daemon.bridges, daemon.home, data)


@post("translations/clear")
async def clear_translations(daemon: TheDaemon) -> Done:
    forget_translations(daemon.home)
    return Done(True)
