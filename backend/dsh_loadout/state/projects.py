"""Keeps what each project declares, for as long as a workspace, a session or a recent request needs it."""

import time
from collections.abc import Callable, Container, Iterable
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct

from dsh_loadout.catalog.project import Project, read_project
from dsh_loadout.formats.ids import PROJECT
from dsh_loadout.state.last_good import LastGood
from dsh_loadout.state.workspaces import Location
from dsh_loadout.system.stamps import Stamps, read_with_stamps

# A folder that is no workspace is forgotten this long after its last request or session.
VISIT_SECONDS = 600


class _Visit(Struct):
    at: float = 0
    sessions: set[str] = msgspec.field(default_factory=set)


class Projects:
    """Owns the projects in `by_root`. Nearly all of them are `followed`, which means watched and listed.

    A page may ask once more about a workspace that has just been removed. Its project is read, but not followed.
    """

    def __init__(self, last_good: LastGood, approved_guards: Callable[[str], list[Any]]) -> None:
        self._last_good, self._approved_guards = last_good, approved_guards
        self.by_root: dict[str, Project] = {}
        self.followed: set[str] = set()
        self._stamps: dict[str, Stamps] = {}
        self._visits: dict[Location, _Visit] = {}
        self._workspaces: set[str] = set()
        self._removed_at: dict[str, float] = {}

    def note_visit(self, location: Location, session: str | None) -> bool:
        """Returns whether the visit needs an `update`."""
        key = location._replace(cwd=location.root, outer=())
        is_news = key not in self._visits
        visit = self._visits.setdefault(key, _Visit())
        visit.at = time.monotonic()
        if session is not None:
            visit.sessions.add(session)
        return is_news or (session is not None and location.project not in self.followed)

    def note_session_end(self, session: str) -> None:
        for visit in self._visits.values():
            if session in visit.sessions:
                visit.sessions.remove(session)
                visit.at = time.monotonic()

    def paths_read(self, root: str) -> frozenset[str]:
        return self._stamps[root].all_paths

    def outdated(self) -> set[str]:
        return {root for root, stamps in self._stamps.items() if stamps.are_outdated()}

    def update(self, workspaces: set[str], reread: Container[str]) -> set[str]:
        """Reads the projects that are new or in `reread`, and forgets those that nothing needs.

        Returns the roots of the projects that have come, gone, changed, or begun or ceased to be followed.
        """
        removed, self._workspaces = self._workspaces - workspaces, workspaces
        now = time.monotonic()
        oldest = now - VISIT_SECONDS
        self._removed_at = {root: at for root, at in self._removed_at.items() if at > oldest and root not in workspaces}
        self._removed_at |= dict.fromkeys(removed, now)
        self._visits = {
            location: visit
            for location, visit in self._visits.items()
            if visit.sessions or location.root in workspaces or (visit.at > oldest and location.root not in removed)
        }
        followed = workspaces | _roots(
            location
            for location, visit in self._visits.items()
            if visit.sessions or location.root not in self._removed_at
        )
        changed, self.followed = followed ^ self.followed, followed
        wanted = followed | _roots(self._visits)
        for root in self.by_root.keys() - wanted:
            del self.by_root[root], self._stamps[root]
            changed.add(root)
        return changed | {
            root for root in sorted(wanted) if (root not in self.by_root or root in reread) and self._read(root)
        }

    def _read(self, root: str) -> bool:
        """Returns whether the project is new, or has changed. A file that is mid-edit keeps what it last declared."""
        before = self.by_root.get(root)
        mend = partial(self._last_good.mended, PROJECT + root, before=before.others if before else None)
        project, self._stamps[root] = read_with_stamps(partial(read_project, root, mend, self._approved_guards(root)))
        self.by_root[root] = project
        return project != before


def _roots(locations: Iterable[Location]) -> set[str]:
    return {root for location in locations for root in location.folders_read}
