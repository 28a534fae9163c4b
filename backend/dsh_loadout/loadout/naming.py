"""Gives every resource in play its id and the name that the harness will know it by.

Names do not depend on switches, so switching one thing never renames another.
"""

import itertools
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.catalog.approval_hashes import approval_hash_of
from dsh_loadout.catalog.model import Resource, ResourceFolder, Suite
from dsh_loadout.catalog.options import option_values, with_options
from dsh_loadout.catalog.project import Project
from dsh_loadout.formats.estimates import skill_tokens
from dsh_loadout.formats.ids import HARNESS, PROJECT, USER
from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.names import COMMAND_NAME, kebab
from dsh_loadout.formats.stored_state import Reviewed, State
from dsh_loadout.harness.conventions import BUILT_IN_COMMANDS, BUNDLED_SOURCE, MCP_COMMAND, SCANNED_SOURCES
from dsh_loadout.loadout.approved_guards import (
    guards_by_holder,
    held_guards,
    in_worktree,
    is_in_force,
    origin_in_project,
    with_guards,
)
from dsh_loadout.loadout.entries import Entry, approval_hashes_of, one_for_each_id, resource_id, tokens_of
from dsh_loadout.loadout.harness_servers import HarnessServers
from dsh_loadout.loadout.servers import server_of
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.base import Owner
from dsh_loadout.wire.bridge_reports import Natives, NativeSkill
from dsh_loadout.wire.kinds import TRAITS, Kind, is_document, is_server
from dsh_loadout.wire.problems import Fault, has_error


def name_entries(
    natives: Collection[Natives],
    harness: ResourceFolder,
    user: ResourceFolder,
    installed: Iterable[tuple[str, Suite]],
    foreign: HarnessServers,
    state: State,
) -> dict[str, Entry]:
    """Names the shared entries. A name goes to the first that wants it: by the harness's precedence, then to suites."""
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
            names.add(resource, "harness", HARNESS, _origin_in(harness, resource))
    for resource in user.resources:
        names.add(resource, "user", USER, _origin_in(user, resource))
    for skill in reported:
        names.add_reported(skill)
    guards = guards_by_holder(state)
    for suite_id, suite in installed:
        names.add_suite(suite_id, suite)
        if suite_id in guards and not state.installs[suite_id].copy:
            names.hold_guards(suite_id, suite, guards[suite_id])
    return names.entries


class MainCheckout(NamedTuple):
    """Holds the trusted project of which another is a git worktree, with its entries."""

    root: str
    entries: Mapping[str, Entry]


def name_project(
    project: Project,
    natives: Collection[Natives],
    user: ResourceFolder,
    foreign: HarnessServers,
    state: State,
    reviews: Mapping[str, Reviewed],
    main: MainCheckout | None,
) -> dict[str, Entry]:
    """Names a project's entries. Only the harness's commands and servers can keep a name from them.

    `reviews` are its approved guards. A worktree has the trust of its `main` checkout, and its approvals for whatever
    is the same in both.
    """
    names, root = _Names(foreign, state), project.root
    names.reserve_commands(name for report in natives for name in report.commands)
    holder, is_trusted = PROJECT + root, state.trusts(root) or main is not None

    def is_approved(item: Resource) -> bool:
        if state.approved_hash(resource_id(holder, item)) == project.approval_hashes.get((item.kind, item.name), ""):
            return True
        if main is None:
            return False
        approved = state.approved_hash(resource_id(PROJECT + main.root, item))
        return approval_hash_of(root, item.declaration, main.root) == approved

    # In a home folder, `.agents` is the user's own.
    users_files = {resource.path for resource in user.resources}
    others = one_for_each_id([item for item in project.others if item.path not in users_files], is_approved)
    for resources, is_native in ((project.native, True), (others, False)):
        for resource in (item for item in resources if item.path not in users_files):
            may_run, twin = is_native or is_trusted, resource_id(PROJECT + main.root, resource) if main else ""
            entry = names.add(resource, "project", holder, origin_in_project(root, resource.path or root), root)
            entry = replace(
                entry, root=None, project=root, native=is_native, trusted=may_run, approved=may_run, twin=twin
            )
            names.entries[entry.id] = entry
            if not is_native and (approval_hash := project.approval_hashes.get((resource.kind, resource.name))):
                names.check_approval(entry, approval_hash, root, resource.declaration, is_approved(resource))
    guards = held_guards(holder, reviews, names.entries) if state.trusts(root) else []
    if main:
        for guard in filter(is_in_force, main.entries.values()):
            guards += filter(None, [in_worktree(guard, main.root, root, state.approved_hash(guard.id), names.entries)])
    return names.entries | with_guards(names.entries, guards) if guards else names.entries


