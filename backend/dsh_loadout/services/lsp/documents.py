"""Tracks the files that are open in a language server, and their diagnostics."""

import asyncio
import itertools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from dsh_loadout.system.reading import read_text
from dsh_loadout.wire.problems import Refusal

# Each is read again before every question.
OPEN_FILES = 50


class Documents:
    """Holds the open files.

    `diagnostics` has only those of each file's current text. `published` is set when some arrive.
    """

    def __init__(self, languages: Mapping[str, str], notify: Callable[[str, Any], None]) -> None:
        self.diagnostics: dict[str, list[Any]] = {}
        self.published = asyncio.Event()
        self._languages, self._notify = languages, notify
        self._texts: dict[str, tuple[int, str]] = {}
        self._versions = itertools.count(1)

    def show(self, path: str) -> str:
        """Opens a file and returns its text. Every file that is open is brought up to date with the disk."""
        wanted = read_text(path)
        for other in [each for each in self._texts if each != path]:
            try:
                self._update(other, read_text(other) if len(self._texts) <= OPEN_FILES else None)
            except Refusal:
                self._update(other, None)
        self._update(path, wanted)
        return wanted

    def take_diagnostics(self, params: dict[str, Any]) -> None:
        path = path_of(params["uri"])
        if path in self._texts and params.get("version") in (None, self._texts[path][0]):
            self.diagnostics[path] = params["diagnostics"]
            self.published.set()

    def _update(self, path: str, text: str | None) -> None:
        document, known = {"uri": Path(path).as_uri()}, self._texts.get(path)
        if known and known[1] == text:
            return
        self.diagnostics.pop(path, None)
        if text is None:
            del self._texts[path]
            self._notify("textDocument/didClose", {"textDocument": document})
            return
        self._texts[path] = next(self._versions), text
        versioned = document | {"version": self._texts[path][0]}
        if known:
            self._notify("textDocument/didChange", {"textDocument": versioned, "contentChanges": [{"text": text}]})
            self._notify("textDocument/didSave", {"textDocument": document})
        else:
            language = self._languages[os.path.splitext(path)[1].lower()]
            self._notify("textDocument/didOpen", {"textDocument": versioned | {"languageId": language, "text": text}})


def path_of(uri: str) -> str:
    return url2pathname(urlsplit(uri).path) if uri.startswith("file:") else uri
