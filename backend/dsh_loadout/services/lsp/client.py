"""One running language server: its framing, its handshake, and the files that it has been shown."""

import asyncio
import contextlib
import itertools
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

import msgspec

from dsh_loadout.formats.language_servers import LanguageServer
from dsh_loadout.formats.redaction import redact, redact_problem
from dsh_loadout.services.mcp.diagnosis import oversized
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.system.limits import MESSAGE_BYTES
from dsh_loadout.system.processes import Child, child
from dsh_loadout.system.reading import read_text
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.servers import Diagnosis

REQUEST_SECONDS = 60
STDERR_BYTES = 8 * 1024
OPEN_FILES = 50
_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_CAPABILITIES = {
    "workspace": {"configuration": True, "workspaceFolders": True},
    "textDocument": {
        "synchronization": {"didSave": True},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "publishDiagnostics": {"versionSupport": True},
    },
}


class Site(NamedTuple):
    """Where a server runs: its project, and the command line of the sandbox that it is in, if any."""

    root: str
    sandbox: tuple[str, ...] = ()


class Client:
    """`ended` is told once, with the reason unless it was stopped. `diagnostics` has only those of the current text."""

    def __init__(
        self, server: LanguageServer, launch: Launch, site: Site, ended: Callable[[Diagnosis | None], None]
    ) -> None:
        self.server, self.launch = server, launch
        self.root, self._sandbox = site
        self.capabilities: dict[str, Any] | None = None
        self.diagnostics: dict[str, list[Any]] = {}
        self.published = asyncio.Event()
        self._texts: dict[str, tuple[int, str]] = {}
        self._calls, self._versions = itertools.count(1), itertools.count(1)
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._stderr = b""
        self._settled = asyncio.Event()
        self._problem: Problem | None = None
        self.task = asyncio.create_task(self._run(ended))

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
            self._send(method="$/cancelRequest", params={"id": call})
            raise Fault.TIMED_OUT.refusal(self.launch.name, seconds=f"{seconds:g}") from None
        finally:
            del self._waiting[call]
        if not reply and self._problem:
            raise Refusal(self._problem)
        if error := reply.get("error"):
            raise Fault.CALL_FAILED.refusal(self.launch.name, reason=redact(str(error), self.launch.secrets))
        return reply.get("result")

    def show(self, path: str) -> str:
        """Opens a file and returns its text. Every file that is open is brought up to date with the disk."""
        wanted = read_text(path)
        for other in [each for each in self._texts if each != path]:
            try:
                self._update(other, read_text(other) if len(self._texts) <= OPEN_FILES else None)
            except Refusal:
                self._update(other, None)
        self._update(path, wanted)
        return wanted

    def _update(self, path: str, text: str | None) -> None:
        document, known = {"uri": Path(path).as_uri()}, self._texts.get(path)
        if known and known[1] == text:
            return
        self.diagnostics.pop(path, None)
        if text is None:
            del self._texts[path]
            self._send(method="textDocument/didClose", params={"textDocument": document})
            return
        self._texts[path] = next(self._versions), text
        versioned = document | {"version": self._texts[path][0]}
        if known:
            self._send(
                method="textDocument/didChange", params={"textDocument": versioned, "contentChanges": [{"text": text}]}
            )
            self._send(method="textDocument/didSave", params={"textDocument": document})
        else:
            language = self.server.languages[os.path.splitext(path)[1].lower()]
            self._send(
                method="textDocument/didOpen",
                params={"textDocument": versioned | {"languageId": language, "text": text}},
            )

    async def _run(self, ended: Callable[[Diagnosis | None], None]) -> None:
        declaration, name, code, failure = self.launch.declaration, self.launch.name, None, None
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
                tasks = [
                    asyncio.create_task(work)
                    for work in (self._listen(process), self._keep_stderr(process), self._greet())
                ]
                done, _ = await asyncio.wait([tasks[0], tasks[2]], return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()
                await tasks[0]
                code = process.exited.result() if await process.ends_within(1) else None
                await asyncio.wait([tasks[1]], timeout=0.2)
                if code is None:
                    raise Fault.CONNECTION_LOST.refusal(name)
                raise (Fault.CRASHED if self.capabilities is None else Fault.EXITED).refusal(name, code=code)
        except Refusal as refusal:
            details = redact(self._stderr.decode(errors="replace").strip(), self.launch.secrets)
            failure = Diagnosis(redact_problem(refusal.problem, self.launch.secrets), details, code)
        finally:
            self._problem = failure.problem if failure else Fault.CONNECTION_LOST.at(name)
            for task in tasks:
                task.cancel()
                # Only the first failure is news.
                task.add_done_callback(lambda ending: ending.cancelled() or ending.exception())
            for answer in self._waiting.values():
                if not answer.done():
                    answer.set_result({})
            self._settled.set()
            ended(failure)

    async def _greet(self) -> None:
        uri = Path(self.root).as_uri()
        place = {"rootUri": uri, "workspaceFolders": [{"uri": uri, "name": os.path.basename(self.root)}]}
        hello = {
            # A server in a sandbox could not see our process, and would take that for its cue to exit.
            "processId": None,
            "capabilities": _CAPABILITIES,
            "initializationOptions": self.server.initialization_options or {},
        }
        reply = await self.request("initialize", place | hello, self.server.startup_seconds)
        self._send(method="initialized", params={})
        if self.server.configuration is not None:
            self._send(method="workspace/didChangeConfiguration", params={"settings": self.server.configuration})
        self.capabilities = reply.get("capabilities", {}) if isinstance(reply, dict) else {}
        self._settled.set()

    async def _listen(self, process: Child) -> None:
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                try:
                    header = await process.stdout.readuntil(b"\r\n\r\n")
                    length = int(_LENGTH.findall(header)[-1])
                    if length > MESSAGE_BYTES:
                        raise Refusal(oversized(self.launch.name))
                    self._hear(msgspec.json.decode(await process.stdout.readexactly(length), type=dict[str, Any]))
                except (
                    asyncio.LimitOverrunError,
                    LookupError,
                    msgspec.DecodeError,
                    ValueError,
                    RecursionError,
                    TypeError,
                    AttributeError,
                ) as error:
                    raise Fault.SERVER_FAILED.refusal(
                        self.launch.name, reason="it does not speak the language server protocol."
                    ) from error

    def _hear(self, message: dict[str, Any]) -> None:
        method, params = message.get("method"), message.get("params") or {}
        if method is None:
            if (answer := self._waiting.get(message.get("id", 0))) and not answer.done():
                answer.set_result(message)
        elif "id" in message:
            is_asking = method == "workspace/configuration"
            self._send(
                id=message["id"],
                result=[self._setting(item.get("section")) for item in params["items"]] if is_asking else None,
            )
        elif method == "textDocument/publishDiagnostics":
            path = path_of(params["uri"])
            if path in self._texts and params.get("version") in (None, self._texts[path][0]):
                self.diagnostics[path] = params["diagnostics"]
                self.published.set()

    def _setting(self, section: str | None) -> Any:
        """A configuration that has no such section is taken to be that section."""
        value = self.server.configuration
        for key in section.split(".") if section else ():
            if not (isinstance(value, dict) and key in value):
                return self.server.configuration
            value = value[key]
        return value

    async def _keep_stderr(self, process: Child) -> None:
        while chunk := await process.stderr.read(STDERR_BYTES):
            self._stderr = (self._stderr + chunk)[-STDERR_BYTES:]

    def _send(self, **message: Any) -> None:
        body = msgspec.json.encode({"jsonrpc": "2.0", **message})
        if not self._process.stdin.is_closing():
            self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))


def path_of(uri: str) -> str:
    return url2pathname(urlsplit(uri).path) if uri.startswith("file:") else uri
