"""Ranks everything that is searched, on SQLite's full-text engine."""

import bisect
import difflib
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dsh_loadout.formats.search_terms import COMMON_WORDS, is_ideographic, search_terms
from dsh_loadout.formats.synonyms import SYNONYMS

LONGEST_QUERY_TERMS = 32
SHORTEST_CORRECTED = 4
_LIKENESS = 0.78
# How much a match counts in each of a document's fields.
_WEIGHTS = "2.0, 1.0, 0.3"


class Searchable(NamedTuple):
    id: str
    name: str
    description: str
    more: str = ""


class SearchIndex:
    """Indexes documents in memory. An index may be built in any thread."""

    def __init__(self, documents: Iterable[Searchable]) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(
            "CREATE VIRTUAL TABLE texts USING fts5(name, description, more, content='', tokenize='porter unicode61')"
        )
        self._ids: list[str] = []
        words: set[str] = set()
        for key, *fields in documents:
            split = [search_terms(field) for field in fields]
            words.update(*split)
            self._ids.append(key)
            self._database.execute(
                "INSERT INTO texts (rowid, name, description, more) VALUES (?, ?, ?, ?)",
                (len(self._ids), *map(" ".join, split)),
            )
        self._words = sorted(words)

    def matching(self, query: str) -> list[str]:
        """Returns the documents that have every word, or its beginning, or a word like it. The best come first."""
        groups = [self._spellings(term) for term in list(dict.fromkeys(search_terms(query)))[:LONGEST_QUERY_TERMS]]
        expression = " AND ".join(f"({' OR '.join(group)})" for group in groups)
        return [key for key, _ in self._ranked(expression or '""')]

    def scored(self, query: str) -> Iterator[tuple[str, float]]:
        """Scores the documents that have any word of a task. The best come first, with the highest scores."""
        words = [term for term in dict.fromkeys(search_terms(query)) if term not in COMMON_WORDS][:LONGEST_QUERY_TERMS]
        alike = dict.fromkeys(other for word in words for other in SYNONYMS.get(word, [word]))
        return self._ranked(" OR ".join(f'"{word}"' for word in alike) or '""')

    def _ranked(self, expression: str) -> Iterator[tuple[str, float]]:
        query = f"SELECT rowid, bm25(texts, {_WEIGHTS}) AS score FROM texts WHERE texts MATCH ? ORDER BY score"
        return ((self._ids[row - 1], -score) for row, score in self._database.execute(query, (expression,)))

    def _spellings(self, term: str) -> list[str]:
        """Returns the forms of a term to search for. A term has only letters and digits, so quotes escape it fully."""
        at = bisect.bisect_left(self._words, term)
        longer = [word for word in self._words[at : at + 30] if word.startswith(term)]
        if is_ideographic(term):
            longer += [word for word in self._words if word.endswith(term)] if len(term) == 1 else []
        elif not longer and len(term) >= SHORTEST_CORRECTED:
            near = [
                word
                for word in self._words
                if abs(len(word) - len(term)) < 3 and (word[0] == term[0] or word[-2:] == term[-2:])
            ]
            longer = difflib.get_close_matches(term, near, 3, _LIKENESS)
        # The engine stems a prefix too, so the words that it begins are also named.
        return [f'"{term}"*', *(f'"{word}"' for word in longer)]
