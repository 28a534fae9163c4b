"""Collects the MCP servers that are not ours to connect: the harness's rows, and whatever else has mounted tools."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.catalog.model import Resource
from dsh_loadout.harness.mcp_rows import McpRow, opaque_fields, portable
from dsh_loadout.wire.bridge_reports import Mounts


class HarnessServers(NamedTuple):
    """Holds `rows` by server name. `mounted` has the names that any harness has now, whatever its files say."""

    rows: dict[str, McpRow]
    mounted: frozenset[str]
    tools: list[str]

    def resources(self) -> list[Resource]:
        # What a running harness made of a row is more use than an expression that we cannot evaluate.
        return [
            Resource(
                kind="mcp",
                name=name,
                description="",
                path=row.path,
                disabled=row.disabled,
                declaration=portable(row.loaded or row.config),
            )
            for name, row in self.rows.items()
        ]

    def has_mounted(self, mount: str) -> bool:
        prefix = f"mcp__{mount}__"
        return mount in self.mounted or any(tool.startswith(prefix) for tool in self.tools)


def harness_servers_of(written: dict[str, McpRow], reports: Iterable[Mounts]) -> HarnessServers:
    rows, mounted, tools = dict(written), set(), []
    for report in reports:
        for loaded in report.rows:
            known = written.get(loaded.id) or McpRow(loaded.id, loaded.disabled, loaded.config, None)
            rows[loaded.id] = (
                replace(known, loaded=loaded.config) if opaque_fields(known.config) and not loaded.disabled else known
            )
        names = {str(row.config.get("serverName")) for row in report.rows if not row.disabled}
        mounted |= names
        accounted = tuple(f"mcp__{name}__" for name in (*names, *report.handed_over))
        tools += [tool.name for tool in report.tools if not tool.name.startswith(accounted)]
    by_name = {row.name: row for row in sorted(rows.values(), key=lambda row: not row.disabled)}
    return HarnessServers(by_name, frozenset(mounted), tools)
