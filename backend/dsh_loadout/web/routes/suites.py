from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import suites
from dsh_loadout.queries.suites import suite_detail, update_review
from dsh_loadout.state.lookup import installed_suites, look_up_suites
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.replies import Outcome, SuiteDetail
from dsh_loadout.wire.requests import AboutSuites, Configure, Install
from dsh_loadout.wire.rows import SuiteRow
from dsh_loadout.wire.suites import UpdateReview


@get("suites")
async def list_suites(daemon: TheDaemon) -> list[SuiteRow]:
    return daemon.pages.rows(SuiteRow)


@get("suite")
async def get_suite(daemon: TheDaemon, id: FromQuery[str]) -> SuiteDetail:
    """Returns all that a suite brings. `id` may leave out the source when only one has a suite of that name."""
    return await suite_detail(
        daemon.views,
        daemon.secrets,
        daemon.bridges,
        id if id in daemon.inventory.suites else look_up_suites([id], daemon.inventory.suites)[0],
    )


@post("install")
async def install(daemon: TheDaemon, data: JSONBody[Install]) -> Outcome:
    return await suites.install(daemon.writer, data)


@post("uninstall")
async def uninstall(daemon: TheDaemon, data: JSONBody[AboutSuites]) -> Outcome:
    return await suites.uninstall(daemon.writer, data)


@get("suites/search")
async def search_suites(daemon: TheDaemon, text: FromQuery[str]) -> list[str]:
    """Returns the ids of the matching suites, the best first."""
    return await daemon.inventory.library.search(text)


@post("suites/fetch")
async def fetch_suites(daemon: TheDaemon, data: JSONBody[AboutSuites]) -> Outcome:
    """Fetches entries that live elsewhere, so that they can be reviewed."""
    return await suites.fetch_suites(daemon.writer, data)


@post("suites/configure")
async def configure_suite(daemon: TheDaemon, data: JSONBody[Configure]) -> Outcome:
    return await suites.configure(daemon.writer, daemon.servers, daemon.languages, data)


@get("suite/update")
async def get_update(daemon: TheDaemon, id: FromQuery[str]) -> UpdateReview:
    return await update_review(
        daemon.inventory, daemon.secrets, daemon.bridges, installed_suites(daemon.inventory, [id])[0]
    )


@post("update")
async def update(daemon: TheDaemon, data: JSONBody[Install]) -> Outcome:
    return await suites.update(daemon.writer, data)


@post("rollback")
async def rollback(daemon: TheDaemon, data: JSONBody[AboutSuites]) -> Outcome:
    return await suites.rollback(daemon.writer, data)
