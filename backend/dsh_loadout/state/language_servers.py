"""Starts a language server for a project when it is first asked, and stops it when it changes or has long been idle."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.stored_state import State
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import status_of
from dsh_loadout.services.lsp.client import LanguageClient, Site
from dsh_loadout.state.mcp_servers import Caller, McpServers
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.rows import Health, Service
from dsh_loadout.wire.servers import Diagnosis

IDLE_SECONDS = 15 * 60


class LastRun(NamedTuple):
    """How a server's latest start or end went."""

    at: float | None = None
    diagnosis: Diagnosis | None = None


class LanguageServers:
    """`changed` is told the id of each one whose state has changed."""

    def __init__(self, servers: McpServers, changed: Callable[[str], None]) -> None:
        self.last: dict[str, LastRun] = {}
        self._servers, self._changed = servers, changed
        self._clients: dict[tuple[str, Site], LanguageClient] = {}
        self._idle: dict[tuple[str, Site], asyncio.TimerHandle] = {}
        self._terms: dict[str, object] = {}

    def follow(self, entries: dict[str, Entry], state: State) -> None:
        for key, terms in list(self._terms.items()):
            entry = entries.get(key)
            if entry is None or status_of(entry, state.switches) != "on" or _terms(entry) != terms:
                self.stop(key)

    def stop(self, key: str, only: Site | None = None) -> None:
        for place in [place for place in self._clients if place[0] == key and only in (None, place[1])]:
            self._clients.pop(place).task.cancel()
        if only is None:
            self._terms.pop(key, None)
            if self.last.pop(key, None):
                self._changed(key)

    def sites(self, key: str) -> list[Site]:
        return [site for each, site in self._clients if each == key]

    async def client(self, entry: Entry, caller: Caller, site: Site) -> LanguageClient:
        place = entry.id, site
        if place not in self._clients:
            self._start(entry, caller, site)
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
        return Service(entry.name, "stdio", health, 0, 0, last.at, 0, int((last.at or 0) * 1000))

    async def close(self) -> None:
        tasks = [client.task for client in self._clients.values()]
        for key in list(self._terms):
            self.stop(key)
        await asyncio.gather(*tasks, return_exceptions=True)

    def _start(self, entry: Entry, caller: Caller, site: Site) -> None:
        server = parse_language_server(entry.resource.declaration, entry.id)
        self._terms[entry.id] = _terms(entry)
        try:
            launch = self._servers.launch_process(entry, server.process, entry.resource.declaration, caller, site.root)
        except Refusal as refusal:
            self._note(entry.id, Diagnosis(refusal.problem, "", None))
            raise

        def ended(diagnosis: Diagnosis | None) -> None:
            if self._clients.get((entry.id, site)) is client:
                del self._clients[entry.id, site]
                self._note(entry.id, diagnosis)
            else:
                self._changed(entry.id)

        client = self._clients[entry.id, site] = LanguageClient(server, launch, site, ended)
        self._changed(entry.id)

    def _note(self, key: str, diagnosis: Diagnosis | None) -> None:
        self.last[key] = LastRun(time.time(), diagnosis)
        self._changed(key)


def servers_by_extension(entries: Iterable[Entry]) -> dict[str, Entry]:
    """Which server gets each extension: the first that wants it."""
    winners: dict[str, Entry] = {}
    for entry in entries:
        with contextlib.suppress(Refusal):
            if entry.resource.kind == "lsp":
                winners = (
                    dict.fromkeys(parse_language_server(entry.resource.declaration, "").languages, entry) | winners
                )
    return winners


def _terms(entry: Entry) -> object:
    return entry.resource.declaration, entry.root
