"""Keeps what a language server says about itself: the work that it is doing, and what it has registered."""

import asyncio
import contextlib
import re
import time
from typing import Any

from dsh_loadout.wire.problems import Problem, Refusal

_PYRIGHT_STARTING = re.compile(r"pyright language server \S+ starting", re.IGNORECASE)
_PYRIGHT_LISTED = re.compile(r"Found \d+ source files?|No source files found")


class Reports:
    """Holds a server's reports.

    `working` has the time at which each unfinished piece of work began, and `begun` counts all that ever did.
    `worked_at` is when the last one ended. `registered` has a method for each registration's id.
    """

    def __init__(self) -> None:
        self.working: dict[str | int, float] = {}
        self.begun, self.worked_at = 0, 0.0
        self.registered: dict[str, str] = {}
        self.is_pyright = self.has_listed_files = False
        self._heard = asyncio.Event()
        self._problem: Problem | None = None

    def take(self, method: str, params: dict[str, Any]) -> None:
        match method, params:
            case "$/progress", {"token": token, "value": {"kind": "begin"}}:
                self.working[token] = time.monotonic()
                self.begun += 1
            case "$/progress", {"token": token, "value": {"kind": "end"}}:
                self.working.pop(token, None)
                self.worked_at = time.monotonic()
            case "client/registerCapability", {"registrations": added}:
                self.registered |= {each["id"]: each["method"] for each in added}
            # The protocol itself has this misspelling.
            case "client/unregisterCapability", {"unregisterations": removed}:
                for each in removed:
                    self.registered.pop(each["id"], None)
            case "window/logMessage", {"message": str(text)}:
                self.is_pyright |= bool(_PYRIGHT_STARTING.search(text))
                self.has_listed_files |= bool(_PYRIGHT_LISTED.match(text))
        self._heard.set()

    def end(self, problem: Problem) -> None:
        self._problem = problem
        self._heard.set()

    async def hear(self, seconds: float) -> None:
        """Waits for the server's next message, for at most `seconds`. Raises a refusal if the server has ended."""
        if not self._problem:
            self._heard.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._heard.wait(), seconds)
        if self._problem:
            raise Refusal(self._problem)
