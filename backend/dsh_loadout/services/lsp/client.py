"""Runs one language server: its process, its handshake, and requests in both directions."""

import asyncio
import itertools
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from dsh_loadout.formats.language_servers import LanguageServer
from dsh_loadout.formats.redaction import redact, redact_problem
from dsh_loadout.services.lsp.dialects import Dialect, dialect_of, initialization_options
from dsh_loadout.services.lsp.documents import Documents
from dsh_loadout.services.lsp.file_changes import Listing, file_events, survey
from dsh_loadout.services.lsp.framing import framed, read_message
from dsh_loadout.services.lsp.reports import Reports
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.services.stderr_tail import FINAL_OUTPUT_SECONDS, follow_stderr
from dsh_loadout.system.processes import GRACE_SECONDS, Child, child
from dsh_loadout.system.waiting import report_death
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.servers import Diagnosis

REQUEST_SECONDS = 60
# A message that breaks the protocol raises one of these.
_PROTOCOL_ERRORS = (
    asyncio.LimitOverrunError,
    LookupError,
    ValueError,
    RecursionError,
    TypeError,
    AttributeError,
    msgspec.DecodeError,
)
# We do not offer to watch files, though we report changes: a server would stop watching what our surveys leave out.
_CAPABILITIES = {
    "window": {"workDoneProgress": True},
    "workspace": {"configuration": True, "workspaceFolders": True},
    "textDocument": {
        "synchronization": {"didSave": True},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "diagnostic": {"dynamicRegistration": True},
        "publishDiagnostics": {"versionSupport": True},
    },
}


class Site(NamedTuple):
    """Says where a server runs: its project, and the command line of its sandbox, if any."""

    root: str
    sandbox: tuple[str, ...] = ()


