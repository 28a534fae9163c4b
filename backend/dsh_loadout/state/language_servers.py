"""Starts a language server for a project when it is first asked, and stops it when it changes or has long been idle."""

import asyncio
import time
from typing import NamedTuple

from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.stored_state import ServerPolicy
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import status_of
from dsh_loadout.services.lsp.client import LanguageClient, Site
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.language_options import with_filled_options
from dsh_loadout.state.launcher import Caller, Launcher
from dsh_loadout.state.signals import Signal
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.rows import Health, Service
from dsh_loadout.wire.servers import Diagnosis

IDLE_SECONDS = 15 * 60


class LastRun(NamedTuple):
    """Says how a server's latest start or end went."""

    at: float | None = None
    diagnosis: Diagnosis | None = None


class LanguageServers:
    """Owns the running language servers. `changed` is sent the id of a server whose state has changed."""

    def __init__(self, inventory: Inventory, launcher: Launcher) -> None:
        self.last: dict[str, LastRun] = {}
        self.changed: Signal[str] = Signal()
        self._inventory, self._launcher = inventory, launcher
        self._clients: dict[tuple[str, Site], LanguageClient] = {}
        self._idle: dict[tuple[str, Site], asyncio.TimerHandle] = {}
        self._signatures: dict[str, object] = {}
        inventory.entries_replaced.connect(self._stop_outdated)
        inventory.switched.connect(lambda *_: self._stop_outdated())

    def stop(self, key: str, only: Site | None = None) -> None:
        for place in [place for place in self._clients if place[0] == key and only in (None, place[1])]:
            self._clients.pop(place).task.cancel()
        for place in [place for place in self._idle if place[0] == key and only in (None, place[1])]:
            self._idle.pop(place).cancel()
        if only is None:
            self._signatures.pop(key, None)
            if self.last.pop(key, None):
                self.changed.send(key)

    def sites(self, key: str) -> list[Site]:
        return [site for each, site in self._clients if each == key]

    async def client(self, entry: Entry, caller: Caller, site: Site) -> LanguageClient:
        place = entry.id, site
        if place not in self._clients:
            await self._start(entry, caller, site)
        if timer := self._idle.get(place):
            timer.cancel()
        self._idle[place] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.stop, *place)
        client = self._clients[place]
        is_new = client.capabilities is None
        await client.ready()
        if is_new:
            self._note(entry.id, None)
        return client

    def service(self, entry: Entry) -> Service:
        last = self.last.get(entry.id, LastRun())
        clients = [self._clients[entry.id, site] for site in self.sites(entry.id)]
        health: Health = "failed" if last.diagnosis else "ready" if last.at else "unchecked"
        if clients:
            health = "connecting" if all(client.capabilities is None for client in clients) else "connected"
        return Service(
            mount=entry.name,
            transport="stdio",
            health=health,
            tools=0,
            changed_tools=0,
            checked_at=last.at,
            attempt=0,
            version=int((last.at or 0) * 1000),
        )

    async def close(self) -> None:
        tasks = [client.task for client in self._clients.values()]
        for key in list(self._signatures):
            self.stop(key)
        await asyncio.gather(*tasks, return_exceptions=True)

    def _stop_outdated(self) -> None:
        for key, signature in list(self._signatures.items()):
            entry = self._inventory.entries.get(key)
            if (
                entry is None
                or status_of(entry, self._inventory.state.switches) != "on"
                or _signature(entry) != signature
            ):
                self.stop(key)

    async def _start(self, entry: Entry, caller: Caller, site: Site) -> None:
        server = parse_language_server(entry.resource.declaration, entry.id)
        self._signatures[entry.id] = _signature(entry)
        try:
            launch = await self._launcher.launch_process(
                entry, server.process, entry.resource.declaration, caller, site.root
            )
            if entry.owner == "user" or self._inventory.state.policies.get(entry.id, ServerPolicy()).override:
                server, launch = await with_filled_options(self._launcher, entry, server, launch, caller, site.root)
        except Refusal as refusal:
            self._note(entry.id, Diagnosis(refusal.problem, "", None))
            raise
        # Another caller may have started it while its secrets were being unlocked.
        if (entry.id, site) in self._clients:
            return
        self._signatures[entry.id] = _signature(entry)

        def ended(diagnosis: Diagnosis | None) -> None:
            if self._clients.get((entry.id, site)) is client:
                del self._clients[entry.id, site]
                self._note(entry.id, diagnosis)
            else:
                self.changed.send(entry.id)

        client = self._clients[entry.id, site] = LanguageClient(server, launch, site, ended)
        self.changed.send(entry.id)

    def _note(self, key: str, diagnosis: Diagnosis | None) -> None:
        self.last[key] = LastRun(time.time(), diagnosis)
        self.changed.send(key)


def _signature(entry: Entry) -> object:
    """Returns everything about a server whose change must end its process."""
    return entry.resource.declaration, entry.root
