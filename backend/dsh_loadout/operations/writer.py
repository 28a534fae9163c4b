"""Makes every change in the same way: plan, check, journal, write, put in force, confirm."""

import contextlib
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.stored_state import State
from dsh_loadout.operations.checkouts import Fetcher
from dsh_loadout.operations.journal import Journal
from dsh_loadout.operations.outcomes import UNCHANGED, confirmed
from dsh_loadout.operations.sealing import Sealer
from dsh_loadout.state import key_edits
from dsh_loadout.state.activity import Activity, Operation
from dsh_loadout.state.bridges import Bridges, Environment
from dsh_loadout.state.history import FileEdit, Record
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import commanding_environment
from dsh_loadout.state.reloader import Reloader
from dsh_loadout.state.secret_owners import bind_new_secrets, bind_options
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.state_file import StateFile
from dsh_loadout.system.home import Home
from dsh_loadout.system.writing import mode_of
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome


class Change(NamedTuple):
    """Holds the new state, the files to write, and the secrets to store."""

    state: State
    files: tuple[FileEdit, ...] = ()
    secrets: Mapping[str, str] = {}


class Writer:
    """Commits changes. Its public attributes are what any operation reads to plan one, and records it in."""

    def __init__(
        self,
        *,
        home: Home,
        state_file: StateFile,
        inventory: Inventory,
        secrets: Secrets,
        activity: Activity,
        reloader: Reloader,
        bridges: Bridges,
    ) -> None:
        self.home, self.state_file, self.inventory, self.secrets = home, state_file, inventory, secrets
        self.activity, self.reloader, self.bridges = activity, reloader, bridges
        self.journal = Journal(home, activity.history, state_file, secrets)
        self.sealer = Sealer(home, activity.history, secrets)

    async def commit(self, operation: Operation, plan: Callable[[State], Change]) -> Outcome:
        """Makes one change. `plan` runs while nothing else can change the state, and raises a `Refusal` to stop."""
        async with self.exclusive():
            old = await self.writable_state()
            change = plan(old)
            keys = key_edits.difference(old, change.state)
            files = [
                replace(edit, mode=mode_of(edit.path)) if edit.after is None else edit
                for edit in change.files
                if edit.before != edit.after
            ]
            if change.secrets:
                await self.secrets.prepare_to_write(commanding_environment())
            if not keys and not files:
                # One write is whole or absent by itself.
                self.secrets.write(change.secrets)
                self._bind(change.secrets)
                return UNCHANGED
            operation.raise_if_cancelled()
            added = [name for name in change.secrets if name not in self.secrets.names]
            record = Record(replace(operation.row, phase="done", progress=None, undoable=True), keys, files, added)
            await self.carry_out(record, change.state, change.secrets)
            self._bind(change.secrets)
        return await confirmed(self.bridges, record.row)

    def fetcher(self, operation: Operation, environment: Environment | None) -> Fetcher:
        return Fetcher(self.home, self.inventory.state.chosen, self.bridges.environment(environment), operation)

    @contextlib.asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        """Keeps other changes out. No change is made on top of one that could not be taken back."""
        async with self.reloader.lock:
            await self.open_journal()
            if self.journal.finish():
                await self.reloader.reread_user_files(self.inventory.state)
            yield

    async def writable_state(self) -> State:
        """Returns the state as its file has it now, or refuses if that is damaged. Call this inside `exclusive`."""
        await self.reloader.reread_state()
        if self.state_file.problem:
            raise Refusal(self.state_file.problem)
        return self.inventory.state

    async def carry_out(self, intent: Record, state: State, secrets: Mapping[str, str]) -> None:
        """Writes the intent's edits and puts `state`, their result, in force. Call this inside `exclusive`."""
        old = self.inventory.state
        await self.inventory.library.load(state)
        has_credentials = await self.sealer.expect_credentials_in(intent)
        if await self.writable_state() is not old:
            raise Fault.FILE_CHANGED.refusal(self.state_file.path)
        with self.sealer.expecting(secrets.values()):
            self.journal.write(intent, state, secrets)
        await self.reloader.adopt_change(state, [edit.path for edit in intent.files])
        if secrets:
            self.sealer.sweep()
        elif any(edit.path == str(self.home.patch_file) for edit in intent.files):
            self.sealer.mask_backups()
        if has_credentials and intent.keys:
            self.activity.history.erase_old_copies()

    async def open_journal(self) -> None:
        """Decrypts the change that a killed daemon left, so that it can be finished or taken back."""
        history = self.activity.history
        if history.unfinished and history.unfinished.sealed:
            history.unfinished = await self.sealer.opened(history.unfinished)

    def _bind(self, names: Collection[str]) -> None:
        # The change stands even if this cannot be written. An unbound answer is bound after the next change.
        with contextlib.suppress(Refusal):
            if names:
                bind_new_secrets(self.inventory, self.secrets, names)
            bind_options(self.inventory, self.secrets)
