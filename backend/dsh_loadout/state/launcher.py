"""Fills in a server's command, variables and secrets for the session or command that needs it."""

import contextlib
import os
from collections.abc import Iterator
from contextvars import ContextVar
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import secrets_in
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.harness.conventions import project_root
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.services.mcp.launch_variables import fill_in, in_project
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.state.bridges import Bridges, Environment
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.environment import scrub
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json

_commanding: ContextVar[Environment | None] = ContextVar("commanding", default=None)


class Caller(NamedTuple):
    """Says who asks.

    `session` is a harness and one of its sessions, and `cwd` is where that session or command runs.
    """

    environment: Environment | None = None
    cwd: str | None = None
    session: tuple[str, str] | None = None


@contextlib.contextmanager
def on_behalf_of(environment: Environment | None) -> Iterator[None]:
    """Gives these variables to any server that is checked because of a change made inside the block."""
    token = _commanding.set(environment)
    try:
        yield
    finally:
        _commanding.reset(token)


def commanding_environment() -> Environment | None:
    return _commanding.get()


def data_folder(home: Home, entry: Entry) -> str | None:
    """Returns the `${PLUGIN_DATA}` of a suite's entry, and makes that folder."""
    if entry.root is None:
        return None
    data = home.data / entry.holder
    with contextlib.suppress(OSError):
        data.mkdir(parents=True, exist_ok=True)
    return str(data)


class Launcher:
    def __init__(self, home: Home, secrets: Secrets, bridges: Bridges) -> None:
        self._home, self._secrets, self._bridges = home, secrets, bridges

    def launch(self, entry: Entry, caller: Caller) -> Launch:
        """Prepares the launch of an MCP server."""
        server = entry.server
        assert server
        project = str(project_root(caller.cwd)) if server.needs_project and caller.cwd else os.path.expanduser("~")
        launch = self.launch_process(entry, server.declaration, server.config, caller, project)
        return replace(launch, startup_seconds=server.startup_timeout.effective / 1000)

    def launch_process(
        self, entry: Entry, declaration: Declaration, config: Json, caller: Caller, project: str
    ) -> Launch:
        """Prepares the launch of either kind of server."""
        if not entry.is_unchanged_since_read():
            raise Fault.UNAPPROVED.refusal(entry.name)
        if entry.project:
            project, declaration = entry.project, in_project(declaration)
        environment = self._bridges.environment(caller.environment)
        folders = entry.root, data_folder(self._home, entry), project
        filled, values = fill_in(entry.name, declaration, folders, [self._secrets.values, environment])
        secrets = [*values, *self._secrets.values.values(), *secrets_in(config)]
        return Launch(
            name=entry.name,
            key=digest(filled),
            declaration=filled,
            environment=scrub(environment),
            secrets=secrets,
            startup_seconds=0,
        )
