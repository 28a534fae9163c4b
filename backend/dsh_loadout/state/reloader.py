"""Reads again the files that have changed, and only those, and brings the inventory up to date with them."""

import asyncio
import contextlib
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.lockfile import LOCK_FILE
from dsh_loadout.formats.stored_state import State
from dsh_loadout.loadout.approved_guards import completed_reviews
from dsh_loadout.state.harness_patches import HarnessPatches
from dsh_loadout.state.history import History
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.scopes import SCOPE_FILE
from dsh_loadout.state.signals import Signal
from dsh_loadout.state.state_file import StateFile
from dsh_loadout.wire.problems import Refusal


class Outdated(NamedTuple):
    """Says what to read again. `configuration` is the state file and the harness's patch files.

    `sources` has the locations of folder sources, and `projects` has roots. `scopes` covers scope and lock files.
    """

    configuration: bool
    user_folders: bool
    sources: set[str]
    projects: set[str]
    scopes: bool


class Reloader:
    """Owns the `lock` that any change to the state or the library needs.

    A method says so if it takes the lock itself.
    """

    def __init__(self, file: StateFile, history: History, patches: HarnessPatches, inventory: Inventory) -> None:
        self.lock = asyncio.Lock()
        # The user's folders declare what they did, but a document may have another text.
        self.rescanned: Signal[[]] = Signal()
        self._file, self._history, self._patches = file, history, patches
        self._inventory, self._library = inventory, inventory.library
        self._is_rereading = False

    async def open(self) -> None:
        file = self._file
        await self._library.load(file.state)
        self._history.settle(state=None if file.content == self._history.last_good_state() else file.content)
        await self.reread_user_files(file.state)
        self._complete_reviews()

    async def catch_up(self) -> None:
        """Takes in edits that no watch has reported yet, so that no request acts on old content. Takes the lock."""
        if self._is_rereading or any(self._outdated()):
            async with self.lock:
                await self.reread(self._outdated())

    async def reread_all(self) -> None:
        """Reads the user's folders and every project, whether or not they seem changed. Takes the lock."""
        async with self.lock:
            self._inventory.update_projects(self._inventory.projects.by_root)
            await self.reread_user_files(self._inventory.state)

    async def reread(self, outdated: Outdated) -> None:
        self._is_rereading = True
        try:
            await self._reread(outdated)
        finally:
            self._is_rereading = False

    async def reread_state(self) -> None:
        """Takes in an edit of the state file that anything but this daemon has made."""
        if self._file.reread():
            await self._library.load(self._file.state)
            self._history.settle(state=self._file.content)
            self._inventory.adopt(self._file.state, have_files_changed=True)

    def reread_patches(self) -> None:
        if self._patches.reread():
            self._inventory.rebuild()

    async def reread_user_files(self, state: State) -> None:
        """Puts `state` in force together with the files, so that no server starts between the two."""
        await self._library.read_user_folders()
        self._patches.reread()
        self._inventory.adopt(state, have_files_changed=True)

    async def adopt_change(self, state: State, paths: list[str]) -> None:
        """Puts in force a change that has just written `state` and these files."""
        old = self._inventory.state
        if all(map(is_scope_or_lock, paths)):
            self._inventory.adopt(state, have_files_changed=False)
            if paths:
                self._inventory.selections_changed.send()
        else:
            await self.reread_user_files(state)
        if old.approvals is not state.approvals:
            self._complete_reviews()

    def _complete_reviews(self) -> None:
        """Stores what only the files can tell of an approval, while they still can. It is no operation to undo."""
        old = self._inventory.state
        if (reviewed := completed_reviews(old, self._inventory.entries.values())) == old.reviewed:
            return
        state = replace(old, reviewed=reviewed)
        # If it cannot be written now, it holds in memory and goes with the next change.
        if not (self._file.problem or self._history.unfinished or self._file.stamps.are_outdated()):
            with contextlib.suppress(Refusal):
                self._file.write(state)
                self._history.settle(state=self._file.content)
        self._inventory.adopt(state, have_files_changed=False)

    def _outdated(self) -> Outdated:
        sources = {source.location for source in self._inventory.state.sources.values()}
        return Outdated(
            configuration=self._file.stamps.are_outdated() or self._patches.stamps.are_outdated(),
            user_folders=self._library.user_stamps.are_outdated(),
            sources={
                key for key, stamps in self._library.source_stamps.items() if key in sources and stamps.are_outdated()
            },
            projects=self._inventory.projects.outdated(),
            # A scope file is read each time that it is used.
            scopes=False,
        )

    async def _reread(self, outdated: Outdated) -> None:
        inventory, library = self._inventory, self._library
        if outdated.projects:
            inventory.update_projects(outdated.projects)
        if outdated.scopes:
            inventory.selections_changed.send()
        if outdated.configuration:
            await self.reread_state()
            self.reread_patches()
        has_changed = False
        if outdated.user_folders:
            before = library.user, library.harness
            await library.read_user_folders()
            # Our own writes come here too, and are in the inventory already.
            has_changed = before != (library.user, library.harness)
            if not has_changed:
                self.rescanned.send()
        for source in inventory.state.sources.values():
            if source.location in outdated.sources:
                await library.read_source(source)
                has_changed = True
        if has_changed:
            inventory.rebuild()
        if has_changed or outdated.projects or outdated.configuration:
            self._complete_reviews()


def is_scope_or_lock(path: str) -> bool:
    return path.endswith((SCOPE_FILE, LOCK_FILE))
