"""Remembers what each folder held when it was last read, so that only a changed one is read again."""

import asyncio
import os

from msgspec.structs import replace

from dsh_loadout.catalog.approval_hashes import scripts_of
from dsh_loadout.catalog.contents import content_of
from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.layouts import AGENTS_FOLDER, HARNESS_FOLDER
from dsh_loadout.catalog.market import read_market
from dsh_loadout.catalog.model import Market, ResourceFolder, Suite
from dsh_loadout.catalog.resources import read_resource_folder
from dsh_loadout.catalog.suites import describe, read_suite
from dsh_loadout.formats.ids import USER, source_of
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.stored_state import Fetched, Installation, Source, State, revision_of
from dsh_loadout.state.last_good import LastGood
from dsh_loadout.state.scan_cache import load_scans, save_scans, stamped
from dsh_loadout.state.search_index import Searchable, SearchIndex
from dsh_loadout.state.signals import Signal
from dsh_loadout.system.caches import read_cache, write_cache
from dsh_loadout.system.home import Home
from dsh_loadout.system.progress import Report, unreported
from dsh_loadout.system.stamps import Stamps, paths_read, read_with_stamps
from dsh_loadout.wire.bridge_reports import Natives
from dsh_loadout.wire.problems import UNPARSED, Fault, Problem

# Not while the operation that caused it is still being answered.
SAVE_SECONDS = 1


