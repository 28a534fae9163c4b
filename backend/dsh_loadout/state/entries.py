"""Gives every resource in play its id and the name that the harness will know it by.

Names do not depend on switches, so switching one thing never renames another.
"""

import itertools
import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.catalog.model import Resource, Shelf, Suite
from dsh_loadout.catalog.options import option_values, with_options
from dsh_loadout.catalog.project import Project
from dsh_loadout.catalog.seals import seal_of
from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.names import COMMAND_NAME, digest, kebab
from dsh_loadout.harness.conventions import (
    BUILT_IN_COMMANDS,
    BUNDLED_SOURCE,
    MCP_COMMAND,
    SCANNED_SOURCES,
    skill_tokens,
)
from dsh_loadout.state.foreign import Foreign
from dsh_loadout.state.server_entries import Server, server_of
from dsh_loadout.state.stored import Folder, State
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.base import Kind, Owner
from dsh_loadout.wire.bridge import Natives, NativeSkill
from dsh_loadout.wire.problems import Fault, Problem, has_error

USER, HARNESS, PROJECT = "@user", "@harness", "@project:"
# The kinds whose names share one space in a session.
_CALLED_BY_NAME: tuple[Kind, ...] = ("skills", "commands", "personas")


class Entry(Struct, frozen=True):
    """`holder` is a suite's id, `USER`, `HARNESS`, or `PROJECT` and a path. `root` is a suite's folder.

    A `reported` skill is one that only the harness can load. A `shadowed` one has lost its name to another.
    A `project`'s skill is `native` if the harness loads it by itself. Its other resources must be `trusted`, and those
    that run something must have their `seal` approved, as a suite's must. With `sealed_in`, the seal covers
    scripts in that folder, which may change at any time. `written` is the declaration that the seal is of.
    """

    id: str
    name: str
    owner: Owner
    holder: str
    origin: str
    resource: Resource
    problems: list[Problem]
    valid: bool
    tokens: int
    root: str | None
    reported: bool
    shadowed: bool
    server: Server | None = None
    approved: bool = True
    project: str | None = None
    native: bool = False
    trusted: bool = True
    seal: str = ""
    sealed_in: str | None = None
    written: Any = None

    def is_still_sealed(self) -> bool:
        """The model can edit a script and have it run before any watch has told us."""
        return self.sealed_in is None or seal_of(self.sealed_in, self.written) == self.seal

    @property
    def called(self) -> str:
        """Its name in a session, and so in a selection."""
        return self.server.mount if self.server else self.name

    @property
    def is_deferrable(self) -> bool:
        """Whether it can be on demand."""
        if self.server:
            return self.owner != "harness" and not self.server.is_handed_over
        return self.resource.kind in ("skills", "personas") and self.resource.model_invocable


def resource_id(holder: str, resource: Resource) -> str:
    return f"{resource.kind}:{holder}/{resource.key or resource.name}"


def seals_of(suite_id: str, suite: Suite, *, is_live: bool) -> dict[str, str]:
    """For each of its resources that runs something, what there is to approve. A copy's scripts cannot change."""
    return {
        resource_id(suite_id, item): seal_of(suite.folder, item.declaration)
        if is_live and suite.folder
        else digest(item.declaration)
        for item in suite.resources
        if item.declaration is not None
    }


def tokens_of(resource: Resource, name: str) -> int:
    is_sent = resource.kind in ("skills", "personas") and resource.model_invocable
    return skill_tokens(name, resource.description) if is_sent else 0


def name_entries(
    natives: Collection[Natives],
    harness: Shelf,
    user: Shelf,
    installed: Iterable[tuple[str, Suite]],
    foreign: Foreign,
    state: State,
) -> dict[str, Entry]:
    """A name goes to the first that wants it: in the harness's own order of precedence, then to suites in turn."""
    names = _Names(foreign, state)
    for resource in foreign.resources():
        names.add(resource, "harness", HARNESS, shorten(resource.path or "dsh"))
    reported = [skill for report in natives for skill in report.skills if skill.source not in SCANNED_SOURCES]
    names.reserve_commands(name for report in natives for name in report.commands)
    for skill in reported:
        if skill.source != BUNDLED_SOURCE:
            names.add_reported(skill)
    # One skills folder is often a link to the other.
    users_files = {resource.path for resource in user.resources}
    for resource in harness.resources:
        if resource.path not in users_files:
            names.add(resource, "harness", HARNESS, _place(harness, resource))
    for resource in user.resources:
        names.add(resource, "user", USER, _place(user, resource))
    for skill in reported:
        names.add_reported(skill)
    for suite_id, suite in installed:
        names.add_suite(suite_id, suite)
    return names.entries


def name_project(
    project: Project, natives: Collection[Natives], user: Shelf, foreign: Foreign, state: State
) -> dict[str, Entry]:
    """Its names are its own. Only the harness's commands and servers can keep one from it."""
    names, root = _Names(foreign, state), project.root
    names.reserve_commands(name for report in natives for name in report.commands)
    is_trusted = state.folders.get(root, Folder()).trusted
    # In a home folder, `.agents` is the user's own.
    users_files = {resource.path for resource in user.resources}
    entries = {}
    for resources, is_native in ((project.native, True), (project.others, False)):
        for resource in (item for item in resources if item.path not in users_files):
            key = resource_id(PROJECT + root, resource)
            origin = os.path.join(
                os.path.basename(root), *os.path.relpath(resource.path or root, root).split(os.sep)[:2]
            )
            names.add(resource, "project", PROJECT + root, origin, root)
            entry, seal = names.entries[key], "" if is_native else project.seals.get((resource.kind, resource.name), "")
            is_changed = is_trusted and bool(seal) and state.approvals.get(key) != seal
            entries[key] = replace(
                entry,
                problems=[*entry.problems, Fault.UNAPPROVED.at(resource.path)] if is_changed else entry.problems,
                root=None,
                approved=is_native or (is_trusted and not is_changed),
                project=root,
                native=is_native,
                trusted=is_native or is_trusted,
                seal=seal,
                sealed_in=root if seal else None,
                written=resource.declaration,
            )
    return entries


