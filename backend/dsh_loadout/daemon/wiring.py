"""Makes the parts of one daemon and connects them. Data flows one way: files, library, inventory, rows, clients."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from dsh_loadout.calls.sign_in import SignIns
from dsh_loadout.daemon.publisher import Publisher
from dsh_loadout.daemon.watches import Watches
from dsh_loadout.operations.secrets import encrypt_old_files
from dsh_loadout.operations.undo import forget_secrets
from dsh_loadout.operations.writer import Writer
from dsh_loadout.sessions.endings import SessionEndings
from dsh_loadout.sessions.hook_runner import HookRunner
from dsh_loadout.sessions.lifecycle import LiveSessions
from dsh_loadout.state.activity import Activity
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.grant_store import GrantStore
from dsh_loadout.state.harness_patches import HarnessPatches
from dsh_loadout.state.history import History
from dsh_loadout.state.hub import Hub
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.language_servers import LanguageServers
from dsh_loadout.state.launcher import Launcher, commanding_environment
from dsh_loadout.state.library import Library
from dsh_loadout.state.loadouts import Loadouts
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.reloader import Reloader
from dsh_loadout.state.resource_search import ResourceSearch
from dsh_loadout.state.sandboxes import Sandboxes
from dsh_loadout.state.scopes import Scopes
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.state.session_store import SessionStore
from dsh_loadout.state.state_file import StateFile
from dsh_loadout.state.store_key import StoreKey
from dsh_loadout.state.usage import UsageLog
from dsh_loadout.state.workspaces import Workspaces
from dsh_loadout.system.home import Home
from dsh_loadout.system.waiting import at_most
from dsh_loadout.wire.live import Changes
from dsh_loadout.wire.plans import Plan

# A start that needs the key waits this long for a keychain that is asking the user.
KEYCHAIN_SECONDS = 3


class Daemon:
    """Holds the parts. Only the routes and the chores see the whole; other code is given the parts that it needs."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.pages, self.shared_plan = Hub(Changes), Hub(Plan)
        self.bridges = Bridges(self.shared_plan)

        history = History(home.history_file)
        state_file = StateFile(home.state_file, history.last_good_state())
        patches = HarnessPatches(home)
        self.activity = Activity(history)
        key = StoreKey(home.key_file, lambda: self.bridges.environment(commanding_environment()))
        self.secrets = Secrets(home, key)
        self.grants = GrantStore(home, key, lambda: self.secrets.known)
        self.usage = UsageLog(home)
        self.session_store = SessionStore(home)
        self.scopes = Scopes(self.session_store)

        self.inventory = Inventory(state_file, Library(home), Workspaces(home), patches, self.bridges)
        self.reloader = Reloader(state_file, history, patches, self.inventory)
        self.watches = Watches(home, state_file, patches, self.inventory, self.reloader)
        self.writer = Writer(
            home=home,
            state_file=state_file,
            inventory=self.inventory,
            secrets=self.secrets,
            activity=self.activity,
            reloader=self.reloader,
            bridges=self.bridges,
        )

        self.sandboxes = Sandboxes(home, self.inventory, self.bridges, self.session_store)
        self.launcher = Launcher(home, self.inventory, self.secrets, self.bridges, self.sandboxes)
        self.servers = McpServers(home, self.inventory, self.launcher, self.bridges, self.grants)
        self.languages = LanguageServers(self.inventory, self.launcher)
        self.sign_ins = SignIns(self.inventory, self.servers, self.launcher, self.activity)
        self.views = ServerViews(self.inventory, self.servers, self.bridges, self.secrets, self.usage)
        self.search = ResourceSearch(home.model, self.views)
        self.loadouts = Loadouts(self.views, self.scopes)

        self.sessions = LiveSessions(self.loadouts, self.session_store, self.servers, self.bridges, self.shared_plan)
        self.hooks = HookRunner(home, self.inventory, self.secrets, self.sandboxes)
        self.endings = SessionEndings(self.sessions, self.hooks)

        self._publisher = Publisher(
            home=home,
            pages=self.pages,
            shared_plan=self.shared_plan,
            state_file=state_file,
            patches=patches,
            reloader=self.reloader,
            watches=self.watches,
            activity=self.activity,
            views=self.views,
            languages=self.languages,
            sessions=self.sessions,
            hooks=self.hooks,
        )

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Recovers from a kill, reads everything, and publishes it. Servers and databases are closed afterwards."""
        with (
            contextlib.closing(self.activity.history),
            contextlib.closing(self.session_store),
            contextlib.closing(self.usage),
        ):
            await at_most(KEYCHAIN_SECONDS, self.writer.open_journal())
            self.writer.journal.recover()
            await self.reloader.open()
            self._publisher.start()
            await at_most(KEYCHAIN_SECONDS, encrypt_old_files(self.writer, self.grants))
            forget_secrets(self.inventory, self.secrets, self.activity)
            try:
                yield
            finally:
                await self.stop_servers()

    async def stop_servers(self) -> None:
        await asyncio.gather(self.servers.close(), self.languages.close())
