"""Brings a server up to date before a question, and gets its diagnostics.

The protocol has no way to ask whether a server has caught up. `Dialect` does what it allows, and subclasses use what
two popular servers offer in its place. A `doubt` is a reason why an answer may be incomplete, in words for the model.
"""

import contextlib
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from dsh_loadout.formats.language_servers import LanguageServer
from dsh_loadout.services.lsp.documents import OPEN_FILES, Documents
from dsh_loadout.services.lsp.file_changes import PACKAGE_FOLDERS, Change
from dsh_loadout.services.lsp.reports import Reports
from dsh_loadout.wire.problems import Refusal

# This counts from when the work began, so that work without end delays only the first questions.
INDEXING_SECONDS = 30
DIAGNOSTICS_SECONDS = 10
# A server may publish in several rounds, the first of them empty, and may pause between two pieces of work.
QUIET_SECONDS = 0.7
ROUND_TRIP_SECONDS = 5

STILL_INDEXING = "the server has not said that it has finished reading the project. Ask again later."
NO_PROJECT_FILE = "no tsconfig.json or jsconfig.json includes this file, so only open files and their imports count."

_TSSERVER_REQUEST = "typescript.tsserverRequest"
_TSSERVER_CHECKS = ("syntacticDiagnosticsSync", "semanticDiagnosticsSync", "suggestionDiagnosticsSync")
_TSSERVER_SEVERITIES = {"warning": 2, "suggestion": 4}
_TSSERVER_SOURCE = re.compile(r"\.([cm]?[jt]s|[jt]sx)$")


class Peer(Protocol):
    server: LanguageServer
    capabilities: dict[str, Any] | None
    documents: Documents
    reports: Reports

    async def request(self, method: str, params: Any, seconds: float = ...) -> Any: ...

    def notify(self, method: str, params: Any) -> None: ...


class Dialect:
    """Waits for the progress that a server reports, and pulls diagnostics or waits for them to be published."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer

    def take_changes(self, changes: dict[str, Change]) -> None:
        """Notes what the server has just been told of. The work is left to `catch_up`, which may be cancelled."""

    async def catch_up(self, path: str, *, is_search: bool) -> list[str]:
        """Waits until the server can answer about an open file, and returns the doubts that remain."""
        reports = self._peer.reports
        deadline = time.monotonic() + INDEXING_SECONDS
        while True:
            began = max(reports.working.values(), default=None)
            until = reports.worked_at + QUIET_SECONDS if began is None else began + INDEXING_SECONDS
            if (seconds := min(until, deadline) - time.monotonic()) <= 0:
                return [STILL_INDEXING] * bool(reports.working)
            await self._peer.reports.hear(seconds)

    def work_begun(self) -> int:
        """Counts the pieces of work that could have spoilt an answer that was given meanwhile."""
        return self._peer.reports.begun

    async def diagnostics(self, path: str) -> list[Any] | None:
        """Returns None if the server says nothing about the file."""
        documents = self._peer.documents
        if not self._can_pull() and documents.is_outdated(path):
            # Many servers publish only what differs from last time, but every one publishes for a file that it opens.
            text = documents.close(path)
            await self._round_trip()
            documents.update(path, text)
        deadline = time.monotonic() + DIAGNOSTICS_SECONDS
        while not self._can_pull():
            published = documents.diagnostics.get(path)
            until = min(deadline, published.at + QUIET_SECONDS) if published else deadline
            if (seconds := until - time.monotonic()) <= 0:
                return published.items if published else None
            await self._peer.reports.hear(seconds)
        report = await self._peer.request("textDocument/diagnostic", {"textDocument": {"uri": Path(path).as_uri()}})
        return list((report or {}).get("items", []))

    def _can_pull(self) -> bool:
        is_declared = (self._peer.capabilities or {}).get("diagnosticProvider") not in (None, False)
        return is_declared or "textDocument/diagnostic" in self._peer.reports.registered.values()

    async def _round_trip(self) -> None:
        """Lets the server get through what it has been sent. The protocol has it refuse a request of this form."""
        with contextlib.suppress(Refusal):
            await self._peer.request("$/roundTrip", {}, ROUND_TRIP_SECONDS)


class Pyright(Dialect):
    """Lists a project's files on a timer, reports no progress for that, and says in its log when it has finished."""

    def __init__(self, peer: Peer) -> None:
        super().__init__(peer)
        self._must_list, self._listing_since = False, time.monotonic()

    def take_changes(self, changes: dict[str, Change]) -> None:
        self._must_list |= _alter_project(
            changes, lambda path: path.endswith((".py", ".pyi")), ("pyrightconfig.json", "pyproject.toml", "py.typed")
        )

    async def catch_up(self, path: str, *, is_search: bool) -> list[str]:
        peer = self._peer
        if self._must_list:
            # It lists again only for a file that its settings include, but always when it is given its settings.
            await self._round_trip()
            peer.reports.has_listed_files, self._must_list, self._listing_since = False, False, time.monotonic()
            peer.notify("workspace/didChangeConfiguration", {"settings": peer.server.configuration})
        while not peer.reports.has_listed_files:
            if (seconds := self._listing_since + INDEXING_SECONDS - time.monotonic()) <= 0:
                return [STILL_INDEXING]
            await self._peer.reports.hear(seconds)
        return []

    def work_begun(self) -> int:
        return 0