class _Names:
    def __init__(self, foreign: Foreign, state: State) -> None:
        self._foreign, self._state = foreign, state
        self.entries: dict[str, Entry] = {}
        self._winners: dict[tuple[Kind, str], str] = {}
        self.reserve_commands([*BUILT_IN_COMMANDS, MCP_COMMAND])

    def reserve_commands(self, names: Iterable[str]) -> None:
        self._winners |= {("commands", name): "dsh" for name in names}

    def add_suite(self, suite_id: str, suite: Suite) -> None:
        state = self._state
        install = state.installs[suite_id]
        values = option_values(suite_id, suite.options, install.options)
        for resource in suite.resources:
            filled = (
                replace(resource, declaration=with_options(resource.declaration, values))
                if values and resource.kind in ("mcp", "lsp")
                else resource
            )
            if (
                resource.kind == "lsp"
                and (policy := state.policies.get(resource_id(suite_id, resource)))
                and policy.override
            ):
                description = parse_language_server(policy.override, suite_id).process.endpoint()
                filled = replace(resource, declaration=policy.override, description=description, problems=[])
            self.add(filled, "suite", suite_id, suite_id, root=suite.folder)
        written = {
            resource_id(suite_id, item): item.declaration for item in suite.resources if item.declaration is not None
        }
        for key, seal in seals_of(suite_id, suite, is_live=not install.copy).items() if written else ():
            entry, policy = self.entries[key], state.policies.get(key)
            # An override is the user's own writing. Anything else must be what they reviewed.
            if entry.valid and not (policy and policy.override is not None):
                is_approved = state.approvals.get(key) == seal
                self.entries[key] = replace(
                    entry,
                    problems=entry.problems
                    if is_approved
                    else [*entry.problems, Fault.UNAPPROVED.at(entry.resource.path)],
                    approved=is_approved,
                    seal=seal,
                    sealed_in=None if install.copy else suite.folder,
                    written=written[key],
                )

    def add_reported(self, skill: NativeSkill) -> None:
        invocable = skill.model_invocable, skill.user_invocable
        resource = Resource("skills", skill.name, skill.description, skill.path, [], *invocable)
        self.add(resource, "harness", HARNESS, skill.source, reported=True)

    def add(
        self,
        resource: Resource,
        owner: Owner,
        holder: str,
        origin: str,
        root: str | None = None,
        reported: bool = False,
    ) -> None:
        key, kind, name, problems = resource_id(holder, resource), resource.kind, resource.name, resource.problems
        if key in self.entries:
            return
        if kind == "mcp":
            self.entries[key] = self._server_entry(key, resource, owner, holder, origin, root)
            return
        valid, shadowed = not has_error(problems), False
        if valid and kind in _CALLED_BY_NAME:
            winner = self._winners.get((kind, name))
            # The harness reads these skill folders itself, so there the loser of a name has no second chance.
            shadowed = winner is not None and kind == "skills" and owner != "suite"
            if shadowed:
                problems = [*problems, Fault.SHADOWED.at(resource.path, name=name, winner=winner)]
            elif winner or (kind == "commands" and not COMMAND_NAME.fullmatch(name)):
                name = next(alias for alias in _aliases(holder, name) if (kind, alias) not in self._winners)
                if winner:
                    renamed = Fault.RENAMED.at(resource.path, name=resource.name, winner=winner, alias=name)
                    problems = [*problems, renamed]
            self._winners.setdefault((kind, name), origin)
        tokens = tokens_of(resource, name)
        self.entries[key] = Entry(
            key, name, owner, holder, origin, resource, problems, valid, tokens, root, reported, shadowed
        )

    def _server_entry(
        self, key: str, declared: Resource, owner: Owner, holder: str, origin: str, root: str | None
    ) -> Entry:
        resource, server = server_of(key, declared, owner, holder, root, self._state)
        problems, winner = list(resource.problems), None
        # A row that the harness has disabled holds no name, so that its server can be managed here instead.
        if server and not (owner == "harness" and resource.disabled):
            is_foreign = owner != "harness" and self._foreign.has_mounted(server.mount)
            winner = self._winners.get(("mcp", server.mount)) or ("dsh" if is_foreign else None)
            self._winners.setdefault(("mcp", server.mount), origin)
            if winner:
                problems.append(Fault.MOUNT_TAKEN.at(resource.path, name=server.mount, winner=winner))
        valid = not resource.problems
        return Entry(
            key,
            resource.name,
            owner,
            holder,
            origin,
            resource,
            problems,
            valid,
            0,
            root,
            False,
            bool(winner),
            server,
        )


def _aliases(holder: str, name: str) -> Iterator[str]:
    holder = "project" if holder.startswith(PROJECT) else holder
    source, _, suite = holder.rpartition("/")
    for prefix in (source if suite.startswith("@") and source else suite, holder):
        # A command's name must begin with a letter.
        stem = kebab(prefix).lstrip("0123456789-") or "suite"
        yield f"{stem}-{name}"
    yield from (f"{stem}-{name}-{number}" for number in itertools.count(2))


def _place(shelf: Shelf, resource: Resource) -> str:
    if resource.kind not in _CALLED_BY_NAME and resource.path:
        return shorten(resource.path)
    return shorten(os.path.join(shelf.folder, "agents" if resource.kind == "personas" else resource.kind))
