from typing import cast

from litestar import get, post
from litestar.params import JSONBody

from dsh_loadout.operations import linking
from dsh_loadout.web.injection import TheConsole
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetLinked
from dsh_loadout.wire.rows import HarnessRow


@get("harnesses")
async def list_harnesses(console: TheConsole) -> list[HarnessRow]:
    return cast("list[HarnessRow]", console.pages.rows("harnesses"))


@post("set-linked", status_code=200)
async def set_linked(console: TheConsole, data: JSONBody[SetLinked]) -> Outcome:
    """Adds the bridge to the harness's patch file, or removes it."""
    return await linking.set_linked(console, data)


ROUTES = [list_harnesses, set_linked]
