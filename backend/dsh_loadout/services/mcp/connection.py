"""Runs one connection to one MCP server, from its start to its end."""

import asyncio
import contextlib
import math
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import anyio
import httpx2
import msgspec
from mcp import Client, MCPError, types
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError
from msgspec.structs import replace
from pydantic import BaseModel

from dsh_loadout import __version__
from dsh_loadout.formats.redaction import mask_everywhere, redact
from dsh_loadout.services.mcp.diagnosis import Evidence, causes_of, diagnose
from dsh_loadout.services.mcp.envelopes import TOO_LARGE, UNREADABLE
from dsh_loadout.services.mcp.listing import keep_raw_pages, read_listing
from dsh_loadout.services.mcp.model import ConnectionMode, Launch, Listing, SessionForgotten, Unreachable
from dsh_loadout.services.mcp.oauth import Grants
from dsh_loadout.services.mcp.remote import remote_streams, statuses
from dsh_loadout.services.mcp.resending import PING_SECONDS
from dsh_loadout.services.mcp.results import mend_results
from dsh_loadout.services.mcp.stdio import stdio_streams
from dsh_loadout.system.limits import MESSAGE_BYTES, in_mib
from dsh_loadout.system.waiting import report_death
from dsh_loadout.wire.problems import Fault, Problem
from dsh_loadout.wire.servers import Diagnosis, Json

# The modes to try, in order. Some old servers hang or exit when asked for a newer protocol, so stdio tries that last.
_MODES: dict[str, list[ConnectionMode]] = {
    "stdio": [("stdio", "legacy"), ("stdio", "auto")],
    "http": [("http", "auto"), ("sse", "legacy")],
    "sse": [("sse", "legacy"), ("http", "auto")],
}
# Another mode may get past these faults. Nothing gets past a refused connection or a crash.
_WORTH_ANOTHER_MODE = (Fault.WRONG_TRANSPORT, Fault.HTTP_404, Fault.SERVER_FAILED)
# The protocol says 404 for a session that the server does not know. Many servers say 400.
_FORGOTTEN_SESSION = (400, 404)
CLOSING_SECONDS = 2
SUBSCRIBE_SECONDS = 1
# Names, and the structure of a schema, must stay exactly as the server has them.
_WORDED = {"description", "instructions", "software", "title", "default", "examples", "example", "const", "enum"}
# A server that announces changes without pause is listed no more often than this.
RELIST_SECONDS = 0.2

