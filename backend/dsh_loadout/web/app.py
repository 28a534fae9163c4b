"""Puts the routes together."""

from litestar import Litestar
from litestar.di import Provide
from litestar.types import ControllerRouterHandler

from dsh_loadout.operations.signing_in import SignIns
from dsh_loadout.state.console import Console
from dsh_loadout.system.limits import REQUEST_BYTES
from dsh_loadout.web import sockets
from dsh_loadout.web.errors import on_error
from dsh_loadout.web.lifetime import Lifetime
from dsh_loadout.web.routes import (
    authoring,
    budget,
    credentials,
    daemon,
    doctor,
    harnesses,
    languages,
    moving,
    operations,
    presets,
    resources,
    servers,
    sources,
    suites,
    translation,
    workspaces,
)
from dsh_loadout.wire.base import API

ROUTES: list[ControllerRouterHandler] = [
    route
    for noun in (
        sources,
        suites,
        resources,
        authoring,
        servers,
        languages,
        workspaces,
        presets,
        budget,
        moving,
        doctor,
        translation,
        credentials,
        operations,
        harnesses,
        daemon,
    )
    for route in noun.ROUTES
]


def create_app(console: Console, lifetime: Lifetime, sign_ins: SignIns) -> Litestar:
    """It trusts every request: serve it only from behind the guard."""
    return Litestar(
        [*ROUTES, sockets.live, sockets.bridge],
        path=API,
        dependencies={
            "console": Provide(lambda: console, sync_to_thread=False),
            "lifetime": Provide(lambda: lifetime, sync_to_thread=False),
            "sign_ins": Provide(lambda: sign_ins, sync_to_thread=False),
        },
        exception_handlers={Exception: on_error},
        response_headers={"cache-control": "no-store"},
        request_max_body_size=REQUEST_BYTES,
        # The document is built ahead of time. Litestar's own viewer would load scripts from elsewhere.
        openapi_config=None,
        logging_config=None,
    )
