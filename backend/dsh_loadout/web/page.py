"""Serves the built page: compressed once, cached for good where a name holds its content's hash."""

import gzip
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from litestar.types import Send

STATIC = Path(__file__).parent.parent / "static"

_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}
# Inside the harness the page has the harness's origin, so a script that got in would have all its rights.
_SAFETY = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
}


async def serve_page(path: str, request_headers: Mapping[str, str], send: Send) -> None:
    file = _files().get("/index.html" if path == "/" else path)
    if file is None:
        await respond(send, 404, {"content-type": "text/plain"}, b"Not found\n")
        return
    headers = {
        "content-type": _TYPES[file.suffix],
        "cache-control": "max-age=31536000, immutable" if path.startswith("/assets/") else "no-cache",
        "vary": "accept-encoding",
    }
    if "gzip" in request_headers.get("accept-encoding", ""):
        await respond(send, 200, headers | {"content-encoding": "gzip"}, _compressed(file))
    else:
        await respond(send, 200, headers, file.read_bytes())


async def respond(send: Send, status: int, headers: Mapping[str, str], body: bytes) -> None:
    every = {**_SAFETY, **headers, "content-length": str(len(body))}
    encoded = [(name.encode(), value.encode()) for name, value in every.items()]
    await send({"type": "http.response.start", "status": status, "headers": encoded})
    await send({"type": "http.response.body", "body": body, "more_body": False})


@cache
def _files() -> dict[str, Path]:
    """Requests are looked up here and never joined to a path."""
    root = STATIC / "page"
    return {f"/{file.relative_to(root).as_posix()}": file for file in root.rglob("*") if file.suffix in _TYPES}


@cache
def _compressed(file: Path) -> bytes:
    return gzip.compress(file.read_bytes())
