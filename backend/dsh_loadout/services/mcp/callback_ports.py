"""Listens on the port that an OAuth client was registered with, and sends the browser on to our own callback."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from urllib.parse import parse_qs

from dsh_loadout.wire.problems import Fault

PATH = "/callback"
# A browser opens spare connections, on which it may never send anything.
REQUEST_SECONDS = 10


def callback_address(port: int) -> str:
    return f"http://localhost:{port}{PATH}"


class CallbackPorts:
    """Holds the open ports. `destination` gives our callback for the `state` of a sign-in that is under way."""

    def __init__(self, destination: Callable[[str], str | None]) -> None:
        self._destination = destination
        self._listeners: dict[int, asyncio.Server] = {}

    async def open(self, port: int) -> None:
        if port not in self._listeners:
            try:
                self._listeners[port] = await asyncio.start_server(self._answer, "127.0.0.1", port)
            except OSError as error:
                reason = os.strerror(error.errno or 0)
                raise Fault.PORT_TAKEN.refusal("callbackPort", port=port, reason=reason) from error

    def keep_only(self, ports: set[int | None]) -> None:
        for port in self._listeners.keys() - ports:
            self._listeners.pop(port).close()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        unreadable = (OSError, EOFError, asyncio.LimitOverrunError)
        with contextlib.closing(writer), contextlib.suppress(*unreadable):
            async with asyncio.timeout(REQUEST_SECONDS):
                head = await reader.readuntil(b"\r\n\r\n")
            status = self._status(head.split()[:2])
            writer.write(f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())

    def _status(self, words: list[bytes]) -> str:
        """Returns the status for a request's method and target, with the header that a redirect needs."""
        asked, _, query = b" ".join(words).decode("ascii", "ignore").partition("?")
        destination = asked == f"GET {PATH}" and self._destination(parse_qs(query).get("state", [""])[0])
        return f"303 See Other\r\nLocation: {destination}?{query}" if destination else "404 Not Found"