class LanguageClient:
    """Talks to one language server. `ended` is called once, with the diagnosis, or with None if it was stopped."""

    def __init__(
        self, server: LanguageServer, launch: Launch, site: Site, ended: Callable[[Diagnosis | None], None]
    ) -> None:
        self.server, self.launch = server, launch
        self.root, self._sandbox = site
        self.capabilities: dict[str, Any] | None = None
        self.documents = Documents(server.languages, self.notify)
        self.reports = Reports()
        self.dialect = Dialect(self)
        # Questions take turns: each may reopen files, and some servers drop a search when another arrives.
        self.turn = asyncio.Lock()
        self._folders: dict[str, Listing] = {}
        self._calls = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._stderr = ""
        self._settled = asyncio.Event()
        self._problem: Problem | None = None
        self.task = asyncio.create_task(self._run())
        # A task that is cancelled before its first step runs none of its own code.
        self.task.add_done_callback(lambda task: ended(self._settle(task)))

    async def ready(self) -> dict[str, Any]:
        await self._settled.wait()
        if self._problem:
            raise Refusal(self._problem)
        return self.capabilities or {}

    async def request(self, method: str, params: Any, seconds: float = REQUEST_SECONDS) -> Any:
        if self._problem:
            raise Refusal(self._problem)
        call = next(self._calls)
        answer = self._waiting[call] = asyncio.get_running_loop().create_future()
        try:
            self._send(id=call, method=method, params=params)
            reply = await asyncio.wait_for(answer, seconds)
        except TimeoutError:
            self.notify("$/cancelRequest", {"id": call})
            raise Fault.TIMED_OUT.refusal(self.launch.name, seconds=f"{seconds:g}") from None
        finally:
            del self._waiting[call]
        if not reply and self._problem:
            raise Refusal(self._problem)
        if error := reply.get("error"):
            raise Fault.CALL_FAILED.refusal(self.launch.name, reason=redact(str(error), self.launch.secrets))
        return reply.get("result")

    async def report_changes(self) -> bool:
        """Tells the server what has changed on disk since it was last told. Says whether all of it could be seen."""
        folders, changes, is_whole = await asyncio.to_thread(survey, self.root, self._folders)
        if changes:
            self.documents.report(await asyncio.to_thread(file_events, changes))
            self.dialect.take_changes(changes)
        # This comes last, so that a question that is cancelled leaves its changes to the next.
        self._folders = folders
        return is_whole

    async def _run(self) -> Diagnosis:
        declaration, name, code = self.launch.declaration, self.launch.name, None
        environment = {**self.launch.environment, **declaration.env}
        tasks: list[asyncio.Task[None]] = []
        try:
            async with child(
                [declaration.command, *declaration.args],
                environment,
                self.root,
                takes_input=True,
                sandbox=self._sandbox,
            ) as process:
                self._process = process
                listening, initializing = (
                    asyncio.create_task(self._listen(process)),
                    asyncio.create_task(self._initialize()),
                )
                stderr = asyncio.create_task(follow_stderr(process.stderr, self._keep_stderr))
                tasks = [listening, initializing, stderr]
                done, _ = await asyncio.wait([listening, initializing], return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()
                await listening
                code = process.exited.result() if await process.ends_within(GRACE_SECONDS) else None
                await asyncio.wait([stderr], timeout=FINAL_OUTPUT_SECONDS)
                if code is None:
                    raise Fault.CONNECTION_LOST.refusal(name)
                raise (Fault.CRASHED if self.capabilities is None else Fault.EXITED).refusal(name, code=code)
        except Refusal as refusal:
            details = redact(self._stderr.strip(), self.launch.secrets)
            return Diagnosis(redact_problem(refusal.problem, self.launch.secrets), details, code)
        finally:
            for task in tasks:
                task.cancel()
                # Only the first failure is reported. Retrieving the others keeps asyncio from logging them.
                task.add_done_callback(lambda ending: ending.cancelled() or ending.exception())

    def _settle(self, task: asyncio.Task[Diagnosis]) -> Diagnosis | None:
        """Fails everyone who is waiting, and returns why the server has ended, or None if it was stopped."""
        name, failure = self.launch.name, None
        if not task.cancelled() and (error := task.exception()):
            failure = Diagnosis(report_death(name, error, lambda text: redact(text, self.launch.secrets)), "", None)
        elif not task.cancelled():
            failure = task.result()
        self._problem = failure.problem if failure else Fault.CONNECTION_LOST.at(name)
        self.reports.end(self._problem)
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_result({})
        self._settled.set()
        return failure

    async def _initialize(self) -> None:
        # The first survey comes before the server reads anything, so that no change falls between the two.
        await self.report_changes()
        uri = Path(self.root).as_uri()
        place = {"rootUri": uri, "workspaceFolders": [{"uri": uri, "name": os.path.basename(self.root)}]}
        hello = {
            # A server in a sandbox could not see our process, and would take that for its cue to exit.
            "processId": None,
            "capabilities": _CAPABILITIES,
            "initializationOptions": initialization_options(self.server),
        }
        reply = await self.request("initialize", place | hello, self.server.startup_seconds)
        # A program that echoes its input gets this far, by sending back our answer to our own request.
        if not (isinstance(reply, dict) and isinstance(reply.get("capabilities"), dict)):
            raise Fault.SERVER_FAILED.refusal(self.launch.name, reason=Phrase.NOT_LSP)
        self.notify("initialized", {})
        if self.server.configuration is not None:
            self.notify("workspace/didChangeConfiguration", {"settings": self.server.configuration})
        self.capabilities = reply["capabilities"]
        self.dialect = dialect_of(self)
        # It may be about to report that it is indexing.
        self.reports.worked_at = time.monotonic()
        self._settled.set()

    async def _listen(self, process: Child) -> None:
        try:
            while True:
                self._handle_message(await read_message(process.stdout, self.launch.name))
        except asyncio.IncompleteReadError:
            return
        except _PROTOCOL_ERRORS as error:
            raise Fault.SERVER_FAILED.refusal(self.launch.name, reason=Phrase.NOT_LSP) from error

    def _handle_message(self, message: dict[str, Any]) -> None:
        method, params = message.get("method"), message.get("params") or {}
        if method is None:
            if (answer := self._waiting.get(message.get("id", 0))) and not answer.done():
                answer.set_result(message)
            return
        self.reports.take(method, params)
        if "id" in message:
            is_asking = method == "workspace/configuration"
            self._send(
                id=message["id"],
                result=[self._setting(item.get("section")) for item in params["items"]] if is_asking else None,
            )
        elif method == "textDocument/publishDiagnostics":
            self.documents.take_diagnostics(params)

    def _setting(self, section: str | None) -> Any:
        """Returns a section of the configuration, or the whole configuration if it has no such section."""
        value = self.server.configuration
        for key in section.split(".") if section else ():
            if not (isinstance(value, dict) and key in value):
                return self.server.configuration
            value = value[key]
        return value

    def _keep_stderr(self, text: str) -> None:
        self._stderr = text

    def notify(self, method: str, params: Any) -> None:
        self._send(method=method, params=params)

    def _send(self, **message: Any) -> None:
        if not self._process.stdin.is_closing():
            self._process.stdin.write(framed(message))
