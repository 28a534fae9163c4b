"""Keeps what was learned when a server was last reached. The cache outlasts the daemon, so sessions need not wait.

What a server says in one project is kept for that project alone.
"""

import time
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.formats.names import digest
from dsh_loadout.services.mcp.model import ConnectionMode, Launch, Listing, Tool
from dsh_loadout.services.mcp.pool import Observer
from dsh_loadout.system.caches import read_cache, write_cache
from dsh_loadout.wire.servers import Diagnosis

# A project beyond these goes by the empty folder's listing again, until its next call.
REMEMBERED_PROJECTS = 256


class Finding(Struct, frozen=True, kw_only=True):
    """Holds what a server last offered in one place, and how the last attempt to reach it there failed."""

    listing: Listing | None = None
    listed_at: float | None = None
    diagnosis: Diagnosis | None = None
    checked_at: float | None = None


class CachedServer(Finding, frozen=True, kw_only=True):
    """Holds the findings of the declaration with this `revision`. Its own were made in an empty folder.

    In `by_project`, a finding has no `listing` where that is the same as the empty folder's. `accepted` has the digest
    of each tool as the user last accepted it, or as it was first seen.
    """

    revision: str = ""
    accepted: dict[str, str] = {}
    by_project: dict[str, Finding] = {}


class ServerCache(Observer):
    """Follows one server. Each change raises `version` and calls `changed`.

    A project's own server has only one place, its `project`. With `has_varied`, sessions may differ in what they get
    of a server.
    """

    def __init__(self, file: Path, project: str | None, changed: Callable[[], None]) -> None:
        self.file = file
        self.version = 0
        self.has_varied = False
        self._project, self._changed = project, changed
        self._adopt(read_cache(file, CachedServer, CachedServer()))

    def at(self, project: str | None) -> Finding:
        """Returns what a project's sessions go by: its own finding, and until it has one, the empty folder's."""
        if (own := self.known.by_project.get(project or "")) is None:
            return self.known
        return own if own.listing else replace(own, listing=self.known.listing)

    def latest(self) -> Finding:
        """Returns the newest finding, with the newest listing. It may be any project's, so it is for the user alone."""
        if not self.known.by_project:
            return self.known
        findings = [self.known, *map(self.at, self.known.by_project)]
        listed = max(findings, key=lambda finding: finding.listed_at or 0)
        checked = max(findings, key=lambda finding: finding.checked_at or 0)
        return Finding(
            listing=listed.listing,
            listed_at=listed.listed_at,
            diagnosis=checked.diagnosis,
            checked_at=checked.checked_at,
        )

    def latest_project(self) -> str | None:
        return next(reversed(self.known.by_project), None)

    def listings(self) -> list[Listing]:
        return [finding.listing for finding in (self.known, *self.known.by_project.values()) if finding.listing]

    def has_own_listing(self, project: str) -> bool:
        return (own := self.known.by_project.get(project)) is not None and own.listing is not None

    def varies_at(self, project: str) -> bool:
        own = self.known.by_project.get(project)
        return own is not None and (own.listing is not None or own.diagnosis != self.known.diagnosis)

    def expect(self, revision: str) -> None:
        if revision != self.known.revision:
            self._adopt(CachedServer(revision=revision, accepted=self.known.accepted))

    def known_mode(self) -> ConnectionMode | None:
        return listing.way if (listing := self.latest().listing) else None

    def listed(self, listing: Listing, launch: Launch) -> None:
        listing = next((known for known in self.listings() if known == listing), listing)
        accepted, now = {tool.name: _fingerprint(tool) for tool in listing.tools} | self.known.accepted, time.time()
        found = Finding(listing=listing, listed_at=now, checked_at=now)
        self._store(replace(self._with(launch.project, found), accepted=accepted))

    def failed(self, diagnosis: Diagnosis, project: str | None) -> None:
        before = self.known if project in (None, self._project) else self.known.by_project.get(project or "", Finding())
        self._store(self._with(project, replace(before, diagnosis=diagnosis, checked_at=time.time())))

    def forget_failures(self) -> None:
        """Forgets the projects in which the server has only ever failed, so that it is tried there again."""
        if failed := {key for key, found in self.known.by_project.items() if found.listed_at is None}:
            kept = {key: found for key, found in self.known.by_project.items() if key not in failed}
            self._store(replace(self.known, by_project=kept))

    def accept_tools(self) -> None:
        tools = listing.tools if (listing := self.latest().listing) else []
        self._store(replace(self.known, accepted={tool.name: _fingerprint(tool) for tool in tools}))

    def changed(self) -> None:
        self.version += 1
        self._changed()

    def _with(self, project: str | None, found: Finding) -> CachedServer:
        if project is None or project == self._project:
            known = replace(self.known, **{name: getattr(found, name) for name in Finding.__struct_fields__})
            others = known.by_project
        else:
            known = self.known
            others = {key: other for key, other in known.by_project.items() if key != project} | {project: found}
        kept = list(others.items())[-REMEMBERED_PROJECTS:]
        return replace(
            known,
            by_project={
                key: replace(each, listing=None) if each.listing == known.listing else each for key, each in kept
            },
        )

    def _store(self, known: CachedServer) -> None:
        self._adopt(known)
        write_cache(self.file, known)
        self.changed()

    def _adopt(self, known: CachedServer) -> None:
        self.known = known
        self.version += 1
        self.has_varied |= bool(known.diagnosis) or any(
            each.listing or each.diagnosis for each in known.by_project.values()
        )
        tools = listing.tools if (listing := self.latest().listing) else []
        self.changed_tools = {tool.name for tool in tools if known.accepted.get(tool.name) != _fingerprint(tool)}


def _fingerprint(tool: Tool) -> str:
    return digest([tool.description, tool.input_schema, tool.read_only])