class _Names:
    def __init__(self, foreign: HarnessServers, state: State) -> None:
        self._foreign, self._state = foreign, state
        self.entries: dict[str, Entry] = {}
        self._winners: dict[tuple[Kind, str], str] = {}
        self.reserve_commands([*BUILT_IN_COMMANDS, MCP_COMMAND])

    def reserve_commands(self, names: Iterable[str]) -> None:
        self._winners |= {("commands", name): "dsh" for name in names}

    def add_suite(self, suite_id: str, suite: Suite) -> None:
        install = self._state.installs[suite_id]
        values = option_values(suite_id, suite.options, install.options)
        folder = None if install.copy else suite.folder
        approval_hashes = {} if folder else approval_hashes_of(suite_id, suite, is_live=False)

        def hash_of(item: Resource) -> str:
            return (
                approval_hash_of(folder, item.declaration) if folder else approval_hashes[resource_id(suite_id, item)]
            )

        def is_approved(item: Resource) -> bool:
            return self._state.approved_hash(resource_id(suite_id, item)) == hash_of(item)

        for written in one_for_each_id(suite.resources, is_approved) if folder else suite.resources:
            if written.declaration is None:
                self.add(written, "suite", suite_id, suite_id, suite.folder)
                continue
            key, resource = resource_id(suite_id, written), written
            override = policy.override if (policy := self._state.policies.get(key)) else None
            if written.kind == "lsp" and override:
                description = parse_language_server(override, suite_id).process.endpoint()
                resource = replace(written, declaration=override, description=description, problems=[])
            elif is_server(written.kind) and values:
                resource = replace(written, declaration=with_options(written.declaration, values))
            entry = self.add(resource, "suite", suite_id, suite_id, suite.folder)
            # An override is the user's own writing. Anything else must be what they reviewed.
            if entry.valid and override is None:
                approval_hash = hash_of(written)
                is_same = self._state.approved_hash(key) == approval_hash
                self.check_approval(entry, approval_hash, folder, written.declaration, is_same)

    def hold_guards(self, suite_id: str, suite: Suite, reviews: Mapping[str, Reviewed]) -> None:
        if guards := held_guards(suite_id, reviews, self.entries):
            declared = {key: self.entries[key] for key in (resource_id(suite_id, item) for item in suite.resources)}
            self.entries |= with_guards(declared, guards)

    def check_approval(
        self, entry: Entry, approval_hash: str, folder: str | None, written: object, is_as_approved: bool
    ) -> None:
        """Notes how an entry compares with what the user approved.

        An untrusted entry has no approval that could be out of date.
        """
        is_changed = entry.trusted and not is_as_approved
        self.entries[entry.id] = replace(
            entry,
            problems=[*entry.problems, Fault.UNAPPROVED.at(entry.resource.path)] if is_changed else entry.problems,
            approved=entry.trusted and not is_changed,
            approval_hash=approval_hash,
            scripts_folder=folder,
            written=written,
        )

    def add_reported(self, skill: NativeSkill) -> None:
        tokens = skill_tokens(skill.name, skill.description) if skill.model_invocable else 0
        resource = Resource(
            kind="skills",
            name=skill.name,
            description=skill.description,
            path=skill.path,
            model_invocable=skill.model_invocable,
            user_invocable=skill.user_invocable,
            tokens=tokens,
        )
        self.add(resource, "harness", HARNESS, skill.source, reported=True)

    def add(
        self,
        resource: Resource,
        owner: Owner,
        holder: str,
        origin: str,
        root: str | None = None,
        reported: bool = False,
    ) -> Entry:
        key, kind, name, problems = resource_id(holder, resource), resource.kind, resource.name, resource.problems
        if key in self.entries:
            return self.entries[key]
        if kind == "mcp":
            return self.entries.setdefault(key, self._server_entry(key, resource, owner, holder, origin, root))
        valid, shadowed = not has_error(problems), False
        if valid and is_document(kind):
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
        entry = Entry(
            id=key,
            name=name,
            owner=owner,
            holder=holder,
            origin=origin,
            resource=resource,
            problems=problems,
            valid=valid,
            tokens=tokens,
            root=root,
            reported=reported,
            shadowed=shadowed,
        )
        return self.entries.setdefault(key, entry)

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
        entry = Entry(
            id=key,
            name=resource.name,
            owner=owner,
            holder=holder,
            origin=origin,
            resource=resource,
            problems=problems,
            valid=not resource.problems,
        )
        return replace(entry, root=root, shadowed=bool(winner), server=server)


def _aliases(holder: str, name: str) -> Iterator[str]:
    holder = "project" if holder.startswith(PROJECT) else holder
    source, _, suite = holder.rpartition("/")
    for prefix in (source if suite.startswith("@") and source else suite, holder):
        # A command's name must begin with a letter.
        stem = kebab(prefix).lstrip("0123456789-") or "suite"
        yield f"{stem}-{name}"
    yield from (f"{stem}-{name}-{number}" for number in itertools.count(2))


def _origin_in(owner: ResourceFolder, resource: Resource) -> str:
    if not is_document(resource.kind) and resource.path:
        return shorten(resource.path)
    return shorten(os.path.join(owner.folder, TRAITS[resource.kind].path))
