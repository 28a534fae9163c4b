"""Prints the OpenAPI document, from which the TypeScript types are generated."""

import sys

import msgspec
from litestar import Litestar, get
from litestar.di import Provide
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, SecurityScheme
from litestar.serialization import encode_json

from dsh_loadout import __version__
from dsh_loadout.web.app import ROUTES
from dsh_loadout.wire.base import API
from dsh_loadout.wire.bridge import BridgeProtocol
from dsh_loadout.wire.discovery import ClientRecord, DaemonRecord
from dsh_loadout.wire.live import Changes
from dsh_loadout.wire.replies import Failure

_SHAPES_PATH = "shapes"
_ERROR = {
    "description": "The request was refused.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}},
}


@get(_SHAPES_PATH, sync_to_thread=False)
def _shapes() -> Failure | Changes | BridgeProtocol | DaemonRecord | ClientRecord | None:
    """Brings the shapes of sockets and files, which OpenAPI has no place for, into the document. This is no route."""
    return None


def document() -> bytes:
    config = OpenAPIConfig(
        "dsh-loadout",
        __version__,
        use_handler_docstrings=True,
        components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
        security=[{"token": []}],
        operation_id_creator=lambda handler, method, path: handler.handler_name,
    )
    absent = {name: Provide(lambda: None, sync_to_thread=False) for name in ("daemon", "lifetime")}
    app = Litestar([*ROUTES, _shapes], path=API, dependencies=absent, openapi_config=config)
    schema = msgspec.json.decode(encode_json(app.openapi_schema.to_schema()))
    del schema["paths"][API + _SHAPES_PATH]
    for methods in schema["paths"].values():
        for operation in methods.values():
            operation["responses"] = {"200": operation["responses"]["200"], "default": _ERROR}
    return msgspec.json.format(msgspec.json.encode(schema)) + b"\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(document())
