"""Turns the names that people and other tools write in a scope into those that sessions use.

A name that is in use stays as it is. Any other is looked up only where that switches something off, except that a
suite's name always stands for its servers.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from operator import attrgetter

from msgspec.structs import replace

from dsh_loadout.catalog.model import Suite
from dsh_loadout.formats.ids import without_source
from dsh_loadout.formats.names import COMMAND_NAME, kebab
from dsh_loadout.formats.selection import Part, Selection
from dsh_loadout.formats.tool_names import SERVER_PREFIX
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.harness_servers import HarnessServers
from dsh_loadout.loadout.server_names import plugin_names, server_names

_DOCUMENTS: tuple[Part, ...] = ("skills", "commands", "personas")


def with_server_names(
    selection: Selection, servers: list[Entry], suites: Mapping[str, Suite], foreign: HarnessServers
) -> Selection:
    """Looks up the servers in `mcps` and in `tools`. A tool in a blacklist of servers switches off that tool."""
    if not (selection.names.get("mcp") or selection.tools):
        return selection
    known, is_blacklist = _Servers(servers, suites, foreign), selection.mode == "blacklist"
    tools: defaultdict[str, list[str]] = defaultdict(list)
    for key, listed in selection.tools.items():
        for mount in known.meant(key, may_guess=True):
            tools[mount] += (known.tool_in(mount, name) or name for name in listed)
    names = []
    for written in selection.names.get("mcp", ()):
        for name in known.meant(written, may_guess=is_blacklist):
            may_be_tool = is_blacklist and name.startswith(SERVER_PREFIX)
            owners = {mount: tool for mount in known.by_mount if may_be_tool and (tool := known.tool_in(mount, name))}
            for mount, tool in owners.items():
                tools[mount].append(tool)
            names += [] if owners else [name]
    return replace(selection, names=selection.names | {"mcp": list(dict.fromkeys(names))}, tools=dict(tools))


class _Servers:
    """Finds servers by their other names, which it works out only when a name is not in use."""

    def __init__(self, servers: list[Entry], suites: Mapping[str, Suite], foreign: HarnessServers) -> None:
        self.by_mount = {server.called: server for server in sorted(servers, key=attrgetter("called"))}
        self._suites, self._foreign = suites, foreign

    def meant(self, name: str, *, may_guess: bool) -> list[str]:
        if name in self.by_mount:
            return [name]
        may_guess = may_guess and not self._foreign.has_mounted(name)
        return self._by_suite.get(name) or (may_guess and self._by_alias.get(_loosely(name))) or [name]

    def tool_in(self, mount: str, name: str) -> str | None:
        """Respells a tool's full name with the harness's name for its server. Returns None if it is not that one's."""
        own = f"{SERVER_PREFIX}{mount}__"
        if name.startswith(own):
            return name
        prefixes = self._prefixes(self.by_mount[mount]) if mount in self.by_mount else ()
        return next((own + name.removeprefix(prefix) for prefix in prefixes if name.startswith(prefix)), None)

    @cached_property
    def _by_suite(self) -> dict[str, list[str]]:
        """Groups suites' servers as another tool that writes scopes does, which cuts a name at its first `__`."""
        found = defaultdict(list)
        for mount, server in self.by_mount.items():
            if server.owner == "suite":
                found[mount.partition("__")[0]].append(mount)
        return found

    @cached_property
    def _by_alias(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for mount, server in self.by_mount.items():
            aliases = [
                each for prefix in self._prefixes(server) for each in (prefix, prefix.removeprefix(SERVER_PREFIX))
            ]
            for alias in set(map(_loosely, [server.resource.name, *aliases])):
                found[alias].append(mount)
        return found

    def _prefixes(self, server: Entry) -> tuple[str, ...]:
        return server_names(server, self._suites, {}, server.holder).prefixes


def with_other_names(
    selection: Selection, entries: Callable[[], Iterable[Entry]], suites: Mapping[str, Suite], installed: Iterable[str]
) -> Selection:
    """Looks up `/ship`, `kit:ship` and `Ship` in a blacklist, and a suite that is written without its source."""
    if selection.mode != "blacklist":
        return selection
    names = dict(selection.names)
    for part in _DOCUMENTS:
        if odd := [name for name in names.get(part, ()) if not COMMAND_NAME.fullmatch(name)]:
            aliases = (
                (alias, entry.name)
                for entry in entries()
                if entry.resource.kind == part
                for alias in (entry.name, *(f"{each}:{entry.resource.name}" for each in plugin_names(entry, suites)))
            )
            names[part] = _looked_up(names[part], odd, aliases)
    if odd := [name for name in names.get("suites", ()) if "/" not in name]:
        names["suites"] = _looked_up(names["suites"], odd, ((without_source(key), key) for key in installed))
    return replace(selection, names=names)


def _looked_up(written: list[str], odd: list[str], aliases: Iterable[tuple[str, str]]) -> list[str]:
    by_alias = defaultdict(list)
    for alias, name in aliases:
        by_alias[_loosely(alias)].append(name)
    meant = {name: found for name in odd if (found := by_alias.get(_loosely(name))) and name not in found}
    return list(dict.fromkeys(each for name in written for each in meant.get(name, [name])))


def _loosely(name: str) -> str:
    return kebab(name) if name.isascii() else name
