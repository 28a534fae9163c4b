"""Answers the `lsp` tool's operations.

The model counts lines and characters from 1. The protocol counts from 0, in UTF-16 units.
"""

import asyncio
import contextlib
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
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal

SHOWN_RESULTS = 200
SHOWN_CHARACTERS = 200
DIAGNOSTICS_SECONDS = 10
# A server may publish in several rounds, the first of them empty.
QUIET_SECONDS = 0.7

_NOTHING = "Nothing was found."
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
    capabilities, method = await client.ready(), _CAPABILITIES.get(query.operation, query.operation)
    if query.operation != "diagnostics" and capabilities.get(f"{method}Provider") in (None, False):
        raise Fault.LSP_LACKS.refusal(client.launch.name, operation=query.operation)
    text, document = client.documents.show(path), {"textDocument": {"uri": Path(path).as_uri()}}
    places = _Places(client.root)
    if query.operation == "diagnostics":
        items = await _diagnostics(client, path, document, "diagnosticProvider" in capabilities)
        return _listed([_finding(item, places.name(path, item["range"]["start"])) for item in items])
    if query.operation == "symbols":
        symbols = await client.request(f"textDocument/{method}", document)
        return _listed(list(_outline(symbols or [], functools.partial(places.name, path), "")))
    more = {"context": {"includeDeclaration": True}} if method == "references" else {}
    position = {"position": _position(query, _LINE_END.split(text))}
    result = await client.request(f"textDocument/{method}", document | position | more)
    if method == "hover":
        return _hover_text(result["contents"] if result else "").strip() or _NOTHING
    return _listed([places.quote(item) for item in ([result] if isinstance(result, dict) else result or [])])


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


async def _diagnostics(client: LanguageClient, path: str, document: dict[str, Any], can_pull: bool) -> list[Any]:
    if can_pull:
        return list((await client.request("textDocument/diagnostic", document) or {}).get("items", []))
    shown = client.documents
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(DIAGNOSTICS_SECONDS):
            while True:
                shown.published.clear()
                await asyncio.wait_for(shown.published.wait(), QUIET_SECONDS if path in shown.diagnostics else None)
    if path not in shown.diagnostics:
        raise Fault.TIMED_OUT.refusal(client.launch.name, seconds=DIAGNOSTICS_SECONDS)
    return shown.diagnostics[path]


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
