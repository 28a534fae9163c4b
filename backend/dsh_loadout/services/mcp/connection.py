"""Runs one connection to one MCP server, from its start to its end."""

import asyncio
import contextlib
import math
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError, types
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError
from msgspec.structs import replace
from pydantic import BaseModel

from dsh_loadout import __version__
from dsh_loadout.formats.redaction import redact
from dsh_loadout.services.mcp.diagnosis import Evidence, causes_of, diagnose
from dsh_loadout.services.mcp.listing import keep_raw_pages, read_listing
from dsh_loadout.services.mcp.model import ConnectionMode, Launch, Listing, SessionForgotten, Unreachable
from dsh_loadout.services.mcp.oauth import Grants
from dsh_loadout.services.mcp.remote import remote_streams, statuses
from dsh_loadout.services.mcp.stdio import stdio_streams
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Diagnosis, Json

# The modes to try, in order. Some old servers hang or exit when asked for a newer protocol, so stdio tries that last.
_MODES: dict[str, list[ConnectionMode]] = {
    "stdio": [("stdio", "legacy"), ("stdio", "auto")],
    "http": [("http", "auto"), ("sse", "legacy")],
    "sse": [("sse", "legacy"), ("http", "auto")],
}
# Another mode may get past these faults. Nothing gets past a refused connection or a crash.
_WORTH_ANOTHER_MODE = (Fault.WRONG_TRANSPORT, Fault.HTTP_404, Fault.SERVER_FAILED)
_FORGOTTEN_SESSION = (400, 404)
CLOSING_SECONDS = 2
SUBSCRIBE_SECONDS = 1
# A server that announces changes without pause is listed no more often than this.
RELIST_SECONDS = 0.2

_REQUESTS: dict[str, Callable[[Client, Json], Awaitable[BaseModel]]] = {
    "tools/call": lambda client, params: client.call_tool(params["name"], params.get("arguments")),
    "prompts/get": lambda client, params: client.get_prompt(params["name"], params.get("arguments")),
    "resources/list": lambda client, params: client.list_resources(cursor=params.get("cursor")),
    "resources/templates/list": lambda client, params: client.list_resource_templates(cursor=params.get("cursor")),
    "resources/read": lambda client, params: client.read_resource(params["uri"]),
}


