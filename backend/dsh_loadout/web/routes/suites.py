from typing import cast

from litestar import get, post
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import suites
from dsh_loadout.operations.lookup import look_up_suites
from dsh_loadout.state.details import suite_detail
from dsh_loadout.web.injection import TheConsole
from dsh_loadout.wire.replies import Outcome, SuiteDetail
from dsh_loadout.wire.requests import Install, Uninstall
from dsh_loadout.wire.rows import SuiteRow


@get("suites")
async def list_suites(console: TheConsole) -> list[SuiteRow]:
    return cast("list[SuiteRow]", console.pages.rows("suites"))


@get("suite")
async def get_suite(console: TheConsole, id: FromQuery[str]) -> SuiteDetail:
    """All that a suite brings. `id` may leave out the source when only one has a suite of that name."""
    return suite_detail(console, id if id in console.suites else look_up_suites([id], console.suites)[0])


@post("install", status_code=200)
async def install(console: TheConsole, data: JSONBody[Install]) -> Outcome:
    return await suites.install(console, data)


@post("uninstall", status_code=200)
async def uninstall(console: TheConsole, data: JSONBody[Uninstall]) -> Outcome:
    return await suites.uninstall(console, data)


ROUTES = [list_suites, get_suite, install, uninstall]
