"""Relates the harness's names for a server's tools to Claude Code's, which hooks, personas and scopes may use."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dsh_loadout.catalog.model import Suite
from dsh_loadout.formats.ids import without_source
from dsh_loadout.formats.names import TOOL_CHARACTERS, tool_name
from dsh_loadout.formats.tool_names import SERVER_PREFIX
from dsh_loadout.loadout.entries import Entry

_NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_-]")
_HASH = re.compile(r"_[0-9a-f]{12}\Z")


class ServerNames(NamedTuple):
    """Holds what the names of a server's tools start with.

    `prefixes` has Claude Code's first and the harness's last. `tools` maps the model's name for each listed tool to
    the server's.
    """

    mount: str
    prefixes: tuple[str, ...]
    tools: Mapping[str, str]


def plugin_names(entry: Entry, suites: Mapping[str, Suite]) -> list[str]:
    """Returns what Claude Code may call the suite that holds an entry, the manifest's own spelling first."""
    suite = suites.get(entry.holder) if entry.owner == "suite" else None
    return list(dict.fromkeys([suite.written_name or suite.name, without_source(entry.holder)])) if suite else []


def server_names(
    server: Entry, suites: Mapping[str, Suite], tools: Mapping[str, str], holder: str | None = None
) -> ServerNames:
    """Names a server as something of `holder` would. A suite may call its own server by the bare key."""
    key = server.resource.name
    spellings = [f"plugin_{plugin}_{key}" for plugin in plugin_names(server, suites)]
    if not spellings or server.holder == holder:
        spellings.append(key)
    return ServerNames(server.called, tuple(dict.fromkeys(map(_prefix, [*spellings, server.called]))), tools)


def tool_spellings(tool: str, servers: Iterable[ServerNames]) -> tuple[tuple[str, ...], bool]:
    """Returns all the names of a tool, Claude Code's first, and whether they lack an end that the harness cut off."""
    owners = [server for server in servers if tool.startswith(server.prefixes[-1])]
    # Of `a` and `a__b`, the tool `mcp__a__b__c` is the one's that lists it, or else the latter's.
    owner = max(owners, key=lambda server: (tool in server.tools, len(server.mount)), default=None)
    prefixes = owner.prefixes if owner else ("",)
    rest = tool.removeprefix(prefixes[-1])
    if owner and (raw := owner.tools.get(tool, rest)) != rest:
        return (*(prefix + _NOT_IN_NAME.sub("_", raw) for prefix in prefixes), tool), False
    # Nothing tells a hash from a name that only looks like one, so both readings are given.
    stem = _HASH.sub("", rest)
    names = (prefix + ending for ending in (stem, rest) for prefix in prefixes)
    return tuple(dict.fromkeys(names)), stem != rest and len(tool) == TOOL_CHARACTERS


def harness_patterns(patterns: list[str], servers: list[ServerNames]) -> list[str]:
    """Adds the harness's names to a persona's list of tools, in which a final `*` stands for any ending."""
    found = list(patterns)
    for pattern in (pattern for pattern in patterns if pattern.startswith(SERVER_PREFIX)):
        start, is_open = _NOT_IN_NAME.sub("_", pattern.removesuffix("*")), pattern.endswith("*")
        for server in servers:
            own = server.prefixes[-1]
            if is_open and any(prefix.startswith(start) for prefix in server.prefixes):
                found.append(f"{own}*")
                continue
            for rest in (start.removeprefix(prefix) for prefix in server.prefixes if start.startswith(prefix)):
                found.append(f"{own}{rest}*" if is_open else tool_name(server.mount, rest))
                cleaned = ((name, _NOT_IN_NAME.sub("_", raw)) for name, raw in server.tools.items())
                found += [name for name, raw in cleaned if raw == rest or (is_open and raw.startswith(rest))]
    return list(dict.fromkeys(found))


def _prefix(server: str) -> str:
    return f"{SERVER_PREFIX}{_NOT_IN_NAME.sub('_', server)}__"
