"""Watches the files that the daemon has read, and has only the changed ones read again."""

import asyncio
import contextlib
import os
import time
from collections.abc import Iterable, Iterator
from functools import partial

from dsh_loadout.catalog.layouts import AGENTS_FOLDER
from dsh_loadout.catalog.project import DOCUMENT_FOLDERS, NATIVE_FOLDERS, SECTIONS
from dsh_loadout.formats.lockfile import LOCK_FILE
from dsh_loadout.state.harness_patches import HarnessPatches
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.reloader import Outdated, Reloader, is_scope_or_lock
from dsh_loadout.state.scopes import SCOPE_FILE
from dsh_loadout.state.signals import Signal
from dsh_loadout.state.state_file import StateFile
from dsh_loadout.system.home import Home
from dsh_loadout.system.stamps import Stamps
from dsh_loadout.system.waiting import surviving
from dsh_loadout.system.watching import Watch, WatchedPaths
from dsh_loadout.wire.kinds import KINDS
from dsh_loadout.wire.problems import Fault, Problem

# The other keys are the paths of folder sources.
USER_FOLDERS, CONFIGURATION, PROJECTS, REARM = "", "-", "+", "?"

# What cannot be watched is checked by its files' times this often, and the watch is tried again less often.
POLL_SECONDS = 0.5
RETRY_SECONDS = 60
_PROJECT_TREES = [*NATIVE_FOLDERS, *(folder for kind in KINDS for folder in DOCUMENT_FOLDERS[kind])]
_PROJECT_FILES = [SCOPE_FILE, LOCK_FILE, *(section.file for section in SECTIONS)]


