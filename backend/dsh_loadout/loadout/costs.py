"""Works out what a loadout adds to every request, from the very text that is sent."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, assert_never

import msgspec

from dsh_loadout.formats.estimates import RESOURCE_TOOLS_TOKENS, SKILL_CATALOG_TOKENS, text_tokens, tool_tokens
from dsh_loadout.formats.selection import all_but
from dsh_loadout.loadout.builtin_tools import LSP, PERSONA, lsp_tools, persona_tool
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.narrowing import Narrowing
from dsh_loadout.loadout.on_demand import FIND, USE, OnDemandIndex, on_demand_tools, topic_of
from dsh_loadout.loadout.resolver import USABLE, Resolver, Switches, Verdicts, status_of
from dsh_loadout.loadout.servers import ServerOffer
from dsh_loadout.wire.budget import Cost
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.plans import BuiltinTool
from dsh_loadout.wire.rows import Status


class RequestCost(NamedTuple):
    """Holds a request's cost, and the names of our own tools that a root session's model sees."""

    cost: Cost
    builtin_tools: list[str]


class PriceList:
    """Prices many selections of the shared entries as they are now.

    Documents come in thousands, so they are priced as sets. Servers and a project's entries are judged one by one.
    """

    def __init__(self, shared: Iterable[Entry], switches: Switches, offer_of: Callable[[Entry], ServerOffer]) -> None:
        self._offer_of = offer_of
        self._offers: dict[str, ServerOffer] = {}
        self._documents: defaultdict[Kind, _DocumentPrices] = defaultdict(_DocumentPrices)
        self._servers: list[Entry] = []
        for entry in shared:
            match kind := entry.resource.kind:
                case "skills" | "personas":
                    if (status := status_of(entry, switches)) in USABLE:
                        self._documents[kind].add(entry, status)
                case "mcp" | "lsp":
                    self._servers.append(entry)
                case "commands" | "hooks":
                    pass  # The model is told nothing of these.
                case _:
                    assert_never(kind)

    def cost(self, resolver: Resolver) -> RequestCost:
        """Prices one selection. The resolver must have the same shared entries and switches as this price list."""
        usable = [verdict for verdict in resolver.judge(self._servers) if verdict[1] in USABLE]
        skills, skill_topics = self._price_documents("skills", resolver, usable)
        personas, persona_topics = self._price_documents("personas", resolver, usable)
        sent = [entry for entry, status in usable if entry.server and status == "on"]
        deferred = [entry for entry, status in usable if entry.server and status == "on-demand"]
        tool_counts = {
            entry.called: count for entry in deferred if (count := len(resolver.sent_tools(entry, self._offer(entry))))
        }
        readable = [entry.called for entry in deferred if self._offer(entry).has_resources]
        tools = [persona_tool([])] * bool(personas) + lsp_tools(entry for entry, _ in usable)
        tools += on_demand_tools(OnDemandIndex(tool_counts, readable, skill_topics, persona_topics))
        builtin = Counter({tool.name: _tokens(tool) for tool in tools})
        cost = Cost(
            mcp=sum(self.tokens(entry, resolver) for entry in sent)
            + RESOURCE_TOOLS_TOKENS * any(self._offer(entry).has_resources for entry in sent),
            skills=skills and skills + SKILL_CATALOG_TOKENS,
            personas=personas + builtin[PERSONA],
            lsp=builtin[LSP],
            on_demand=builtin[FIND] + builtin[USE],
        )
        return RequestCost(cost, list(builtin))

    def tokens(self, entry: Entry, resolver: Resolver) -> int:
        if not entry.server:
            return entry.tokens
        offer = self._offer(entry)
        return sum(tool.tokens for tool in resolver.sent_tools(entry, offer).values()) + offer.instructions_tokens

    def _offer(self, entry: Entry) -> ServerOffer:
        if entry.id not in self._offers:
            self._offers[entry.id] = self._offer_of(entry)
        return self._offers[entry.id]

    def _price_documents(self, kind: Kind, resolver: Resolver, judged: Verdicts) -> tuple[int, dict[str, str]]:
        """Returns the tokens of the documents that are sent, and the topics of those on demand."""
        tokens, topics = self._documents[kind].price(resolver.narrowing(kind))
        for entry, status in judged:
            if entry.resource.kind == kind and status == "on":
                tokens += entry.tokens
            elif entry.resource.kind == kind:
                topics[entry.name] = topic_of(entry)
        return tokens, topics


class _DocumentPrices:
    """Holds, by id, the shared documents of one kind that a session could use."""

    def __init__(self) -> None:
        self._tokens: dict[str, int] = {}
        self._total = 0
        self._on_demand: set[str] = set()
        self._topics: dict[str, tuple[str, str]] = {}

    def add(self, entry: Entry, status: Status) -> None:
        self._topics[entry.id] = entry.name, topic_of(entry)
        if status == "on":
            self._tokens[entry.id] = entry.tokens
            self._total += entry.tokens
        else:
            self._on_demand.add(entry.id)

    def price(self, narrowing: Narrowing) -> tuple[int, dict[str, str]]:
        sent = narrowing.kept & all_but(narrowing.on_demand)
        listed = sum(map(self._tokens.__getitem__, self._tokens.keys() & sent.keys))
        deferred = narrowing.kept.among(self._on_demand | self._topics.keys() & narrowing.on_demand)
        return listed if sent.only else self._total - listed, dict(map(self._topics.__getitem__, deferred))


def _tokens(tool: BuiltinTool) -> int:
    return tool_tokens(tool.name, tool.description, msgspec.json.encode(tool.parameters)) + text_tokens(tool.guide)
