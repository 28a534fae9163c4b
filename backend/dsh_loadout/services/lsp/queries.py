"""Answers the `lsp` tool's operations.

The model counts lines and characters from 1. The protocol counts from 0, in UTF-16 units.
"""

import asyncio
import functools
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from dsh_loadout.services.lsp.client import LanguageClient
from dsh_loadout.services.lsp.documents import path_of
from dsh_loadout.system.reading import is_inside, read_text
from dsh_loadout.system.waiting import within
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal

SHOWN_RESULTS = 200
SHOWN_CHARACTERS = 200
# This covers a question's wait for its turn, for indexing and for each request. It is below the bridge's own limit.
ANSWER_MS = 240_000

_NOTHING = "Nothing was found."
_SILENT = "The server has said nothing about this file. It may be clean, or not checked yet."
_TOO_LARGE = "the project is too large to check for changes, so the server may not know of recent ones."
_LINE_END = re.compile(r"\r\n|\r|\n")
_SEVERITIES = {1: "error", 2: "warning", 3: "note", 4: "hint"}
_CAPABILITIES = {"symbols": "documentSymbol"}


class Query(Struct, frozen=True):
    operation: Literal["definition", "references", "implementation", "hover", "symbols", "diagnostics"]
    path: str
    line: Annotated[int, Meta(ge=1)] | None = None
    character: Annotated[int, Meta(ge=1)] | None = None
    symbol: str | None = None


async def answer(client: LanguageClient, query: Query, path: str) -> str:
    """Answers about the project as it is on disk now, and ends with any reason why the answer may be incomplete."""
    async with within(ANSWER_MS, client.launch.name):
        capabilities, method = await client.ready(), _CAPABILITIES.get(query.operation, query.operation)
        if query.operation != "diagnostics" and capabilities.get(f"{method}Provider") in (None, False):
            raise Fault.LSP_LACKS.refusal(client.launch.name, operation=query.operation)
        async with client.turn:
            is_whole = await client.report_changes()
            text = client.documents.show(path)
            is_placed = query.operation not in ("symbols", "diagnostics")
            position = {"position": _position(query, _LINE_END.split(text))} if is_placed else {}
            found, doubts = await _ask_when_ready(client, method, path, position)
    if not is_whole and query.operation != "symbols":
        doubts.append(_TOO_LARGE)
    return "\n".join([found, *(f"This may be incomplete: {doubt}" for doubt in doubts)])


async def _ask_when_ready(
    client: LanguageClient, method: str, path: str, position: dict[str, Any]
) -> tuple[str, list[str]]:
    """Returns an answer and its doubts. A question that sets the server to work is asked once more after that work."""
    dialect, is_search = client.dialect, method in ("references", "implementation")
    doubts = await dialect.catch_up(path, is_search=is_search)
    begun = dialect.work_begun()
    found = await _ask(client, method, path, position)
    if dialect.work_begun() != begun:
        doubts = await dialect.catch_up(path, is_search=is_search)
        found = await _ask(client, method, path, position)
    return found, doubts


async def _ask(client: LanguageClient, method: str, path: str, position: dict[str, Any]) -> str:
    places = _Places(client.root)
    if method == "diagnostics":
        if (items := await client.dialect.diagnostics(path)) is None:
            return _SILENT
        return _listed([_finding(item, places.name(path, item["range"]["start"])) for item in items])
    more = {"context": {"includeDeclaration": True}} if method == "references" else {}
    document = {"textDocument": {"uri": Path(path).as_uri()}}
    result = await client.request(f"textDocument/{method}", document | position | more)
    if method == "documentSymbol":
        return _listed(list(_outline(result or [], functools.partial(places.name, path), "")))
    if method == "hover":
        return _hover_text(result["contents"] if result else "").strip() or _NOTHING
    locations = [result] if isinstance(result, dict) else result or []
    # Quoting reads every file that is named.
    return await asyncio.to_thread(lambda: _listed([places.quote(location) for location in locations]))


class _Places:
    """Names places as the model counts them, reading each file once."""

    def __init__(self, root: str) -> None:
        self._root, self._lines = root, functools.cache(_lines)

    def name(self, file: str, start: dict[str, int]) -> str:
        line, column = self._line(file, start), start["character"]
        if line:
            column = len(line.encode("utf-16-le")[: 2 * column].decode("utf-16-le", "ignore"))
        shown = os.path.relpath(file, self._root) if is_inside(file, self._root) else file
        return f"{shown}:{start['line'] + 1}:{column + 1}"

    def quote(self, location: dict[str, Any]) -> str:
        file = path_of(location.get("targetUri") or location["uri"])
        start = (location.get("targetSelectionRange") or location["range"])["start"]
        return f"{self.name(file, start)}: {self._line(file, start).strip()[:SHOWN_CHARACTERS]}"

    def _line(self, file: str, start: dict[str, int]) -> str:
        return "".join(self._lines(file)[start["line"] : start["line"] + 1])


def _finding(item: dict[str, Any], place: str) -> str:
    return f"{place}: {_SEVERITIES.get(item.get('severity', 1), 'error')}: {item['message']}"


def _listed(found: list[str]) -> str:
    left = [f"({len(found) - SHOWN_RESULTS} more)"] * (len(found) > SHOWN_RESULTS)
    return "\n".join(found[:SHOWN_RESULTS] + left) or _NOTHING


def _position(query: Query, lines: list[str]) -> dict[str, int]:
    if query.line is None or query.line > len(lines) or not (query.symbol or query.character):
        raise Fault.BAD_REQUEST.refusal(query.path, reason=Phrase.POSITION_NEEDED.of(last=len(lines)))
    line, column = lines[query.line - 1], (query.character or 1) - 1
    if query.symbol:
        starts = [match.start() for match in re.finditer(rf"(?<!\w){re.escape(query.symbol)}(?!\w)", line)]
        if not starts:
            raise Fault.BAD_REQUEST.refusal(
                query.path, reason=Phrase.NO_SUCH_SYMBOL.of(line=query.line, symbol=query.symbol)
            )
        column = min(starts, key=lambda start: abs(start - column))
    return {"line": query.line - 1, "character": len(line[:column].encode("utf-16-le")) // 2}


def _outline(symbols: list[Any], place: Callable[[dict[str, int]], str], indent: str) -> Iterator[str]:
    for symbol in symbols:
        span = symbol.get("selectionRange") or symbol["location"]["range"]
        yield f"{indent}{symbol['name']} {place(span['start'])}"
        yield from _outline(symbol.get("children") or [], place, f"{indent}  ")


def _hover_text(contents: Any) -> str:
    if isinstance(contents, list):
        return "\n\n".join(map(_hover_text, contents))
    return str(contents["value"] if isinstance(contents, dict) else contents)


def _lines(path: str) -> list[str]:
    try:
        return _LINE_END.split(read_text(path))
    except Refusal:
        return []
