"""Compares a shared declaration with the user's own, where a `${NAME}` may stand for a value that they wrote out."""

import re
from collections.abc import Mapping, Set
from typing import Any

from dsh_loadout.formats.lockfile import with_variables
from dsh_loadout.formats.redaction import as_text
from dsh_loadout.formats.variables import REFERENCE
from dsh_loadout.formats.withholding import Variables, withhold

_ORIGIN = re.compile(r"(\w+://)(?:[^/?#]*@)?([^/?#]*)")


class OwnValues:
    """Works on one workspace's lock file. The `supplied` variables are folders and the like, and stand for no value."""

    def __init__(self, root: str, supplied: Set[str]) -> None:
        self._root, self._supplied = root, supplied

    def fit(self, shared: Any, own: Any) -> bool:
        """Says whether the two are the same, but for the values that were withheld."""
        if isinstance(shared, dict) and isinstance(own, dict):
            return shared.keys() == own.keys() and all(self.fit(shared[key], own[key]) for key in shared)
        if isinstance(shared, list) and isinstance(own, list):
            return len(shared) == len(own) and all(map(self.fit, shared, own))
        if shared == own or not isinstance(shared, str):
            return bool(shared == own)
        text = as_text(own)
        return self._fits(shared, text) or self._fits(shared, with_variables({"": text}, self._root)[""])

    def merged(self, holder: str, shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
        """Returns the shared declaration with the user's values in it. None follows a server to another host."""
        if self.fit(shared, own):
            return own
        if _origin(shared) != _origin(own) and not self.fit(shared.get("url"), own.get("url")):
            return shared
        values = {each.variable: each.value for each in withhold(holder, own, Variables({}))[1]}
        merged: dict[str, Any] = self._merged(shared, own, values)
        return merged

    def _merged(self, shared: Any, own: Any, values: Mapping[str, str]) -> Any:
        if own is not None and self.fit(shared, own):
            return own
        if isinstance(shared, dict):
            mine = own if isinstance(own, dict) else {}
            return {key: self._merged(item, mine.get(key), values) for key, item in shared.items()}
        if isinstance(shared, list):
            mine_in_order = own if isinstance(own, list) else []
            return [self._merged(item, self._twin(shared, at, mine_in_order), values) for at, item in enumerate(shared)]
        if isinstance(shared, str):
            return REFERENCE.sub(lambda match: values.get(match[1], match[0]), shared)
        return shared

    def _twin(self, shared: list[Any], at: int, own: list[Any]) -> Any:
        """Finds the user's form of an argument. Arguments move, so it is known by its flag or by its own fixed text."""
        is_bare = bool(REFERENCE.fullmatch(as_text(shared[at])))
        flag = shared[at - 1] if at and as_text(shared[at - 1]).startswith("-") else None
        twins = [
            item
            for before, item in zip([None, *own], own, strict=False)
            if self.fit(shared[at], item) and (not is_bare or (flag and before == flag and item not in shared))
        ]
        return twins[0] if len(twins) == 1 else None

    def _fits(self, shared: str, own: str) -> bool:
        """Matches from left to right and never goes back, so no lock file can make it slow."""
        gaps = [match for match in REFERENCE.finditer(shared) if match[2] is None and match[1] not in self._supplied]
        needed = {match[1] for match in REFERENCE.finditer(own) if match[2] is None} - self._supplied
        if not gaps or not needed <= {match[1] for match in gaps}:
            return shared == own
        edges = [0, *(edge for match in gaps for edge in match.span()), len(shared)]
        first, *middle, last = (shared[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        position = len(first)
        for text in middle:
            if (found := own.find(text, position + 1)) < 0:
                return False
            position = found + len(text)
        return own.startswith(first) and own.endswith(last) and position < len(own) - len(last)


def _origin(config: dict[str, Any]) -> str:
    url = as_text(config.get("url", ""))
    return "".join(match.groups()) if (match := _ORIGIN.match(url)) else url
