"""Fills in a server's command, variables and secrets for the session or command that needs it."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import secrets_in
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.formats.stored_state import ServerPolicy
from dsh_loadout.formats.variables import Reference, secret_references
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.placement import ANY_PROJECT, Placement, place
from dsh_loadout.services.mcp.detours import with_detour, wrapped_launchers
from dsh_loadout.services.mcp.launch_variables import credentials_taken, fill_in, started_in
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.state.bridges import Bridges, Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.sandboxes import Sandboxes, is_trusted
from dsh_loadout.state.secret_owners import addresses_of, is_for
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.environment import holder_of, scrub, without_project_code
from dsh_loadout.system.home import Home, shorten
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json

# These say where and how the caller was started, which is nothing to a server.
_OF_THE_SHELL = ("PWD", "OLDPWD", "_", "SHLVL", "INIT_CWD")

_commanding: ContextVar[Environment | None] = ContextVar("commanding", default=None)


class Caller(NamedTuple):
    """Says who asks.

    `project` is the folder that the session or command works in, and None for a check that is for no project. `session`
    is a harness and one of its sessions.
    """

    environment: Environment | None = None
    project: str | None = None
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
    def __init__(
        self, home: Home, inventory: Inventory, secrets: Secrets, bridges: Bridges, sandboxes: Sandboxes
    ) -> None:
        self._home, self._inventory, self._secrets = home, inventory, secrets
        self._bridges, self.sandboxes = bridges, sandboxes

    async def confined_launch(self, entry: Entry, caller: Caller) -> Launch:
        """Prepares the launch of an MCP server, with the sandbox that it needs."""
        launch = await self.launch(entry, caller)
        if not (launch.exposed and launch.project):
            return launch
        command, variables = await self.sandboxes.sandbox_for(entry, launch.exposed, launch.project, caller.session)
        environment = {**launch.environment, **dict(variables)}
        return replace(launch, sandbox=command, environment=environment, key=digest([launch.key, command]))

    async def launch(self, entry: Entry, caller: Caller) -> Launch:
        """Prepares the launch of an MCP server, but for its sandbox. An empty folder stands in for no project."""
        server, project = entry.server, entry.project or caller.project
        assert server
        folder = project or str(self._empty_folder(entry, None))
        launch = await self._filled_in(entry, server.declaration, server.config, caller, folder)
        if entry.owner == "harness":
            launch = _started_from(next(iter(self._bridges.working_folders()), folder), launch)
        elif server.declaration.command:
            launch = self._placed(entry, launch, caller, folder)
        cwd = {"PWD": launch.declaration.cwd} if launch.declaration.command else {}
        environment = {name: value for name, value in launch.environment.items() if name not in _OF_THE_SHELL} | cwd
        return replace(
            launch,
            key=digest([launch.declaration, sorted(environment.items()), project]),
            environment=environment,
            project=project,
            startup_seconds=server.startup_timeout.effective / 1000,
        )

    async def launch_process(
        self, entry: Entry, declaration: Declaration, config: Json, caller: Caller, project: str
    ) -> Launch:
        """Prepares the launch of a language server."""
        launch = await self._filled_in(entry, declaration, config, caller, entry.project or project)
        return _started_from(entry.project or entry.root or os.path.expanduser("~"), launch)

    def workspaces_whose_files_it_runs(self, entry: Entry, projects: Iterable[str]) -> list[str]:
        """Returns the workspaces for whose files an MCP server is confined, in the sessions of these projects."""
        if not (entry.server and entry.server.declaration.command and entry.is_connected_by_us):
            return []
        placement = self._placement(entry, None)
        if placement.runs_project_code and not entry.project:
            return [project for project in projects if is_trusted(self._inventory, project)]
        return [exposed for project in projects if (exposed := self._exposure(entry, placement, project))]

    def folder_of(self, server_id: str) -> Path:
        """Returns the folder that holds a server's empty folders."""
        return self._home.root / "starts" / digest(server_id)

    async def _filled_in(
        self, entry: Entry, declaration: Declaration, config: Json, caller: Caller, project: str
    ) -> Launch:
        environment, wanted = self._bridges.environment(caller.environment), secret_references(declaration)
        stored = await self._stored_for(entry, declaration, wanted, environment)
        if not entry.is_unchanged_since_read():
            raise Fault.UNAPPROVED.refusal(entry.name)
        policy = entry.server.policy if entry.server else self._inventory.state.policies.get(entry.id, ServerPolicy())
        folders = entry.root, data_folder(self._home, entry), project
        filled = fill_in(entry.name, declaration, folders, [stored, environment])
        credentials = credentials_taken({name: use for name, use in wanted.items() if name not in stored}, environment)
        # An error may quote the address, and nothing says which part of that is a key.
        in_address = [environment[name] for name, use in wanted.items() if name in environment and "url" in use.places]
        given = (*stored.values(), *credentials, *secrets_in(config, policy.plain))
        return Launch(
            name=entry.name,
            key=digest(filled),
            declaration=filled,
            environment=scrub(environment),
            secrets=[*given, *in_address, *self._secrets.known],
            given=given,
            startup_seconds=0,
        )

    async def _stored_for(
        self, entry: Entry, declaration: Declaration, wanted: Mapping[str, Reference], environment: Environment
    ) -> dict[str, str]:
        """Returns the stored secrets that a declaration refers to, less those that were given for something else."""
        if not (stored := wanted.keys() & self._secrets.names):
            return {}
        addresses = addresses_of(self._inventory.state, entry, declaration.url)
        allowed = {name for name in stored if is_for(self._secrets, name, addresses)}
        for name in sorted(stored - allowed):
            if not wanted[name].optional:
                raise Fault.SECRET_ELSEWHERE.refusal(entry.name, names=name, address=self._secrets.given_for(name))
        return await self._secrets.values_of(allowed, environment)

    def _placed(self, entry: Entry, launch: Launch, caller: Caller, project: str) -> Launch:
        """Starts a local server where it belongs. It either runs the project's files, or is kept away from them."""
        placement = self._placement(entry, caller.environment)
        if placement.runs_project_code and not entry.project:
            self._require_trust(entry, caller)
        folder = placement.folder.replace(ANY_PROJECT, project, 1)
        # The placement has only stand-ins for some variables, so a folder that was written out is taken as filled in.
        folder = written if os.path.isabs(written := launch.declaration.cwd) else folder
        launch = replace(launch, declaration=started_in(launch.declaration, folder), roots=(project,))
        # A user who gives a program's full path may run it from their shell. Only a session could have changed it.
        is_exposed = placement.runs_project_code or entry.project or caller.session
        if is_exposed and (exposed := self._exposure(entry, placement, project)):
            launch = replace(launch, exposed=exposed)
            if exposed == project:
                return launch
        environment = without_project_code(launch.environment, self.sandboxes.writable(project))
        declaration = launch.declaration
        # An empty folder has nothing to find.
        if placement.is_in_project and (entry.project or caller.project):
            wrapped = wrapped_launchers(placement.programs, declaration.command, environment)
            if searchers := placement.command_line.searchers | wrapped:
                empty, shell = self._empty_folder(entry, project), self._home.root / "starts" / "npm-shell"
                declaration = with_detour(declaration, searchers, empty, shell)
        return replace(launch, declaration=declaration, environment=environment)

    def _exposure(self, entry: Entry, placement: Placement, project: str) -> str | None:
        """Returns the workspace whose files a server runs, when it is started for a project."""
        if _runs_files_of(project, placement, entry):
            return project
        return self.sandboxes.holder_of_any(placement.programs, None)

    def _placement(self, entry: Entry, environment: Environment | None) -> Placement:
        assert entry.server
        values = {**self._bridges.environment(environment), **self._secrets.readable}
        return place(entry.server.declaration, entry.root, values, is_projects=bool(entry.project))

    def _require_trust(self, entry: Entry, caller: Caller) -> None:
        if caller.project is None:
            raise Fault.NEEDS_WORKSPACE.refusal(entry.name)
        if not is_trusted(self._inventory, caller.project):
            raise Fault.NEEDS_TRUST.refusal(entry.name, workspace=shorten(caller.project))

    def _empty_folder(self, entry: Entry, project: str | None) -> Path:
        """Makes a folder that only this server starts in, so that what it writes there reaches no other project."""
        folder = self.folder_of(entry.id) / (digest(project) if project else "empty")
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        return folder


def _started_from(base: str, launch: Launch) -> Launch:
    if not (declaration := launch.declaration).command:
        return launch
    return replace(launch, declaration=started_in(declaration, os.path.join(base, os.path.expanduser(declaration.cwd))))


def _runs_files_of(project: str, placement: Placement, entry: Entry) -> bool:
    if placement.runs_project_code or any(holder_of({project}, program) for program in placement.programs):
        return True
    if not (entry.project and placement.is_in_project):
        return False
    # A project that declares a server may well mean its own copy of a package, or its own registry.
    line = placement.command_line
    local = [
        ".npmrc",
        *(os.path.join("node_modules", *part, name) for name in line.packages for part in ([], [".bin"])),
    ]
    is_installed = bool(line.searchers) and any(os.path.lexists(os.path.join(project, path)) for path in local)
    return line.is_opaque or is_installed or bool(line.searchers - {"npx"})
