"""Ranks by meaning as well as by words. Only a daemon whose user has installed the model imports this."""

import contextlib
import itertools
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.search_terms import search_terms
from dsh_loadout.state.search_index import Searchable
from dsh_loadout.system.embedding import DIMENSIONS, Model
from dsh_loadout.system.waiting import report_death

# What the best match by words adds to a likeness of meaning, which is at most 1.
WORDS_WEIGHT = 0.15
MATCHES_BY_WORDS = 100

_SCHEMA = """PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS texts (id TEXT PRIMARY KEY, direction BLOB NOT NULL);"""


class SemanticIndex:
    """Embeds documents in the background, each text only once.

    `settled` is set when that has ended, however it went. Do not search unless it `is_ready`.
    """

    def __init__(self, model: Model, folder: Path, documents: list[Searchable]) -> None:
        self.settled, self.unwanted = threading.Event(), threading.Event()
        self.is_ready = False
        self._model = model
        self._ids = [document.id for document in documents]
        self._rows = {key: row for row, key in enumerate(self._ids)}
        self._embeddings = np.zeros((len(documents), DIMENSIONS), np.float32)
        threading.Thread(target=self._read, args=(folder / "directions.sqlite", documents), daemon=True).start()

    def ranked(self, query: str, by_words: Iterator[tuple[str, float]]) -> Iterator[str]:
        # A matrix product would start threads that spin, and take the cores from the model.
        scores = np.einsum("ij,j->i", self._embeddings, self._model.embed(query))
        matches = list(itertools.islice(by_words, MATCHES_BY_WORDS))
        for key, score in matches:
            scores[self._rows[key]] += WORDS_WEIGHT * score / matches[0][1]
        return (self._ids[row] for row in np.argsort(-scores))

    def _read(self, cache: Path, documents: list[Searchable]) -> None:
        try:
            with contextlib.closing(sqlite3.connect(cache, isolation_level=None)) as database:
                database.executescript(_SCHEMA)
                for row, document in enumerate(documents):
                    if self.unwanted.is_set():
                        return
                    text = f"{' '.join(search_terms(document.name))}: {document.description}"
                    if not (
                        kept := database.execute("SELECT direction FROM texts WHERE id = ?", (digest(text),)).fetchone()
                    ):
                        kept = (self._model.embed(text).tobytes(),)
                        database.execute("REPLACE INTO texts VALUES (?, ?)", (digest(text), *kept))
                    self._embeddings[row] = np.frombuffer(kept[0], np.float32)
            self.is_ready = True
        except Exception as error:
            report_death("the search by meaning", error)
            # The next attempt starts a new one.
            if isinstance(error, sqlite3.Error):
                cache.unlink(missing_ok=True)
        finally:
            self.settled.set()
