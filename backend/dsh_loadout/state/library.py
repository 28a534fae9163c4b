"""Remembers what each folder held when it was last read, so that only a changed one is read again."""

import asyncio
import contextlib
import os

import msgspec
from msgspec.structs import replace

from dsh_loadout.catalog.layouts import AGENTS_FOLDER, HARNESS_FOLDER
from dsh_loadout.catalog.market import read_market
from dsh_loadout.catalog.model import Market, Shelf, Suite
from dsh_loadout.catalog.resources import read_shelf
from dsh_loadout.catalog.suites import describe, read_suite
from dsh_loadout.formats.locations import base_name
from dsh_loadout.state.stored import Install, Source, State, source_of
from dsh_loadout.system.home import Home
from dsh_loadout.system.progress import Report, unreported
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.bridge import Natives
from dsh_loadout.wire.problems import UNPARSED, Fault, Problem, Refusal


class Library:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._markets: dict[tuple[str, str], Market] = {}
        self._copies: dict[str, Suite] = {}
        self._live: dict[str, Suite] = {}
        self.user = Shelf(str(home.agents), [], [])
        self.harness = Shelf(str(home.dsh), [], [])
        # Kept between runs, so that a harness's own skills can be switched while it is not running.
        self.natives: dict[str, Natives] = {}
        with contextlib.suppress(OSError, msgspec.DecodeError):
            self.natives = msgspec.json.decode(home.natives_file.read_bytes(), type=dict[str, Natives])

    def folder_of(self, source: Source) -> str:
        return str(self._home.checkouts / source.revision) if source.revision else source.location

    def market(self, source: Source) -> Market:
        return self._markets[self._key(source)]

    def suites(self, state: State) -> dict[str, Suite]:
        """Every suite by id. An installed one is as installed, whatever its source offers now."""
        offered = {
            f"{source_id}/{name}": suite
            for source_id, source in state.sources.items()
            for name, suite in self.market(source).suites.items()
        }
        self._live = {
            key: self._still_readable(state, key, install, offered.get(key))
            for key, install in state.installs.items()
            if not install.copy
        }
        copies = {key: self._copies[install.copy] for key, install in state.installs.items() if install.copy}
        return offered | self._live | copies

    async def load(self, state: State) -> None:
        """Reads whatever `state` needs that has not been read yet."""
        for source in state.sources.values():
            if self._key(source) not in self._markets:
                await self.read_source(source)
        unread = {item.copy: item for item in state.installs.values() if item.copy and item.copy not in self._copies}
        if unread:
            self._copies |= await asyncio.to_thread(self._read_copies, unread)

    def forget_all_but(self, state: State) -> None:
        self._markets = {key: self._markets[key] for key in map(self._key, state.sources.values())}
        self._copies = {item.copy: self._copies[item.copy] for item in state.installs.values() if item.copy}

    async def read_source(self, source: Source, report: Report = unreported) -> Market:
        key = self._key(source)
        market = await asyncio.to_thread(read_market, *key, report)
        self._markets[key] = market
        return market

    async def read_shelves(self) -> None:
        user = await asyncio.to_thread(read_shelf, self._home.agents, AGENTS_FOLDER)
        harness = await asyncio.to_thread(read_shelf, self._home.dsh, HARNESS_FOLDER)
        # A file that is mid-edit keeps what it last declared.
        broken = {problem.location for problem in user.problems if problem.code in UNPARSED}
        kept = [resource for resource in self.user.resources if resource.path in broken]
        self.user, self.harness = replace(user, resources=user.resources + kept), harness

    def learn_natives(self, profile: str, natives: Natives) -> bool:
        """Returns whether the report is news."""
        if self.natives.get(profile) == natives:
            return False
        self.natives[profile] = natives
        with contextlib.suppress(Refusal):
            write_atomically(self._home.natives_file, msgspec.json.encode(self.natives), durable=False)
        return True

    def _key(self, source: Source) -> tuple[str, str]:
        return self.folder_of(source), base_name(source.location)

    def _read_copies(self, installs: dict[str, Install]) -> dict[str, Suite]:
        parent = os.path.realpath(self._home.installed)
        return {copy: read_suite(os.path.join(parent, copy), install.entry) for copy, install in installs.items()}

    def _still_readable(self, state: State, key: str, install: Install, offered: Suite | None) -> Suite:
        """A suite that is read live keeps its last good content while its manifest or catalog is mid-edit."""
        if offered and offered.folder:
            return offered
        source = state.sources.get(source_of(key))
        problems: list[Problem] = offered.problems if offered else self.market(source).problems if source else []
        if key in self._live and any(problem.code in UNPARSED for problem in problems):
            return replace(self._live[key], problems=problems)
        return describe(install.entry, problems=problems or [Fault.PATH_MISSING.at(key, path=key)])