class TypeScript(Dialect):
    """Ignores what it is told of files, and watches them itself, late. It passes requests on to `tsserver`."""

    def __init__(self, peer: Peer) -> None:
        super().__init__(peer)
        self._must_reload, self._edited = False, set[str]()

    def take_changes(self, changes: dict[str, Change]) -> None:
        self._edited |= set(filter(_TSSERVER_SOURCE.search, changes))
        self._must_reload |= _alter_project(changes, _TSSERVER_SOURCE.search, (".json",))

    async def catch_up(self, path: str, *, is_search: bool) -> list[str]:
        show = self._peer.documents.show_briefly
        # Reloading reads the whole project again, so a few edited files are shown one by one instead.
        if self._must_reload or len(self._edited) > OPEN_FILES or not all(map(show, self._edited)):
            await self._ask("reloadProjects", {})
        self._must_reload, self._edited = False, set()
        # This is answered only once the file's project has loaded.
        project = await self._ask("projectInfo", {"file": path, "needFileNameList": False})
        is_loose = not (project or {}).get("configFileName", "").endswith(".json")
        return [NO_PROJECT_FILE] * (is_search and is_loose)

    def work_begun(self) -> int:
        return 0

    async def diagnostics(self, path: str) -> list[Any] | None:
        checks = [await self._ask(check, {"file": path}) for check in _TSSERVER_CHECKS]
        if None in checks:
            return None
        return [
            {
                "range": {"start": {"line": item["start"]["line"] - 1, "character": item["start"]["offset"] - 1}},
                "severity": _TSSERVER_SEVERITIES.get(item["category"], 1),
                "message": item["text"],
            }
            for items in checks
            for item in items
            if item.get("code") not in self._ignored_codes()
        ]

    def _ignored_codes(self) -> Any:
        match self._peer.server.configuration:
            case {"diagnostics": {"ignoredCodes": list(codes)}}:
                return codes
        return []

    async def _ask(self, command: str, arguments: dict[str, Any]) -> Any:
        request = {"command": _TSSERVER_REQUEST, "arguments": [command, arguments]}
        return (await self._peer.request("workspace/executeCommand", request) or {}).get("body")


def dialect_of(peer: Peer) -> Dialect:
    """Recognises a server that has answered the handshake by what it has said, whatever its command is called."""
    match peer.capabilities:
        case {"executeCommandProvider": {"commands": list(commands)}} if _TSSERVER_REQUEST in commands:
            return TypeScript(peer)
    return Pyright(peer) if peer.reports.is_pyright else Dialect(peer)


def initialization_options(server: LanguageServer) -> Any:
    """Returns the declared options, with TypeScript's second server off: it answers early, from one file alone."""
    options = server.initialization_options or {}
    is_typescript = any("typescript-language-server" in word for word in (server.process.command, *server.process.args))
    if is_typescript and isinstance(options, dict) and isinstance(tsserver := options.get("tsserver", {}), dict):
        return options | {"tsserver": {"useSyntaxServer": "never"} | tsserver}
    return options


def _alter_project(changes: dict[str, Change], is_source: Callable[[str], object], settings: tuple[str, ...]) -> bool:
    """Says whether changes go beyond the text of source files: to which there are, to settings or to packages."""
    return any(
        (change is not Change.CHANGED and is_source(path))
        or path.endswith(settings)
        or os.path.basename(path) in PACKAGE_FOLDERS
        for path, change in changes.items()
    )
