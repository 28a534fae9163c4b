"""Searches all that any session could use. The index is built at the first search after a change."""

import asyncio
import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsh_loadout.formats.ids import without_source
from dsh_loadout.formats.search_terms import is_ideographic, search_terms
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.on_demand import OnDemandItem
from dsh_loadout.loadout.servers import PricedTool
from dsh_loadout.state.search_index import Searchable, SearchIndex
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.system import embedding, model_files
from dsh_loadout.system.waiting import surviving

if TYPE_CHECKING:
    from dsh_loadout.state.semantic_index import SemanticIndex

# The search that starts the reading of meanings waits this long for it. Until it is done, searches go by words.
MEANINGS_SECONDS = 10


class ResourceSearch:
    """Indexes each tool under its `OnDemandItem` key, and each entry under its id."""

    def __init__(self, model: Path, views: ServerViews) -> None:
        self._model_folder, self._views = model, views
        self._entries: dict[str, Entry] = {}
        self._offers: list[list[PricedTool]] = []
        self._documents: list[Searchable] = []
        self._index = SearchIndex(())
        self._model: embedding.Model | None = None
        self._meanings: SemanticIndex | None = None
        self._turn = asyncio.Lock()

    async def matching(self, query: str) -> list[str]:
        async with self._turn:
            await self._refresh()
            return self._index.matching(query)

    async def best_items(
        self, items: Mapping[str, OnDemandItem], query: str, limit: int, is_wanted: Callable[[OnDemandItem], bool]
    ) -> list[OnDemandItem]:
        """Returns the best of `items` for a task. An item whose name is the whole query comes first."""
        name = query.strip()
        exact = [key for key, item in items.items() if item.name == name and is_wanted(item)] if " " not in name else []
        ranked = await self._best(query, lambda key: key in items and is_wanted(items[key]), limit)
        return [items[key] for key in dict.fromkeys(exact + ranked)][:limit]

    async def _best(self, query: str, is_wanted: Callable[[str], bool], limit: int) -> list[str]:
        async with self._turn:
            await self._refresh()
            # Words alone still answer the search.
            with surviving("the search by meaning"):
                await self._refresh_meanings()
            by_words = (match for match in self._index.scored(query) if is_wanted(match[0]))
            # The model knows only English.
            if (
                self._meanings
                and self._meanings.is_ready
                and search_terms(query)
                and not any(map(is_ideographic, search_terms(query)))
            ):
                return list(itertools.islice(filter(is_wanted, self._meanings.ranked(query, by_words)), limit))
            return [key for key, _ in itertools.islice(by_words, limit)]

    async def _refresh(self) -> None:
        entries, servers = self._views.inventory.entries, self._views.inventory.servers
        offers = [self._views.every_tool(entry) for entry in servers]
        if entries is not self._entries or offers != self._offers:
            documents = _documents(entries, servers, offers)
            if documents != self._documents:
                self._index, self._documents = await asyncio.to_thread(SearchIndex, documents), documents
                self._drop_meanings()
            self._entries, self._offers = entries, offers

    async def _refresh_meanings(self) -> None:
        if self._meanings and self._meanings.settled.is_set() and not self._meanings.is_ready:
            self._drop_meanings()
        if not model_files.is_installed(self._model_folder):
            self._model = None
            self._drop_meanings()
        elif self._meanings is None and model_files.can_run():
            from dsh_loadout.state.semantic_index import SemanticIndex

            self._model = self._model or await asyncio.to_thread(embedding.Model, self._model_folder)
            self._meanings = SemanticIndex(self._model, self._model_folder, self._documents)
            await asyncio.to_thread(self._meanings.settled.wait, MEANINGS_SECONDS)

    def _drop_meanings(self) -> None:
        if self._meanings:
            self._meanings.unwanted.set()
        self._meanings = None


def _documents(entries: dict[str, Entry], servers: list[Entry], offers: list[list[PricedTool]]) -> list[Searchable]:
    documents = [
        Searchable(key, entry.name, entry.resource.description, without_source(entry.holder) if entry.root else "")
        for key, entry in entries.items()
    ]
    for entry, offered in zip(servers, offers, strict=True):
        for tool in (priced.plan for priced in offered):
            key = OnDemandItem("tools", tool.name, entry, tool).key
            documents.append(
                Searchable(key, f"{entry.called} {tool.raw_name}", tool.description, _parameters(tool.input_schema))
            )
    return documents


def _parameters(schema: dict[str, Any]) -> str:
    described = schema.get("properties", {}).items()
    return " ".join(
        f"{name} {part.get('description', '') if isinstance(part, dict) else ''}" for name, part in described
    )