class Watches:
    def __init__(
        self, home: Home, state_file: StateFile, patches: HarnessPatches, inventory: Inventory, reloader: Reloader
    ) -> None:
        self.problems_changed: Signal[[]] = Signal()
        self._home, self._state_file, self._patches = home, state_file, patches
        self._inventory, self._reloader = inventory, reloader
        self._loop = asyncio.get_running_loop()
        self._watches: dict[str, Watch] = {}
        self._problems: dict[str, Problem] = {}
        self._changed: set[str] = set()
        self._paths: set[str] = set()
        self._wake = asyncio.Event()
        self._retry_at = 0.0
        self._is_closed = False
        # A session may be waiting, so this arms nothing yet. What a new watch covers is read again.
        inventory.entries_replaced.connect(partial(self._mark, REARM))

    def problems_of(self, key: str) -> list[Problem]:
        """Returns why a source's folder is not watched. `USER_FOLDERS` stands for all that is no source."""
        keys = (USER_FOLDERS, CONFIGURATION, PROJECTS) if key == USER_FOLDERS else (key,)
        return [self._problems[each] for each in keys if each in self._problems]

    @contextlib.contextmanager
    def armed(self) -> Iterator[None]:
        """Arms the watches. Enter this before anything is read, so that no edit falls between a read and its watch."""
        try:
            self._problems = self._arm(self._wanted())[1]
            yield
        finally:
            self._is_closed = True
            for watch in list(self._watches.values()):
                watch.close()

    async def run(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS if self._problems else None):
                    await self._wake.wait()
            with surviving("reading a changed folder"):
                if self._wake.is_set() or time.monotonic() > self._retry_at:
                    await self._take_changes()
                if self._problems:
                    await self._reloader.catch_up()

    async def _take_changes(self) -> None:
        self._wake.clear()
        changed, paths = self._changed - {REARM}, self._paths
        self._changed, self._paths = set(), set()
        with surviving("setting up the watches"):
            newly_watched, problems = await asyncio.to_thread(self._arm, self._wanted())
            changed.update(newly_watched)
            paths.update(*newly_watched.values())
            if problems != self._problems:
                self._problems = problems
                self.problems_changed.send()
        if changed:
            async with self._reloader.lock:
                await self._reloader.reread(self._outdated(changed, paths if PROJECTS in changed else set()))
            # The reading may have gone where no watch reaches yet.
            self._mark(REARM)

    def _outdated(self, changed: set[str], paths: set[str]) -> Outdated:
        projects = self._inventory.projects
        folders = set(map(os.path.dirname, paths))
        around = set().union(*map(_with_ancestors, paths))
        outdated = {
            root
            for root in projects.followed
            if root in around
            or not paths.isdisjoint(_with_ancestors(root))
            or not folders.isdisjoint(projects.paths_read(root))
        }
        return Outdated(
            configuration=CONFIGURATION in changed,
            user_folders=USER_FOLDERS in changed,
            sources=changed - {CONFIGURATION, USER_FOLDERS, PROJECTS},
            # A file that a link leads to changes under a name that the project has not read.
            projects=outdated | projects.outdated() if paths else set(),
            scopes=any(map(is_scope_or_lock, paths)),
        )

    def _arm(self, wanted: dict[str, WatchedPaths]) -> tuple[dict[str, frozenset[str]], dict[str, Problem]]:
        """Replaces the watches that fall short. Returns, by key, the paths that each new one adds, and the problems."""
        newly_watched, problems = {}, {}
        if is_retry := time.monotonic() > self._retry_at:
            self._retry_at = time.monotonic() + RETRY_SECONDS
        for key in self._watches.keys() - wanted.keys():
            self._watches.pop(key).close()
        for key, places in wanted.items():
            old = self._watches.get(key)
            failure = old.failure if old else None
            if not (old and old.covers(places)) or (failure and is_retry):
                try:
                    watch = self._watches[key] = Watch(places, partial(self._notify, key))
                except (OSError, RuntimeError) as error:
                    failure = getattr(error, "strerror", None) or error
                else:
                    failure, before = watch.failure, old.places if old else WatchedPaths()
                    newly_watched[key] = frozenset().union(*map(frozenset.difference, places, before))
                    if old:
                        old.close()
                    if self._is_closed:
                        watch.close()
            if failure:
                problems[key] = Fault.NOT_WATCHED.at(self._place_of(key), reason=failure)
        return newly_watched, problems

    def _place_of(self, key: str) -> object:
        home = self._home
        return {USER_FOLDERS: home.agents, CONFIGURATION: home.dsh, PROJECTS: "workspaces"}.get(key, key)

    def _notify(self, key: str, paths: list[str]) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._mark, key, paths)

    def _mark(self, key: str, paths: Iterable[str] = ()) -> None:
        self._paths.update(paths)
        self._changed.add(key)
        self._wake.set()

    def _wanted(self) -> dict[str, WatchedPaths]:
        home, inventory, state = self._home, self._inventory, self._state_file.state
        names = {default.partition("/")[0] for place in AGENTS_FOLDER.values() for default in place.defaults}
        trees = {str(home.agents / name) for name in names if not name.endswith(".json")} | {str(home.dsh / "skills")}
        files = {str(home.agents / name) for name in names if name.endswith(".json")}
        folders = [source.location for source in state.sources.values() if source.kind == "folder"]
        sources = {folder: inventory.library.source_stamps.get(folder, Stamps()) for folder in folders}
        projects = inventory.projects.followed.union(inventory.workspaces.known(state))
        return {
            PROJECTS: WatchedPaths(
                frozenset(f"{root}{os.sep}{tree}" for root in projects for tree in _PROJECT_TREES),
                frozenset(f"{root}{os.sep}{file}" for root in projects for file in _PROJECT_FILES),
                frozenset().union(*map(inventory.projects.paths_read, inventory.projects.followed)),
            ),
            USER_FOLDERS: WatchedPaths(frozenset(trees), frozenset(files), inventory.library.user_stamps.all_paths),
            CONFIGURATION: WatchedPaths(files=frozenset(map(str, {home.state_file, *self._patches.files()}))),
        } | {
            folder: WatchedPaths(trees=frozenset({folder}), read=stamps.all_paths) for folder, stamps in sources.items()
        }


def _with_ancestors(path: str) -> Iterator[str]:
    yield path
    while path != (path := os.path.dirname(path)):
        yield path
