from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import suites
from dsh_loadout.queries.suites import suite_detail, update_review
from dsh_loadout.state.lookup import installed_suites, look_up_suites
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire.replies import Outcome, SuiteDetail
from dsh_loadout.wire.requests import AboutSuites, Configure, Install
from dsh_loadout.wire.rows import SuiteRow
from dsh_loadout.wire.suites import UpdateReview


@get("suites")
async def list_suites(console: TheConsole) -> list[SuiteRow]:
    return console.pages.rows(SuiteRow)


@get("suite")
async def get_suite(console: TheConsole, id: FromQuery[str]) -> SuiteDetail:
    """All that a suite brings. `id` may leave out the source when only one has a suite of that name."""
    return await suite_detail(console, id if id in console.suites else look_up_suites([id], console.suites)[0])


@post("install")
async def install(console: TheConsole, data: JSONBody[Install]) -> Outcome:
    return await suites.install(console, data)


@post("uninstall")
async def uninstall(console: TheConsole, data: JSONBody[AboutSuites]) -> Outcome:
    return await suites.uninstall(console, data)


@get("suites/search")
async def search_suites(console: TheConsole, text: FromQuery[str]) -> list[str]:
    """Their ids, best first."""
    return await console.library.search(text)


@post("suites/fetch")
async def fetch_suites(console: TheConsole, data: JSONBody[AboutSuites]) -> Outcome:
    """Fetches entries that live elsewhere, so that they can be reviewed."""
    return await suites.fetch_suites(console, data)


@post("suites/configure")
async def configure_suite(console: TheConsole, data: JSONBody[Configure]) -> Outcome:
    return await suites.configure(console, data)


@get("suite/update")
async def get_update(console: TheConsole, id: FromQuery[str]) -> UpdateReview:
    return await update_review(console, installed_suites(console, [id])[0])


@post("update")
async def update(console: TheConsole, data: JSONBody[Install]) -> Outcome:
    return await suites.update(console, data)


@post("rollback")
async def rollback(console: TheConsole, data: JSONBody[AboutSuites]) -> Outcome:
    return await suites.rollback(console, data)
