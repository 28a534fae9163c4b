"""Holds `state.json`. A file that cannot be read is never overwritten, and never taken for an empty one."""

import sys
from pathlib import Path

import msgspec

from dsh_loadout.formats import stored_state
from dsh_loadout.formats.jsonc import parse
from dsh_loadout.formats.stored_state import EMPTY, FORMAT, State
from dsh_loadout.system.reading import decode, read_if_present
from dsh_loadout.system.stamps import Stamps
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.problems import Fault, Problem, Refusal


class StateFile:
    """Holds the `state`, which is the last good one while there is a `problem`. With no good one, `known` is false."""

    def __init__(self, path: Path, last_good: bytes | None) -> None:
        self.path = path
        self.content: bytes | None = None
        self.state = EMPTY
        self.problem: Problem | None = None
        self.known = False
        if last_good is not None:
            self._adopt(last_good)
        self.reread()

    def reread(self) -> bool:
        """Returns whether anything but us has changed the file."""
        before, self.stamps = self.problem, Stamps([self.path])
        try:
            # Our own file grows with the number of installs, so the limit on other people's does not apply.
            content = read_if_present(self.path, sys.maxsize)
        except Refusal as refusal:
            self.problem = Fault.STATE_DAMAGED.at(self.path, reason=refusal.problem)
            return self.problem != before
        if content == self.content and self.known and before is None:
            return False
        self._adopt(content)
        return self.problem is None or self.problem != before

    def write(self, state: State) -> None:
        content = stored_state.encode(state)
        write_atomically(self.path, content)
        self.content, self.state, self.problem, self.known = content, state, None, True
        self.stamps = Stamps([self.path])

    def _adopt(self, content: bytes | None) -> None:
        try:
            self.state = EMPTY if content is None else self._parse(content)
            self.content, self.problem, self.known = content, None, True
        except msgspec.ValidationError as error:
            self.problem = Fault.STATE_DAMAGED.at(self.path, reason=f"{error}.")
        except Refusal as refusal:
            problem = refusal.problem
            too_new = problem.code is Fault.STATE_TOO_NEW
            self.problem = problem if too_new else Fault.STATE_DAMAGED.at(self.path, reason=problem)

    def _parse(self, content: bytes) -> State:
        document = parse(decode(content, self.path), self.path)
        version = document.get("format") if isinstance(document, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise Fault.STATE_TOO_NEW.refusal(self.path, format=version)
        return msgspec.convert(document, State)
