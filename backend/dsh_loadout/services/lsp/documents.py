"""Tracks the files that are open in a language server, and their diagnostics."""

import itertools
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from dsh_loadout.system.reading import read_text
from dsh_loadout.wire.problems import Refusal

# Each is read again before every question.
OPEN_FILES = 50


class Published(NamedTuple):
    items: list[Any]
    at: float


class Documents:
    """Holds the open files. `diagnostics` has only those that were published for each file's current text."""

    def __init__(self, languages: Mapping[str, str], notify: Callable[[str, Any], None]) -> None:
        self.diagnostics: dict[str, Published] = {}
        self._languages, self._notify = languages, notify
        self._texts: dict[str, tuple[int, str]] = {}
        self._versions = itertools.count(1)
        self._opened_since_change: set[str] = set()

    def show(self, path: str) -> str:
        """Opens a file and returns its text. Every file that is open is brought up to date with the disk."""
        wanted = read_text(path)
        for other in [each for each in self._texts if each != path]:
            if len(self._texts) > OPEN_FILES:
                self.close(other)
                continue
            try:
                self.update(other, read_text(other))
            except Refusal:
                self.close(other)
        self.update(path, wanted)
        return wanted

    def show_briefly(self, path: str) -> bool:
        """Makes the server take in a file's text, without keeping it open. Says whether that could be done."""
        if path in self._texts:
            return True
        if _extension(path) not in self._languages:
            return False
        try:
            self.update(path, read_text(path))
        except Refusal:
            return False
        self.close(path)
        return True

    def report(self, events: list[dict[str, Any]]) -> None:
        """Tells the server of files that have changed on disk, whether or not they are open."""
        self._opened_since_change.clear()
        self._notify("workspace/didChangeWatchedFiles", {"changes": events})

    def is_outdated(self, path: str) -> bool:
        """Says whether anything has changed since a file was opened, which its diagnostics may not reflect."""
        return path not in self._opened_since_change

    def take_diagnostics(self, params: dict[str, Any]) -> None:
        path = path_of(params["uri"])
        if path in self._texts and params.get("version") in (None, self._texts[path][0]):
            self.diagnostics[path] = Published(params["diagnostics"], time.monotonic())

    def update(self, path: str, text: str) -> None:
        document, known = {"uri": Path(path).as_uri()}, self._texts.get(path)
        if known and known[1] == text:
            return
        self.diagnostics.pop(path, None)
        self._texts[path] = next(self._versions), text
        versioned = document | {"version": self._texts[path][0]}
        if known:
            self._opened_since_change.clear()
            self._notify("textDocument/didChange", {"textDocument": versioned, "contentChanges": [{"text": text}]})
            self._notify("textDocument/didSave", {"textDocument": document})
        else:
            self._opened_since_change.add(path)
            language = self._languages[_extension(path)]
            self._notify("textDocument/didOpen", {"textDocument": versioned | {"languageId": language, "text": text}})

    def close(self, path: str) -> str:
        """Closes a file, and returns the text that it had."""
        self.diagnostics.pop(path, None)
        self._opened_since_change.discard(path)
        self._notify("textDocument/didClose", {"textDocument": {"uri": Path(path).as_uri()}})
        return self._texts.pop(path)[1]


def _extension(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def path_of(uri: str) -> str:
    return url2pathname(urlsplit(uri).path) if uri.startswith("file:") else uri
