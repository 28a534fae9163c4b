"""Keeps what the harness's patch files last said: its own MCP servers, and whether the bridge is linked."""

from pathlib import Path

from dsh_loadout.formats.redaction import redact_problem
from dsh_loadout.harness.link import is_loadable, linked_row
from dsh_loadout.harness.mcp_rows import McpRow, read_rows
from dsh_loadout.harness.patches import patch_files
from dsh_loadout.system.home import Home
from dsh_loadout.system.stamps import Stamps
from dsh_loadout.wire.problems import Problem, Refusal


class HarnessPatches:
    def __init__(self, home: Home) -> None:
        self.rows: dict[str, McpRow] = {}
        self.is_linked = False
        self.problems: list[Problem] = []
        self.stamps = Stamps()
        self._home = home

    def files(self) -> set[Path]:
        return {self._home.web_patch_file, *patch_files(self._home)}

    def reread(self) -> bool:
        """Reads the files and returns whether anything has changed.

        `is_linked` keeps its value while they are broken.
        """
        before = self.rows, self.is_linked, self.problems
        self.stamps, self.rows = Stamps(self.files()), read_rows(self._home)
        try:
            row = linked_row(self._home.patch_file)
            self.is_linked, self.problems = row is not None and is_loadable(row), []
        except Refusal as refusal:
            self.problems = [redact_problem(refusal.problem)]
        return (self.rows, self.is_linked, self.problems) != before
