from litestar import Response, get
from litestar.params import JSONBody

from dsh_loadout.operations import settings
from dsh_loadout.system import tokens
from dsh_loadout.web.page import STATIC
from dsh_loadout.web.routing import TheDaemon, TheLifetime, post
from dsh_loadout.wire.replies import Done, Outcome
from dsh_loadout.wire.requests import RegisterToken, SetSettings
from dsh_loadout.wire.rows import DaemonRow

# A page keeps its token and its key in memory only, so this need only outlast the tab.
PAGE_SECONDS = 30 * tokens.DAY_SECONDS
# A handover passes through the browser's storage, which is on disk. It need only outlast a reload.
RELOAD_TOKEN_SECONDS = 15


@get("daemon")
async def get_daemon(daemon: TheDaemon) -> DaemonRow:
    return daemon.pages.rows(DaemonRow)[0]


@get("openapi.json", include_in_schema=False)
async def get_openapi() -> Response[bytes]:
    return Response((STATIC / "openapi.json").read_bytes(), media_type="application/json")


@post("tokens/register")
async def register_token(daemon: TheDaemon, data: JSONBody[RegisterToken]) -> Done:
    once = data.purpose == "handover"
    tokens.register_for_this_run(daemon.home, data.token, RELOAD_TOKEN_SECONDS if once else PAGE_SECONDS, once=once)
    if data.key:
        tokens.register_key(daemon.home, data.key, PAGE_SECONDS)
    return Done(True)


@post("settings/set")
async def set_settings(daemon: TheDaemon, data: JSONBody[SetSettings]) -> Outcome:
    return await settings.set_settings(daemon.writer, data)


@post("shutdown")
async def shut_down(lifetime: TheLifetime) -> Done:
    """Stops the daemon. Running harnesses leave it down."""
    lifetime.end(on_purpose=True)
    return Done(True)
