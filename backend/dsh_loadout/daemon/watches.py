"""Watches the files that the daemon has read, and has only the changed ones read again."""

import asyncio
import contextlib
import logging
import os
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
from dsh_loadout.system.reading import is_inside
from dsh_loadout.system.watching import Watch, WatchedPaths
from dsh_loadout.wire.kinds import KINDS
from dsh_loadout.wire.problems import Fault, Problem

# The other keys are the paths of folder sources.
USER_FOLDERS, CONFIGURATION, PROJECTS, REARM = "", "-", "+", "?"

# Arming a watch stops the daemon while it walks the tree, and a project can have a link to the whole disk.
PROJECT_TREE_FOLDERS = 1000
_PROJECT_TREES = [*NATIVE_FOLDERS, *(folder for kind in KINDS for folder in DOCUMENT_FOLDERS[kind])]
_PROJECT_FILES = [SCOPE_FILE, LOCK_FILE, *(section.file for section in SECTIONS)]

log = logging.getLogger(__name__)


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
        # A session may be waiting, so this arms nothing yet. What a new watch covers is read again.
        inventory.entries_replaced.connect(partial(self._mark, REARM))

    def problems_of(self, key: str) -> list[Problem]:
        return [self._problems[key]] if key in self._problems else []

    @contextlib.contextmanager
    def armed(self) -> Iterator[None]:
        """Arms the watches. Enter this before anything is read, so that no edit falls between a read and its watch."""
        try:
            self._arm(reread=False)
            yield
        finally:
            for watch in self._watches.values():
                watch.close()

    async def run(self) -> None:
        while True:
            await self._wake.wait()
            self._wake.clear()
            try:
                async with self._reloader.lock:
                    changed, paths = self._changed, self._paths
                    self._changed, self._paths = set(), set()
                    self._arm(reread=REARM in changed)
                    await self._reloader.reread(self._outdated(changed, paths if PROJECTS in changed else set()))
            except Exception:
                log.exception("A changed folder could not be read")

    def _outdated(self, changed: set[str], paths: set[str]) -> Outdated:
        roots = self._inventory.projects.followed
        return Outdated(
            configuration=CONFIGURATION in changed,
            user_folders=USER_FOLDERS in changed,
            sources=changed - {CONFIGURATION, USER_FOLDERS, PROJECTS, REARM},
            projects={root for root in roots if any(is_inside(path, root) or is_inside(root, path) for path in paths)},
            scopes=any(map(is_scope_or_lock, paths)),
        )

    def _arm(self, *, reread: bool) -> None:
        wanted, problems = self._wanted(), {}
        for key in self._watches.keys() - wanted.keys():
            self._watches.pop(key).close()
        for key, places in wanted.items():
            old = self._watches.get(key)
            if old and old.places == places and not old.stale:
                continue
            try:
                self._watches[key] = Watch(places, partial(self._notify, key))
            except (OSError, RuntimeError) as error:
                problems[key] = Fault.NOT_WATCHED.at(key or self._home.agents, reason=error)
                continue
            if old:
                old.close()
            if reread:
                covered = old.places if old else WatchedPaths()
                self._mark(key, (places.trees - covered.trees) | (places.files - covered.files))
        if problems != self._problems:
            self._problems = problems
            self.problems_changed.send()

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
        # A document that is a link into a dotfiles repository changes there.
        real = [os.path.realpath(tree) for tree in trees]
        paths = (
            resource.path
            for folder in (inventory.library.user, inventory.library.harness)
            for resource in folder.resources
        )
        files |= {path for path in paths if path and not any(is_inside(path, tree) for tree in real)}
        folders = [source.location for source in state.sources.values() if source.kind == "folder"]
        projects = inventory.projects.followed.union(inventory.workspaces.known(state))
        scripts = {path for root in inventory.projects.followed for path in inventory.projects.by_root[root].scripts}
        return {
            PROJECTS: WatchedPaths(
                frozenset(f"{root}{os.sep}{tree}" for root in projects for tree in _PROJECT_TREES),
                frozenset(f"{root}{os.sep}{file}" for root in projects for file in _PROJECT_FILES) | scripts,
                PROJECT_TREE_FOLDERS,
            ),
            USER_FOLDERS: WatchedPaths(frozenset(trees), frozenset(files)),
            CONFIGURATION: WatchedPaths(files=frozenset(map(str, {home.state_file, *self._patches.files()}))),
        } | {folder: WatchedPaths(trees=frozenset({folder})) for folder in folders}