class Connection:
    """Holds one connection.

    `run` owns the SDK's contexts, which must be entered and left by one task and never cancelled from outside.
    """

    def __init__(
        self, launch: Launch, grants: Grants, known_mode: ConnectionMode | None, listed: Callable[[Listing], None]
    ) -> None:
        self.launch = launch
        self.evidence = Evidence(secrets=list(launch.secrets))
        self._grants, self._listed = grants, listed
        self._modes = sorted(_MODES[launch.declaration.transport], key=lambda mode: mode != known_mode)
        self._client: Client | None = None
        self._protocol = ""
        self._scope = anyio.CancelScope()
        self._wake = asyncio.Event()
        self._ended: asyncio.Future[Diagnosis | None] = asyncio.get_running_loop().create_future()
        self._is_stopped = self._is_lost = False
        self._error: BaseException | None = None

    @property
    def is_open(self) -> bool:
        return self._client is not None and not (self._is_stopped or self._is_lost)

    async def run(self) -> Diagnosis | None:
        """Returns when the conversation is over: None if it was stopped, and otherwise why."""
        deadline = anyio.current_time() + self.launch.startup_seconds
        first: Diagnosis | None = None
        for mode in self._modes:
            self.evidence, self._is_lost, self._error = Evidence(secrets=self.evidence.secrets), False, None
            await self._attempt(mode, deadline)
            diagnosis = None if self._is_stopped else self._diagnose(self._error)
            # When no mode works, what went wrong with the declared one is what the user needs to hear.
            if diagnosis is None or self.evidence.was_connected or diagnosis.problem.code is Fault.SIGN_IN_NEEDED:
                first = diagnosis
                break
            first = first or diagnosis
            if diagnosis.problem.code not in _WORTH_ANOTHER_MODE:
                break
        self._ended.set_result(first)
        return first

    def stop(self) -> None:
        self._is_stopped = True
        self._wind_up()

    def list_again(self) -> None:
        self._wake.set()

    async def request(self, method: str, params: Json, seconds: float) -> Json:
        """Sends a request and returns its result. Cancelling it tells the server to stop the work."""
        assert self._client
        failed: list[int] = []
        statuses.set(failed)
        name = self.launch.name
        try:
            async with asyncio.timeout(seconds):
                result = await _REQUESTS[method](self._client, params)
        except (TimeoutError, RequestTimeoutError):
            raise Fault.TIMED_OUT.refusal(name, seconds=f"{seconds:g}") from None
        except KeyError as error:
            raise Fault.MISSING_FIELD.refusal(name, field=error.args[0]) from None
        except Exception as error:
            raise await self._explain(error, failed[-1] if failed else None) from None
        return result.model_dump(by_alias=True, exclude_none=True, mode="json")

    async def _explain(self, error: Exception, status: int | None) -> Exception:
        forgotten = status in _FORGOTTEN_SESSION and not self._is_stateless()
        if forgotten or status == 401 or isinstance(error, ConnectionClosedError | OAuthError | httpx2.HTTPError):
            self._note(error)
            self.evidence.status = None if forgotten else status
            self._lose()
            lost = Diagnosis(Fault.CONNECTION_LOST.at(self.launch.name), "", None)
            ending = await asyncio.shield(self._ended)
            return (SessionForgotten if forgotten else Unreachable)(ending or lost)
        if status and status not in _FORGOTTEN_SESSION:
            evidence = Evidence(status=status, was_connected=True, secrets=self.evidence.secrets)
            return Unreachable(diagnose(self.launch.name, self.launch.declaration, error, evidence))
        return Fault.CALL_FAILED.refusal(self.launch.name, reason=redact(str(error), self.evidence.secrets))

    def _is_stateless(self) -> bool:
        """Says whether the protocol has no sessions. From 2026 it has none, and 400 and 404 are ordinary errors."""
        return self._protocol >= "2026"

    async def _attempt(self, mode: ConnectionMode, deadline: float) -> None:
        self._scope = anyio.CancelScope(deadline=deadline)
        if self._is_stopped:
            return
        try:
            if mode[0] == "stdio":
                # Outside the scope, so that the process is given its time to end.
                async with stdio_streams(self.launch, self.evidence, self._lose) as streams:
                    with self._scope:
                        await self._run_client(contextlib.nullcontext(streams), mode)
            else:
                with self._scope:
                    auth = await self._grants.auth(self.launch)
                    await self._run_client(remote_streams(self.launch, mode[0], auth, self.evidence, self._lose), mode)
        except Exception as error:
            self._note(error)
        finally:
            self._client = None
        if self._scope.cancelled_caught and not (self._is_lost or self.evidence.was_connected):
            self.evidence.timed_out_after = self.launch.startup_seconds

    async def _run_client(self, transport: Any, mode: ConnectionMode) -> None:
        client = Client(
            transport,
            mode=mode[1],
            client_info=types.Implementation(name="dsh-loadout", version=__version__),
            list_roots_callback=self._list_roots if self.launch.roots else None,
            message_handler=self._handle_message,
            middleware=[keep_raw_pages],
            cache=None,
            # The harness checks a result against its tool's schema.
            validate_tool_results=False,
        )
        async with client, anyio.create_task_group() as tasks:
            self._protocol = client.protocol_version
            subscribed = asyncio.Event()
            tasks.start_soon(self._subscribe, client, subscribed)
            with anyio.move_on_after(SUBSCRIBE_SECONDS):
                await subscribed.wait()
            self._wake.clear()
            listing = await self._list(client, mode)
            # Many servers add tools just after the handshake. A check that ends at once should have those too.
            if self._wake.is_set():
                self._wake.clear()
                listing = await self._list(client, mode)
            self._scope.deadline = math.inf
            self._client, self.evidence.was_connected, self.evidence.status = client, True, None
            self._listed(listing)
            while await self._wake.wait() and self.is_open:
                self._wake.clear()
                with anyio.fail_after(self.launch.startup_seconds):
                    self._listed(await self._list(client, mode))
                await asyncio.sleep(RELIST_SECONDS)
            tasks.cancel_scope.cancel()

    async def _list(self, client: Client, mode: ConnectionMode) -> Listing:
        name, evidence = self.launch.name, self.evidence
        listing = await read_listing(client, name, mode)
        warnings = [Fault.NOISE.at(name, line=redact(evidence.noise, evidence.secrets))] if evidence.noise else []
        if mode[0] != self.launch.declaration.transport:
            warnings.append(Fault.OTHER_TRANSPORT.at(name, transport=mode[0]))
        return replace(listing, warnings=listing.warnings + warnings)

    async def _list_roots(self, context: object) -> types.ListRootsResult:
        roots = [{"uri": Path(folder).as_uri(), "name": Path(folder).name} for folder in self.launch.roots]
        return types.ListRootsResult.model_validate({"roots": roots})

    async def _handle_message(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification | types.PromptListChangedNotification):
            self._wake.set()

    async def _subscribe(self, client: Client, subscribed: asyncio.Event) -> None:
        """Subscribes to list changes, which the new protocol announces only to a client that has asked."""
        with contextlib.suppress(ListenNotSupportedError, SubscriptionLost, MCPError):
            async with client.listen(tools_list_changed=True, prompts_list_changed=True) as changes:
                subscribed.set()
                async for _ in changes:
                    self._wake.set()
        subscribed.set()

    def _note(self, error: BaseException) -> None:
        self._error = self._error or error
        for cause in causes_of(error):
            if isinstance(cause, AuthorizationRequiredError):
                self._grants.challenged(self.launch, cause)

    def _lose(self) -> None:
        self._is_lost = True
        self._wind_up()

    def _wind_up(self) -> None:
        self._wake.set()
        # A timer calls this, outside any task, where anyio cannot tell the time.
        self._scope.deadline = asyncio.get_running_loop().time() + (CLOSING_SECONDS if self._client else 0)

    def _diagnose(self, error: BaseException | None) -> Diagnosis:
        return diagnose(self.launch.name, self.launch.declaration, error, self.evidence)
