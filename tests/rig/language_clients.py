"""Asks a language server about a folder, with no daemon between."""

import asyncio
import contextlib
import os
import sys

from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.services.lsp.client import LanguageClient, Site
from dsh_loadout.services.lsp.queries import Query, answer
from dsh_loadout.services.mcp.model import Launch
from tests.rig.mcp import PACKAGES, TESTS

PYRIGHT = {
    "command": str(PACKAGES / ".bin" / "pyright-langserver"),
    "args": ["--stdio"],
    "extensionToLanguage": {".py": "python"},
}


def fake_language_server(*habits):
    arguments = [str(TESTS / "fakes" / "language_server.py"), *habits]
    return {"command": sys.executable, "args": arguments, "extensionToLanguage": {".txt": "text"}}


@contextlib.asynccontextmanager
async def asking(config, root):
    """Yields a function that takes the `lsp` tool's arguments, and returns its answer."""
    server = parse_language_server(config, "one")
    environment = {name: os.environ[name] for name in ("PATH", "HOME")}
    launch = Launch(
        name="one", key="one", declaration=server.process, environment=environment, secrets=[], startup_seconds=60
    )
    client = LanguageClient(server, launch, Site(str(root)), lambda _: None)
    try:
        yield lambda operation, path, **more: answer(client, Query(operation, path, **more), str(root / path))
    finally:
        client.task.cancel()
        await asyncio.wait([client.task])


def places(answered):
    return sorted(line.split(": ")[0] for line in answered.splitlines())
