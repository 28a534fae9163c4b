"""Keeps the console true to the files: when a folder changes, that folder alone is read again."""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncIterator, Iterable
from functools import partial

from dsh_loadout.catalog.layouts import AGENTS_FOLDER
from dsh_loadout.catalog.project import DOCUMENT_FOLDERS, NATIVE_FOLDERS, SECTIONS
from dsh_loadout.formats.lockfile import LOCK_FILE
from dsh_loadout.harness.patches import patch_files
from dsh_loadout.state.console import Console
from dsh_loadout.state.scopes import SCOPE_FILE
from dsh_loadout.system.reading import is_inside
from dsh_loadout.system.watching import Watch, WatchedPaths
from dsh_loadout.wire.problems import Fault

# The other keys are the paths of folder sources.
USER_FOLDERS, OWN_FILES, PROJECTS, REARM = "", "-", "+", "?"

# Arming a watch stops the daemon while it walks the tree, and a project can have a link to the whole disk.
PROJECT_TREE_FOLDERS = 1000
_PROJECT_TREES = [*NATIVE_FOLDERS, *(folder for folders in DOCUMENT_FOLDERS.values() for folder in folders)]
_PROJECT_FILES = [SCOPE_FILE, LOCK_FILE, *(section.file for section in SECTIONS)]

log = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def following(console: Console) -> AsyncIterator[None]:
    """Opens the console. Its watches are armed first, so that no edit falls between a read and its watch."""
    follower = _Follower(console)
    try:
        follower.arm(reread=False)
        console.on_catalog = follower.arm_soon
        await console.open()
        task = asyncio.create_task(follower.run())
        try:
            yield
        finally:
            task.cancel()
    finally:
        follower.close()


class _Follower:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._loop = asyncio.get_running_loop()
        self._watches: dict[str, Watch] = {}
        self._changed: set[str] = set()
        self._paths: set[str] = set()
        self._wake = asyncio.Event()

    def arm_soon(self) -> None:
        """A session may be waiting for the caller. What a new watch covers is read again, so nothing is missed."""
        self._mark(REARM)

    def arm(self, *, reread: bool = True) -> None:
        wanted = self._places()
        for key in self._watches.keys() - wanted.keys():
            self._watches.pop(key).close()
        for key, places in wanted.items():
            old = self._watches.get(key)
            if old and old.places == places and not old.stale:
                continue
            try:
                self._watches[key] = Watch(places, partial(self._notify, key))
            except (OSError, RuntimeError) as error:
                self._console.watch_problems[key] = Fault.NOT_WATCHED.at(key or self._console.home.agents, reason=error)
                continue
            self._console.watch_problems.pop(key, None)
            if old:
                old.close()
            if reread:
                covered = old.places if old else WatchedPaths()
                self._mark(key, (places.trees - covered.trees) | (places.files - covered.files))

    def close(self) -> None:
        self._console.on_catalog = lambda: None
        for watch in self._watches.values():
            watch.close()

    async def run(self) -> None:
        while True:
            await self._wake.wait()
            self._wake.clear()
            changed, self._changed = self._changed, set()
            try:
                async with self._console.writing:
                    await self._reread(changed)
            except Exception:
                log.exception("A changed folder could not be read")

    async def _reread(self, changed: set[str]) -> None:
        console = self._console
        paths, self._paths = self._paths, set()
        self.arm(reread=REARM in changed)
        if PROJECTS in changed:
            roots = console.workspaces.projects
            console.reread_projects(
                [root for root in roots if any(is_inside(path, root) or is_inside(root, path) for path in paths)]
            )
            if any(path.endswith((SCOPE_FILE, LOCK_FILE)) for path in paths):
                console.publish_workspaces()
        if OWN_FILES in changed:
            await console.reread_state()
            if console.read_link():
                console.publish_catalog()
            console.publish_daemon()
        if USER_FOLDERS in changed:
            shelves = console.library.user, console.library.harness
            await console.library.read_user_folders()
            # Our own writes come here too, and are in the catalog already.
            if shelves == (console.library.user, console.library.harness):
                changed.remove(USER_FOLDERS)
                console.note_scan()
        for source in console.state.sources.values():
            if source.location in changed:
                await console.library.read_source(source)
        if changed - {OWN_FILES, PROJECTS, REARM}:
            console.publish_catalog()

    def _notify(self, key: str, paths: list[str]) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._mark, key, paths)

    def _mark(self, key: str, paths: Iterable[str] = ()) -> None:
        self._paths.update(paths)
        self._changed.add(key)
        self._wake.set()

    def _places(self) -> dict[str, WatchedPaths]:
        console, home = self._console, self._console.home
        names = {default.partition("/")[0] for place in AGENTS_FOLDER.values() for default in place.defaults}
        trees = {str(home.agents / name) for name in names if not name.endswith(".json")} | {str(home.dsh / "skills")}
        files = {str(home.agents / name) for name in names if name.endswith(".json")}
        # A document that is a link into a dotfiles repository changes there.
        real = [os.path.realpath(tree) for tree in trees]
        paths = (
            resource.path for shelf in (console.library.user, console.library.harness) for resource in shelf.resources
        )
        files |= {path for path in paths if path and not any(is_inside(path, tree) for tree in real)}
        folders = [source.location for source in console.file.state.sources.values() if source.kind == "folder"]
        projects = console.workspaces.projects.keys() | console.workspaces.known(console.file.state)
        scripts = {path for project in console.workspaces.projects.values() for path in project.scripts}
        return {
            PROJECTS: WatchedPaths(
                frozenset(f"{root}{os.sep}{tree}" for root in projects for tree in _PROJECT_TREES),
                frozenset(f"{root}{os.sep}{file}" for root in projects for file in _PROJECT_FILES) | scripts,
                PROJECT_TREE_FOLDERS,
            ),
            USER_FOLDERS: WatchedPaths(frozenset(trees), frozenset(files)),
            OWN_FILES: WatchedPaths(
                files=frozenset(map(str, {home.state_file, home.web_patch_file, *patch_files(home)}))
            ),
        } | {folder: WatchedPaths(trees=frozenset({folder})) for folder in folders}
