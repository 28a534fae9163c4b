"""Puts the routes together."""

from typing import Any

from litestar import Litestar, Request
from litestar.di import Provide
from litestar.handlers import HTTPRouteHandler
from litestar.plugins import PluginProtocol

from dsh_loadout.daemon.wiring import Daemon
from dsh_loadout.system.limits import REQUEST_BYTES
from dsh_loadout.web import sockets
from dsh_loadout.web.errors import on_error
from dsh_loadout.web.lifetime import Lifetime
from dsh_loadout.web.routes import (
    budget,
    credentials,
    doctor,
    documents,
    harnesses,
    hooks,
    language_servers,
    operations,
    pasted_servers,
    personas,
    presets,
    resources,
    sandbox,
    servers,
    sharing,
    sources,
    status,
    suites,
    translation,
    workspaces,
)
from dsh_loadout.wire.base import API
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal

ROUTES = [
    route
    for noun in (
        sources,
        suites,
        resources,
        documents,
        personas,
        hooks,
        servers,
        language_servers,
        pasted_servers,
        workspaces,
        sandbox,
        presets,
        budget,
        sharing,
        doctor,
        translation,
        credentials,
        operations,
        harnesses,
        status,
    )
    for route in vars(noun).values()
    if isinstance(route, HTTPRouteHandler)
]
_SWITCH_ROUTES = ("/set-enabled", "/set-on-demand")


class _App(Litestar):
    @staticmethod
    def _get_default_plugins(plugins: list[PluginProtocol]) -> list[PluginProtocol]:
        """Leaves out Litestar's plugins. They would import Pydantic, which the MCP SDK installs and no route uses."""
        return plugins


def _refuse_null_characters(request: Request[Any, Any, Any]) -> None:
    """Refuses a null character in the query, on which the system's functions throw. A body's types refuse it there."""
    for name, value in request.query_params.multi_items():
        if "\0" in value:
            raise Refusal(Fault.BAD_REQUEST.at(name, reason=Phrase.NULL_CHARACTER), name)


def create_app(daemon: Daemon, lifetime: Lifetime) -> Litestar:
    """Builds the application. The application trusts every request, so serve it only from behind the guard."""

    async def prepare(request: Request[Any, Any, Any]) -> None:
        _refuse_null_characters(request)
        # A click is on a row that the page already shows, and checking the files would take as long as the switch.
        if not ("sec-fetch-site" in request.headers and request.scope["path"].endswith(_SWITCH_ROUTES)):
            await daemon.reloader.catch_up()

    return _App(
        [*ROUTES, sockets.live, sockets.bridge_socket],
        path=API,
        dependencies={
            "daemon": Provide(lambda: daemon, sync_to_thread=False),
            "lifetime": Provide(lambda: lifetime, sync_to_thread=False),
        },
        before_request=prepare,
        exception_handlers={Exception: on_error},
        response_headers={"cache-control": "no-store"},
        request_max_body_size=REQUEST_BYTES,
        # The document is built ahead of time. Litestar's own viewer would load scripts from elsewhere.
        openapi_config=None,
        logging_config=None,
    )
