"""One ranking for everything that is searched, on SQLite's full-text engine."""

import bisect
import difflib
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from dsh_loadout.formats.terms import is_ideographic, terms

LONGEST_QUERY_TERMS = 32
SHORTEST_CORRECTED = 4
_LIKENESS = 0.78
# How much a match counts in each of a document's fields.
_WEIGHTS = "6.0, 2.0, 1.0"


class Searchable(NamedTuple):
    id: str
    name: str
    description: str
    more: str = ""


class Index:
    """It may be built in any thread."""

    def __init__(self, documents: Iterable[Searchable]) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(
            "CREATE VIRTUAL TABLE texts USING fts5(name, description, more, content='', tokenize='porter unicode61')"
        )
        self._ids: list[str] = []
        words: set[str] = set()
        for key, *fields in documents:
            split = [terms(field) for field in fields]
            words.update(*split)
            self._ids.append(key)
            self._database.execute(
                "INSERT INTO texts (rowid, name, description, more) VALUES (?, ?, ?, ?)",
                (len(self._ids), *map(" ".join, split)),
            )
        self._words = sorted(words)

    def matching(self, query: str) -> list[str]:
        """Those that have every word, or its beginning, or a word like it. The best come first."""
        groups = [self._spellings(term) for term in list(dict.fromkeys(terms(query)))[:LONGEST_QUERY_TERMS]]
        return self._ranked(" AND ".join(f"({' OR '.join(group)})" for group in groups), -1) if groups else []

    def _ranked(self, expression: str, limit: int) -> list[str]:
        query = f"SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts, {_WEIGHTS}) LIMIT ?"
        return [self._ids[row - 1] for (row,) in self._database.execute(query, (expression, limit))]

    def _spellings(self, term: str) -> list[str]:
        """A term has only letters and digits, so quoting it is all the escaping that it needs."""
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
