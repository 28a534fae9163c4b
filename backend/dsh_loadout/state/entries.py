"""Gives every resource in play its id and the name that the harness will know it by.

Names do not depend on switches, so switching one thing never renames another.
"""

import itertools
import os
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct

from dsh_loadout.catalog.model import Resource, Shelf, Suite
from dsh_loadout.formats.names import COMMAND_NAME, kebab
from dsh_loadout.harness.conventions import BUILT_IN_COMMANDS, BUNDLED_SOURCE, SCANNED_SOURCES, skill_tokens
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.base import Kind, Owner
from dsh_loadout.wire.bridge import Natives, NativeSkill
from dsh_loadout.wire.problems import Fault, Problem, has_error

USER, HARNESS = "@user", "@harness"
# The kinds whose names share one space in a session.
_CALLED_BY_NAME: tuple[Kind, ...] = ("skills", "commands", "personas")


class Entry(Struct, frozen=True):
    """`holder` is a suite's id, `USER` or `HARNESS`. `root` is a suite's folder.

    A `reported` skill is one that only the harness can load. A `shadowed` one has lost its name to another.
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


def resource_id(holder: str, resource: Resource) -> str:
    return f"{resource.kind}:{holder}/{resource.name}"


def tokens_of(resource: Resource, name: str) -> int:
    is_sent = resource.kind == "skills" and resource.model_invocable
    return skill_tokens(name, resource.description) if is_sent else 0


def name_entries(
    natives: Collection[Natives], harness: Shelf, user: Shelf, installed: Iterable[tuple[str, Suite]]
) -> dict[str, Entry]:
    """A name goes to the first that wants it: in the harness's own order of precedence, then to suites in turn."""
    names = _Names()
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
        for resource in suite.resources:
            names.add(resource, "suite", suite_id, suite_id, root=suite.folder)
    return names.entries


class _Names:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self._winners: dict[tuple[Kind, str], str] = {}
        self.reserve_commands(BUILT_IN_COMMANDS)

    def reserve_commands(self, names: Iterable[str]) -> None:
        self._winners |= {("commands", name): "dsh" for name in names}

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


def _aliases(holder: str, name: str) -> Iterator[str]:
    source, _, suite = holder.rpartition("/")
    for prefix in (source if suite.startswith("@") and source else suite, holder):
        # A command's name must begin with a letter.
        stem = kebab(prefix).lstrip("0123456789-") or "suite"
        yield f"{stem}-{name}"
    yield from (f"{stem}-{name}-{number}" for number in itertools.count(2))


def _place(shelf: Shelf, resource: Resource) -> str:
    if resource.declaration is not None and resource.path:
        return shorten(resource.path)
    return shorten(os.path.join(shelf.folder, "agents" if resource.kind == "personas" else resource.kind))
