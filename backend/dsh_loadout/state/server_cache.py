"""Keeps what was learned when a server was last reached. The cache outlasts the daemon, so sessions need not wait."""

import time
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import mask_everywhere
from dsh_loadout.services.mcp.model import ConnectionMode, Launch, Listing, Tool
from dsh_loadout.services.mcp.pool import Observer
from dsh_loadout.system.caches import read_cache, write_cache
from dsh_loadout.wire.servers import Diagnosis

# Names and schemas must stay exactly as the server has them.
_PROSE = frozenset({"description", "instructions", "software"})


class CachedServer(Struct, frozen=True, kw_only=True):
    """Holds the `listing` and `diagnosis` of the declaration with this `revision`.

    `accepted` has the digest of each tool as the user last accepted it, or as it was first seen.
    """

    revision: str = ""
    listing: Listing | None = None
    listed_at: float | None = None
    diagnosis: Diagnosis | None = None
    checked_at: float | None = None
    accepted: dict[str, str] = {}


class ServerCache(Observer):
    """Follows one server. Each change raises `version` and calls `changed`."""

    def __init__(self, file: Path, changed: Callable[[], None]) -> None:
        self.file = file
        self.version = 0
        self._changed = changed
        self._adopt(read_cache(file, CachedServer, CachedServer()))

    def expect(self, revision: str) -> None:
        if revision != self.known.revision:
            self._adopt(CachedServer(revision=revision, accepted=self.known.accepted))

    def known_mode(self) -> ConnectionMode | None:
        return self.known.listing.way if self.known.listing else None

    def listed(self, listing: Listing, launch: Launch) -> None:
        # A server may repeat its secret in its own description, which goes to pages, to disk and to the model.
        listing = msgspec.convert(mask_everywhere(msgspec.to_builtins(listing), launch.secrets, _PROSE), Listing)
        if listing == self.known.listing:
            listing = self.known.listing
        accepted = {tool.name: _fingerprint(tool) for tool in listing.tools} | self.known.accepted
        now = time.time()
        self._store(
            CachedServer(
                revision=self.known.revision,
                listing=listing,
                listed_at=now,
                diagnosis=None,
                checked_at=now,
                accepted=accepted,
            )
        )

    def failed(self, diagnosis: Diagnosis) -> None:
        self._store(replace(self.known, diagnosis=diagnosis, checked_at=time.time()))

    def accept_tools(self) -> None:
        tools = self.known.listing.tools if self.known.listing else []
        self._store(replace(self.known, accepted={tool.name: _fingerprint(tool) for tool in tools}))

    def changed(self) -> None:
        self.version += 1
        self._changed()

    def _store(self, known: CachedServer) -> None:
        self._adopt(known)
        write_cache(self.file, known)
        self.changed()

    def _adopt(self, known: CachedServer) -> None:
        self.known = known
        self.version += 1
        tools = known.listing.tools if known.listing else []
        self.changed_tools = {tool.name for tool in tools if known.accepted.get(tool.name) != _fingerprint(tool)}


def _fingerprint(tool: Tool) -> str:
    return digest([tool.description, tool.input_schema, tool.read_only])