class Library:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._markets, self._copies = load_scans(home.scans_file)
        self._saving: asyncio.TimerHandle | None = None
        self._live: dict[str, Suite] = {}
        self._fetched: dict[tuple[str, str], Suite] = {}
        # The digests of what checkouts offer, which never change.
        self._contents: dict[tuple[str | None, str], str] = {}
        self._loaded: tuple[object, ...] = ()
        self._index: SearchIndex | None = None
        self.offered: dict[str, Suite] = {}
        self.last_good = LastGood(home.last_good)
        self._is_user_read = False
        self.updates: set[str] = set()
        self.user = ResourceFolder(str(home.agents), [], [])
        self.harness = ResourceFolder(str(home.dsh), [], [])
        # Kept between runs, so that a harness's own skills can be switched while it is not running.
        self.natives = read_cache(home.natives_file, dict[str, Natives], {})
        self.natives_changed: Signal[[]] = Signal()
        self.user_stamps = Stamps()
        # Only folder sources have these, by their location.
        self.source_stamps: dict[str, Stamps] = {}

    def folder_of(self, source: Source) -> str:
        return str(self.home.checkouts / source.revision) if source.revision else source.location

    def market(self, source: Source) -> Market:
        return self._markets[self._key(source)]

    def suites(self, state: State) -> dict[str, Suite]:
        """Returns every suite by id. An installed suite is as it was installed, whatever its source offers now."""
        offered = self._offered(state)
        for key, install in state.installs.items():
            if not install.copy and (suite := offered.get(key)) and suite.folder:
                offered[key] = self._mended(key, suite, suite.folder)
        if offered != self.offered:
            self.offered, self._index = offered, None
        self.updates = {
            key
            for key, suite in self._candidates(state, offered).items()
            if not revision_of(state, key)
            or self._contents.get(self._content_key(suite), state.installs[key].content) != state.installs[key].content
        }
        self._live = {
            key: self._still_readable(state, key, install, offered.get(key))
            for key, install in state.installs.items()
            if not install.copy
        }
        copies = {key: self._copies[install.copy][1] for key, install in state.installs.items() if install.copy}
        copies |= {
            key: replace(copies[key], remote=offered[key].remote)
            for key in copies.keys() & state.fetched.keys() & offered.keys()
        }
        return offered | self._live | copies

    async def load(self, state: State) -> None:
        """Reads whatever `state` needs that has not been read yet."""
        for source in state.sources.values():
            await self.offers(source)
        unread = {item.copy: item for item in state.installs.values() if item.copy and item.copy not in self._copies}
        if unread:
            self._copies |= await asyncio.to_thread(
                lambda: {copy: stamped(self.read_copy(item)) for copy, item in unread.items()}
            )
            self._save_soon()
        if (loaded := (state.sources, state.fetched, state.installs)) != self._loaded:
            await asyncio.to_thread(self._digest_candidates, state)
            self._loaded = loaded

    async def offers(self, source: Source) -> Market:
        """Returns what a source offers, and reads it if need be. The source need not be in the state."""
        return self._markets.get(self._key(source)) or await self.read_source(source)

    def read_copy(self, install: Installation) -> Suite:
        return read_suite(os.path.join(os.path.realpath(self.home.installed), install.copy or ""), install.entry)

    async def search(self, query: str) -> list[str]:
        index, offered = self._index, self.offered
        if index is None:
            index = await asyncio.to_thread(SearchIndex, map(_searchable, offered.items()))
            self._index = index if offered is self.offered else None
        return index.matching(query)

    def prune(self, state: State) -> None:
        """Forgets whatever `state` does not name."""
        self._markets = {key: self._markets[key] for key in map(self._key, state.sources.values())}
        self._copies = {item.copy: self._copies[item.copy] for item in state.installs.values() if item.copy}
        locations = {source.location for source in state.sources.values()}
        self.source_stamps = {key: stamps for key, stamps in self.source_stamps.items() if key in locations}
        checkouts = {fetched.checkout for fetched in state.fetched.values()}
        self._fetched = {key: suite for key, suite in self._fetched.items() if key[0] in checkouts}
        offered = {suite.folder for suite in self._offered(state).values()}
        self._contents = {key: content for key, content in self._contents.items() if key[0] in offered}

    async def read_source(self, source: Source, report: Report = unreported) -> Market:
        key = self._key(source)
        if source.revision:
            market = await asyncio.to_thread(read_market, *key, report)
            self._save_soon()
        else:
            market, stamps = await asyncio.to_thread(read_with_stamps, lambda: _read_live_market(*key, report))
            self.source_stamps[source.location] = stamps
        self._markets[key] = market
        return market

    async def read_user_folders(self) -> None:
        def read() -> tuple[ResourceFolder, ResourceFolder]:
            home = self.home
            return read_resource_folder(home.agents, AGENTS_FOLDER), read_resource_folder(home.dsh, HARNESS_FOLDER)

        (user, harness), self.user_stamps = await asyncio.to_thread(read_with_stamps, read)
        user = self.last_good.mended(USER, user, self.user.resources if self._is_user_read else None)
        self.user, self.harness, self._is_user_read = user, harness, True
        self.last_good.keep(USER, user.resources)

    def learn_natives(self, profile: str, natives: Natives) -> None:
        if self.natives.get(profile) != natives:
            self.natives[profile] = natives
            write_cache(self.home.natives_file, self.natives)
            self.natives_changed.send()

    def _save_soon(self) -> None:
        def save() -> None:
            # A folder of the user's may change while no daemon is watching it.
            checkouts = {key: market for key, market in self._markets.items() if key[0] != key[1]}
            if self.home.root.exists():
                save_scans(self.home.scans_file, checkouts, self._copies)

        if self._saving:
            self._saving.cancel()
        self._saving = asyncio.get_running_loop().call_later(SAVE_SECONDS, save)

    def _key(self, source: Source) -> tuple[str, str]:
        return self.folder_of(source), source.location

    def _offered(self, state: State) -> dict[str, Suite]:
        offered = {
            f"{source_id}/{name}": suite
            for source_id, source in state.sources.items()
            for name, suite in self.market(source).suites.items()
        }
        for key, fetched in state.fetched.items():
            if (suite := offered.get(key)) and digest(suite.remote) == fetched.remote:
                if (read := (fetched.checkout, digest(suite.entry))) not in self._fetched:
                    self._fetched[read] = self.read_fetched(suite, fetched)
                offered[key] = self._fetched[read]
        return offered

    def read_fetched(self, listed: Suite, fetched: Fetched) -> Suite:
        assert listed.remote
        checkout = Folder(os.path.realpath(self.home.checkouts / fetched.checkout))
        path = checkout.declared(listed.remote.folder() or ".")
        suite = read_suite(path, listed.entry, checkout.root) if path else replace(listed, problems=checkout.problems)
        refused = [Fault.PATH_ESCAPES.at(listed.name, path=name) for name in fetched.refused]
        return replace(suite, name=listed.name, remote=listed.remote, problems=suite.problems + refused)

    def _candidates(self, state: State, offered: dict[str, Suite]) -> dict[str, Suite]:
        """Returns what is on offer for each install at another revision. Only its content can say if it differs."""
        return {
            key: suite
            for key, install in state.installs.items()
            if (suite := offered.get(key)) and suite.folder
            if install.revision != revision_of(state, key) or (install.copy and install.entry != suite.entry)
        }

    def _digest_candidates(self, state: State) -> None:
        for key, suite in self._candidates(state, self._offered(state)).items():
            if revision_of(state, key) and self._content_key(suite) not in self._contents:
                self._contents[self._content_key(suite)] = content_of(suite)

    def _content_key(self, suite: Suite) -> tuple[str | None, str]:
        return suite.folder, digest(suite.entry)

    def _mended(self, key: str, suite: Suite, folder: str) -> Suite:
        """Returns a suite that is read live, with what its broken files last declared."""
        if suite.problems:
            before = self._live[key].resources if key in self._live and self._live[key].folder else None
            mended = self.last_good.mended(key, ResourceFolder(folder, suite.resources, suite.problems), before)
            suite = replace(suite, resources=mended.resources, problems=mended.problems)
        self.last_good.keep(key, suite.resources)
        return suite

    def _still_readable(self, state: State, key: str, install: Installation, offered: Suite | None) -> Suite:
        """Returns a suite that is read live, as it last was if its manifest or catalog is in the middle of an edit."""
        if offered and offered.folder:
            return offered
        source = state.sources.get(source_of(key))
        problems: list[Problem] = offered.problems if offered else self.market(source).problems if source else []
        if key in self._live and any(problem.code in UNPARSED for problem in problems):
            return replace(self._live[key], problems=problems)
        return describe(install.entry, problems=problems or [Fault.PATH_MISSING.at(key, path=key)])


def _read_live_market(folder: str, location: str, report: Report) -> Market:
    """Reads a folder source. The scripts that its suites run count as read, since an approval covers them."""
    market = read_market(folder, location, report)
    for suite in market.suites.values():
        for resource in suite.resources:
            if suite.folder and resource.declaration is not None:
                paths_read().update(scripts_of(suite.folder, resource.declaration))
    return market


def _searchable(item: tuple[str, Suite]) -> Searchable:
    key, suite = item
    inside = (f"{resource.name} {resource.description}" for resource in suite.resources)
    return Searchable(key, suite.name, " ".join([suite.description, *suite.keywords]), " ".join(inside))
