"""Lists what a session has on demand, and builds the short index and two tools that it is sent in their place."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from dsh_loadout.formats.ids import without_source
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import Resolver
from dsh_loadout.loadout.servers import ServerOffer
from dsh_loadout.wire.budget import ItemKind
from dsh_loadout.wire.documents import PersonaSettings
from dsh_loadout.wire.plans import BuiltinTool, ToolPlan
from dsh_loadout.wire.servers import Json

FIND, USE = "loadout_find", "loadout_use"
# The most that the index's lists take together, however much is on demand.
INDEX_CHARACTERS = 2200
MATCHES, MOST_MATCHES = 5, 20

_FIND = "Search the skills, MCP tools and personas on demand. Returns the best matches, with their arguments."
_FIND_PARAMETERS: Json = {
    "type": "object",
    "properties": {
        "query": {
            "type": "string",
            "description": "Keywords for the task, with synonyms and the technology's name. Or an exact name.",
        },
        "limit": {"type": "integer", "description": f"{MATCHES} by default, {MOST_MATCHES} at most."},
    },
    "required": ["query"],
}
_USE = f"Call a tool, load a skill or delegate to a persona that {FIND} found."
_USE_PARAMETERS: Json = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "arguments": {"type": "object", "additionalProperties": True, "description": f"As {FIND} described them."},
    },
    "required": ["name"],
}
_INTRODUCTION = (
    f"These are available but not listed in full. When a task might be served by one, search with {FIND} before you "
    f"work without it, then use it with {USE}."
)


class OnDemandItem(NamedTuple):
    """Names one thing that can be found and used. The entry of a `tool` is its server."""

    kind: ItemKind
    name: str
    entry: Entry
    tool: ToolPlan | None = None

    @property
    def key(self) -> str:
        return f"{self.entry.id}#{self.name}" if self.tool else self.entry.id

    @property
    def description(self) -> str:
        return (self.tool or self.entry.resource).description


def items_of(
    entries: Iterable[Entry], resolver: Resolver, offer_of: Callable[[Entry], ServerOffer]
) -> Iterator[OnDemandItem]:
    for entry in entries:
        kind = entry.resource.kind
        if entry.server:
            for name, tool in resolver.sent_tools(entry, offer_of(entry)).items():
                yield OnDemandItem("tools", name, entry, tool.plan)
        elif kind == "skills" or kind == "personas":
            yield OnDemandItem(kind, entry.name, entry)


def is_allowed_for_persona(item: OnDemandItem, settings: PersonaSettings) -> bool:
    """Tells whether a persona with these settings could have used the item directly."""
    tool = item.name if item.tool else "skill"

    def matches(pattern: str) -> bool:
        return tool.startswith(pattern[:-1]) if pattern.endswith("*") else tool == pattern

    return (settings.allow is None or any(map(matches, settings.allow))) and not any(map(matches, settings.deny))


class OnDemandIndex(NamedTuple):
    """Holds each server's number of tools, the servers with resources, and each skill's and persona's topic by name."""

    servers: Mapping[str, int]
    readable: list[str]
    skills: Mapping[str, str]
    personas: Mapping[str, str]


def topic_of(entry: Entry) -> str:
    return without_source(entry.holder) if entry.owner == "suite" else entry.name


def index_of(items: list[OnDemandItem], readable: list[str]) -> OnDemandIndex:
    skills, personas = (
        {item.name: topic_of(item.entry) for item in items if item.kind == kind} for kind in ("skills", "personas")
    )
    return OnDemandIndex(Counter(item.entry.called for item in items if item.tool), readable, skills, personas)


def on_demand_tools(deferred: OnDemandIndex) -> list[BuiltinTool]:
    if not any(deferred):
        return []
    return [
        BuiltinTool(FIND, _FIND, _FIND_PARAMETERS, _index(deferred), False),
        BuiltinTool(USE, _USE, _USE_PARAMETERS, "", False),
    ]


def _index(deferred: OnDemandIndex) -> str:
    """Writes the index. Each list has an equal share of the room that the shorter ones leave."""
    lists: list[tuple[str, Mapping[str, str]]] = [
        (
            "MCP servers, with how many tools",
            {f"{mount} ({count})": mount for mount, count in deferred.servers.items()},
        ),
        (
            f"MCP servers with resources, for {USE} of list_mcp_resources or read_mcp_resource",
            {mount: mount for mount in deferred.readable},
        ),
        ("Skills", deferred.skills),
        ("Personas", deferred.personas),
    ]
    lists = sorted((each for each in lists if each[1]), key=lambda each: len(each[1]))
    lines, room = [], INDEX_CHARACTERS
    for done, (title, topics) in enumerate(lists):
        lines.append(_line(title, topics, room // (len(lists) - done)))
        room -= len(lines[-1])
    return "\n".join(["<on_demand>", _INTRODUCTION, *lines, "</on_demand>"])


def _line(title: str, topics: Mapping[str, str], room: int) -> str:
    """Lists the names if they fit, or else their topics, the largest first."""
    if len(topics) < room and len(line := f"{title}: {', '.join(sorted(topics))}") <= room:
        return line
    sizes = Counter(topics.values())
    largest = sorted(sorted(sizes), key=sizes.__getitem__, reverse=True)[:room]
    line = f"{title}, {len(topics)} in all, about: {', '.join(largest)}"
    return line if len(line) <= room else f"{line[: room - 10].rpartition(', ')[0]}, and more"
