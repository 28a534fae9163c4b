"""What a loadout adds to every request, from the very text that is sent."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import msgspec

from dsh_loadout.formats.estimates import RESOURCE_TOOLS_TOKENS, SKILL_CATALOG_TOKENS, text_tokens, tool_tokens
from dsh_loadout.formats.selection import Part, SelectionFilter
from dsh_loadout.loadout.builtin_tools import LSP, PERSONA, lsp_tools, persona_tool
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.on_demand import FIND, USE, OnDemandIndex, demand_tools, topic_of
from dsh_loadout.loadout.resolver import USABLE, ServerOffer, Switches, judge, names_taken, sent_tools, status_of
from dsh_loadout.state.server_views import ServerView
from dsh_loadout.wire.bridge import BuiltinTool
from dsh_loadout.wire.budget import Cost
from dsh_loadout.wire.rows import Status

Verdicts = list[tuple[Entry, Status]]


class Bill(NamedTuple):
    """`tools` names those of our own that a root session's model sees."""

    cost: Cost
    tools: list[str]


class Ledger:
    """Prices many selections of the shared entries as they are now.

    Skills and personas come in thousands, so a selection narrows those as sets of names, not one by one.
    """

    def __init__(self, shared: Iterable[Entry], switches: Switches, view_of: Callable[[Entry], ServerView]) -> None:
        self._switches, self._view_of = switches, view_of
        self._documents: dict[Part, _Documents] = {"skills": _Documents(), "personas": _Documents()}
        self._servers: list[Entry] = []
        self._offered: dict[str, ServerOffer] = {}
        for entry in shared:
            kind = entry.resource.kind
            if kind == "mcp" or kind == "lsp":
                self._servers.append(entry)
            elif (kind == "skills" or kind == "personas") and (status := status_of(entry, switches)) in USABLE:
                self._documents[kind].add(entry, status)

    def bill(self, own: list[Entry], selection_filter: SelectionFilter) -> Bill:
        """`own` are the project's entries."""
        judged = [
            verdict for verdict in judge(self._servers, own, self._switches, selection_filter) if verdict[1] in USABLE
        ]
        (skills, skill_topics), (personas, persona_topics) = (
            self._narrowed(kind, own, judged, selection_filter) for kind in self._documents
        )
        sent, deferred = ([entry for entry, status in judged if entry.server and status == wanted] for wanted in USABLE)
        counts = {
            entry.called: count
            for entry in deferred
            if (count := len(sent_tools(entry, self._offer(entry), selection_filter)))
        }
        readable = [entry.called for entry in deferred if self._offer(entry).has_resources]
        tools = [persona_tool([])] * bool(personas) + lsp_tools(entry for entry, _ in judged)
        tools += demand_tools(OnDemandIndex(counts, readable, skill_topics, persona_topics))
        ours = Counter({tool.name: _tokens(tool) for tool in tools})
        cost = Cost(
            mcp=sum(self.tokens(entry, selection_filter) for entry in sent)
            + RESOURCE_TOOLS_TOKENS * any(self._offer(entry).has_resources for entry in sent),
            skills=skills and skills + SKILL_CATALOG_TOKENS,
            personas=personas + ours[PERSONA],
            lsp=ours[LSP],
            on_demand=ours[FIND] + ours[USE],
        )
        return Bill(cost, list(ours))

    def tokens(self, entry: Entry, selection_filter: SelectionFilter) -> int:
        if not entry.server:
            return entry.tokens
        return sum(sent_tools(entry, self._offer(entry), selection_filter).values()) + self._offer(entry).instructions

    def _offer(self, entry: Entry) -> ServerOffer:
        if entry.id not in self._offered:
            self._offered[entry.id] = self._view_of(entry).offered()
        return self._offered[entry.id]

    def _narrowed(
        self, kind: Part, own: list[Entry], judged: Verdicts, selection_filter: SelectionFilter
    ) -> tuple[int, dict[str, str]]:
        """The tokens of those that are sent, and the topics of those on demand."""
        documents = self._documents[kind]
        gone, asked = (
            {name for part, name in pairs if part == kind}
            for pairs in (names_taken(own, self._switches), selection_filter.on_demand)
        )
        tokens, topics = documents.narrowed(kind, selection_filter, gone, asked)
        for entry, status in judged:
            if entry.resource.kind == kind and status == "on":
                tokens += entry.tokens
            elif entry.resource.kind == kind:
                topics[entry.name] = topic_of(entry)
        return tokens, topics


class _Documents:
    """The shared ones of one kind that a session could use. Only those that are on have `tokens`."""

    def __init__(self) -> None:
        self.tokens: dict[str, int] = {}
        self.topics: dict[str, str] = {}
        self.by_suite: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, entry: Entry, status: Status) -> None:
        self.topics[entry.name] = topic_of(entry)
        if status == "on":
            self.tokens[entry.name] = entry.tokens
        if entry.owner == "suite":
            self.by_suite[entry.holder].append(entry.name)

    @functools.cached_property
    def loose(self) -> set[str]:
        return self.topics.keys() - chain.from_iterable(self.by_suite.values())

    @functools.cached_property
    def total(self) -> int:
        return sum(self.tokens.values())

    @functools.cached_property
    def deferred(self) -> set[str]:
        return self.topics.keys() - self.tokens.keys()

    def narrowed(
        self, kind: Part, selection_filter: SelectionFilter, gone: set[str], asked: set[str]
    ) -> tuple[int, dict[str, str]]:
        """The work is in proportion to what the selection names: a whitelist adds up, and a blacklist takes away."""
        in_suites = set(
            chain.from_iterable(self.by_suite.get(suite, ()) for suite in selection_filter.names.get("suites", ()))
        )
        if selection_filter.allows_listed:
            names = self.loose | in_suites if "suites" in selection_filter.names else set(self.topics)
            names = (names & selection_filter.names[kind] if kind in selection_filter.names else names) - gone
            deferred = names & self.deferred | names & asked
            tokens = sum(map(self.tokens.__getitem__, names - deferred))
        else:
            gone = gone.union(in_suites, selection_filter.names.get(kind, ()))
            deferred = (self.deferred | self.topics.keys() & asked) - gone
            tokens = self.total - sum(self.tokens.get(name, 0) for name in gone | asked)
        return tokens, {name: self.topics[name] for name in deferred}


def _tokens(tool: BuiltinTool) -> int:
    return tool_tokens(tool.name, tool.description, msgspec.json.encode(tool.parameters)) + text_tokens(tool.guide)