_REQUESTS: dict[str, Callable[[Client, Json], Awaitable[BaseModel]]] = {
    "tools/call": lambda client, params: client.call_tool(
        params["name"], params.get("arguments"), progress_callback=_ignore_progress
    ),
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
        self._is_stopped = self._is_lost = self._was_used = False
        self._error: BaseException | None = None

    @property
    def is_open(self) -> bool:
        return self._client is not None and not (self._is_stopped or self._is_lost)

    async def run(self) -> Diagnosis | None:
        """Returns when the conversation is over: None if it was stopped, and otherwise why."""
        ending: Diagnosis | None = None
        try:
            ending = await self._try_modes()
        except Exception as error:
            ending = Diagnosis(self._report_death(error), "", None)
        finally:
            self._ended.set_result(ending)
        return ending

    def stop(self) -> None:
        self._is_stopped = True
        self._wind_up()

    def list_again(self) -> None:
        self._wake.set()

    async def request(self, method: str, params: Json, seconds: float) -> Json:
        """Sends a request and returns its result. Cancelling it tells the server to stop the work.

        It raises `SessionForgotten`, which invites a second try, only if the server has certainly not acted.
        """
        client = self._client
        assert client
        was_used, self._was_used = self._was_used, True
        if was_used and self.evidence.is_session_in_doubt:
            if await self._is_forgotten():
                raise SessionForgotten(await self._give_up(None))
            self.evidence.is_session_in_doubt = False
        failed: list[int] = []
        statuses.set(failed)
        name = self.launch.name
        try:
            async with asyncio.timeout(seconds):
                result = await _REQUESTS[method](client, params)
        except (TimeoutError, RequestTimeoutError):
            raise Fault.TIMED_OUT.refusal(name, seconds=f"{seconds:g}") from None
        except KeyError as error:
            raise Fault.MISSING_FIELD.refusal(name, field=error.args[0]) from None
        except Exception as error:
            raise await self._explain(error, failed[-1] if failed else None) from None
        return result.model_dump(by_alias=True, exclude_none=True, mode="json")

    async def _explain(self, error: Exception, status: int | None) -> Exception:
        name, secrets = self.launch.name, self.evidence.secrets
        if status in _FORGOTTEN_SESSION and await self._is_forgotten():
            self._note(error)
            # Only a 404 to a request with a session id says that the request was ignored.
            return (SessionForgotten if isinstance(error, SessionNotFoundError) else Unreachable)(
                await self._give_up(None)
            )
        if status == 401 or isinstance(error, ConnectionClosedError | OAuthError | httpx2.HTTPError):
            self._note(error)
            return Unreachable(await self._give_up(status))
        if _has_code(error, TOO_LARGE):
            return Fault.RESULT_TOO_LARGE.refusal(name, limit=in_mib(MESSAGE_BYTES))
        if _has_code(error, UNREADABLE):
            return Fault.BAD_REPLY.refusal(name)
        if status and status not in _FORGOTTEN_SESSION:
            evidence = Evidence(status=status, was_connected=True, secrets=secrets)
            return Unreachable(diagnose(name, self.launch.declaration, error, evidence))
        return Fault.CALL_FAILED.refusal(name, reason=redact(str(error), secrets))

    async def _is_forgotten(self) -> bool:
        """Asks the server whether it has lost our session, by a request that does nothing."""
        if not self.evidence.has_session or self._is_stateless():
            return False
        if not (self._client and self.is_open):
            return True
        failed: list[int] = []
        statuses.set(failed)
        with contextlib.suppress(Exception):
            async with asyncio.timeout(PING_SECONDS):
                await self._client.session.send_ping()
        return not self.is_open or any(status in _FORGOTTEN_SESSION for status in failed)

    async def _give_up(self, status: int | None) -> Diagnosis:
        """Ends the connection, and returns why it has ended."""
        self.evidence.status = status
        self._lose(None)
        return await asyncio.shield(self._ended) or Diagnosis(Fault.CONNECTION_LOST.at(self.launch.name), "", None)

    def _is_stateless(self) -> bool:
        """Says whether the protocol has no sessions. From 2026 it has none, and 400 and 404 are ordinary errors."""
        return self._protocol >= "2026"

    def given(self) -> list[str]:
        """Returns the secrets that the server was given, with each access token that has been sent."""
        return [*self.launch.given, *self.evidence.secrets[len(self.launch.secrets) :]]

    def _masked(self, listing: Listing) -> Listing:
        """Masks the secrets that a server repeats in its listing, which goes to pages, to disk and to the model."""
        given = self.given()
        return (
            msgspec.convert(mask_everywhere(msgspec.to_builtins(listing), given, _WORDED), Listing)
            if given
            else listing
        )

    async def _try_modes(self) -> Diagnosis | None:
        deadline = anyio.current_time() + self.launch.startup_seconds
        first: Diagnosis | None = None
        for mode in self._modes:
            self.evidence = Evidence(secrets=self.evidence.secrets, is_confined=bool(self.launch.sandbox))
            self._is_lost, self._error = False, None
            await self._attempt(mode, deadline)
            diagnosis = None if self._is_stopped else self._diagnose(self._error)
            # When no mode works, what went wrong with the declared one is what the user needs to hear.
            if diagnosis is None or self.evidence.was_connected or diagnosis.problem.code is Fault.SIGN_IN_NEEDED:
                first = diagnosis
                break
            first = first or diagnosis
            if diagnosis.problem.code not in _WORTH_ANOTHER_MODE:
                break
        return first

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
            middleware=[keep_raw_pages, mend_results],
            cache=None,
            # A result that strays from its tool's schema is still worth reading.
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
            self._announce(listing)
            while await self._wake.wait() and self.is_open:
                self._wake.clear()
                with anyio.fail_after(self.launch.startup_seconds):
                    self._announce(await self._list(client, mode))
                await asyncio.sleep(RELIST_SECONDS)
            tasks.cancel_scope.cancel()

    def _announce(self, listing: Listing) -> None:
        try:
            self._listed(self._masked(listing))
        except Exception as error:
            self._lose(error)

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
            self.evidence.oversized |= _has_code(cause, TOO_LARGE)
            # The SDK imports some of its parts only when it first needs them.
            if isinstance(cause, ImportError):
                self.evidence.death = self.evidence.death or self._report_death(cause)

    def _report_death(self, error: BaseException) -> Problem:
        return report_death(self.launch.name, error, lambda text: redact(text, self.evidence.secrets))

    def _lose(self, death: BaseException | None) -> None:
        if death:
            self.evidence.death = self._report_death(death)
        self._is_lost = True
        self._wind_up()

    def _wind_up(self) -> None:
        self._wake.set()
        # A timer calls this, outside any task, where anyio cannot tell the time.
        self._scope.deadline = asyncio.get_running_loop().time() + (CLOSING_SECONDS if self._client else 0)

    def _diagnose(self, error: BaseException | None) -> Diagnosis:
        return diagnose(self.launch.name, self.launch.declaration, error, self.evidence)


async def _ignore_progress(progress: float, total: float | None, message: str | None) -> None:
    """Makes the SDK send a progress token. Some servers need one, and their reports keep a proxy from hanging up."""


def _has_code(error: BaseException, code: int) -> bool:
    return isinstance(error, MCPError) and error.code == code
