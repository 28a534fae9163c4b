"""Talks to the daemon, starting it when it is absent and replacing it when it is older."""

import contextlib
import http.client
import os
import re
import time
from collections.abc import Callable, Iterator
from typing import TypeVar
from urllib.parse import urlencode

import msgspec
from msgspec.structs import replace

from dsh_loadout import __version__
from dsh_loadout.system import tokens
from dsh_loadout.system.daemon_discovery import LOOPBACK, find_daemon, port_of, start_daemon
from dsh_loadout.system.home import Home
from dsh_loadout.wire.base import API, Request
from dsh_loadout.wire.discovery import DaemonRecord
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Done, Failure
from dsh_loadout.wire.requests import FromCaller

READ_SECONDS = 60
CHANGE_SECONDS = 600
START_SECONDS = 30
POLL_SECONDS = 0.01
# How long a person has to click the address that we print.
CODE_SECONDS = 600
_UNDECODED = re.compile("[\udc80-\udcff]")

Reply = TypeVar("Reply")


class Client:
    def __init__(self, home: Home, daemon: DaemonRecord) -> None:
        self.home, self.daemon = home, daemon

    def get(self, route: str, reply: type[Reply], **query: str) -> Reply:
        return self._call("GET", f"{route}?{urlencode(query)}", None, reply, READ_SECONDS)

    def post(self, route: str, body: Request | None, reply: type[Reply]) -> Reply:
        """Posts a request. One that may start a process is given this process's environment variables."""
        if isinstance(body, FromCaller):
            # A variable that is not valid text cannot be sent.
            variables = {name: value for name, value in os.environ.items() if not _UNDECODED.search(name + value)}
            body = replace(body, environment=variables)
        return self._call("POST", route, msgspec.json.encode(body or {}), reply, CHANGE_SECONDS)

    def page_address(self) -> str:
        """Returns an address that opens the page once.

        The code is in the fragment, which a browser never sends or logs.
        """
        return f"{self.daemon.url}/#code={tokens.issue(self.home, CODE_SECONDS, once=True, pid=self.daemon.pid)}"

    def stop(self) -> None:
        self.post("shutdown", None, Done)
        _wait_for(self.home, lambda: find_daemon(self.home) != self.daemon or None, Phrase.NOT_STOPPED)

    @contextlib.contextmanager
    def token(self) -> Iterator[str]:
        token = tokens.issue(self.home, READ_SECONDS, once=True, pid=self.daemon.pid)
        try:
            yield token
        finally:
            tokens.revoke(self.home, token)

    def _call(self, method: str, route: str, body: bytes | None, reply: type[Reply], seconds: float) -> Reply:
        connection = http.client.HTTPConnection(LOOPBACK, port_of(self.daemon), timeout=seconds)
        try:
            with self.token() as token, contextlib.closing(connection):
                headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
                connection.request(method, API + route, body, headers)
                response = connection.getresponse()
                content = response.read()
            if response.status != http.HTTPStatus.OK:
                raise Refusal(msgspec.json.decode(content, type=Failure).problem)
            return msgspec.json.decode(content, type=reply)
        except (OSError, http.client.HTTPException, msgspec.DecodeError) as error:
            raise Fault.DAEMON_DOWN.refusal(self.daemon.url, reason=error) from error


def running(home: Home) -> Client | None:
    """Returns a client for the running daemon, or None. A daemon older than this command is stopped instead."""
    record = find_daemon(home)
    if record is None:
        return None
    client = Client(home, record)
    if record.version != __version__:
        from dsh_loadout.formats.versions import is_older  # Most commands find a daemon of their own version.

        if is_older(record.version, __version__):
            client.stop()
            return None
    return client


def connect(port: int | None = None) -> Client:
    home = Home.from_environment()
    if client := running(home):
        return client
    has_failed = start_daemon(home, {**os.environ, **home.as_environment()}, port)

    def started() -> DaemonRecord | None:
        if has_failed():
            raise Fault.DAEMON_DOWN.refusal(home.log_file, reason=Phrase.START_FAILED)
        return find_daemon(home)

    return Client(home, _wait_for(home, started, Phrase.NOT_STARTED))


def _wait_for(home: Home, result: Callable[[], Reply | None], otherwise: Phrase) -> Reply:
    deadline = time.monotonic() + START_SECONDS
    while (found := result()) is None:
        if time.monotonic() > deadline:
            raise Fault.DAEMON_DOWN.refusal(home.log_file, reason=otherwise)
        time.sleep(POLL_SECONDS)
    return found
