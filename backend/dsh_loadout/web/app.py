"""Puts the routes together."""

from typing import Any

from litestar import Litestar, Request
from litestar.di import Provide
from litestar.handlers import HTTPRouteHandler
from litestar.plugins import PluginProtocol

from dsh_loadout.calls.sign_in import SignIns
from dsh_loadout.state.console import Console
from dsh_loadout.system.limits import REQUEST_BYTES
from dsh_loadout.web import sockets
from dsh_loadout.web.errors import on_error
from dsh_loadout.web.lifetime import Lifetime
from dsh_loadout.web.routes import (
    budget,
    credentials,
    daemon,
    doctor,
    documents,
    harnesses,
    language_servers,
    operations,
    pasting,
    presets,
    resources,
    servers,
    sharing,
    sources,
    suites,
    translation,
    workspaces,
)
from dsh_loadout.wire.base import API
from dsh_loadout.wire.problems import Fault, Refusal

ROUTES = [
    route
    for noun in (
        sources,
        suites,
        resources,
        documents,
        servers,
        language_servers,
        pasting,
        workspaces,
        presets,
        budget,
        sharing,
        doctor,
        translation,
        credentials,
        operations,
        harnesses,
        daemon,
    )
    for route in vars(noun).values()
    if isinstance(route, HTTPRouteHandler)
]


class _App(Litestar):
    @staticmethod
    def _get_default_plugins(plugins: list[PluginProtocol]) -> list[PluginProtocol]:
        """Litestar's own would import Pydantic, which the MCP SDK installs and no route uses."""
        return plugins


async def _refuse_null_characters(request: Request[Any, Any, Any]) -> None:
    """No path or name can hold one, and the system's functions throw on it. A body's types refuse it for the body."""
    for name, value in request.query_params.multi_items():
        if "\0" in value:
            raise Refusal(Fault.BAD_REQUEST.at(name, reason="it has a null character"), name)


def create_app(console: Console, lifetime: Lifetime, sign_ins: SignIns) -> Litestar:
    """It trusts every request: serve it only from behind the guard."""
    return _App(
        [*ROUTES, sockets.live, sockets.bridge],
        path=API,
        dependencies={
            "console": Provide(lambda: console, sync_to_thread=False),
            "lifetime": Provide(lambda: lifetime, sync_to_thread=False),
            "sign_ins": Provide(lambda: sign_ins, sync_to_thread=False),
        },
        before_request=_refuse_null_characters,
        exception_handlers={Exception: on_error},
        response_headers={"cache-control": "no-store"},
        request_max_body_size=REQUEST_BYTES,
        # The document is built ahead of time. Litestar's own viewer would load scripts from elsewhere.
        openapi_config=None,
        logging_config=None,
    )
