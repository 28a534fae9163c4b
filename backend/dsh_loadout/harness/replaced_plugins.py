"""Detects the plugins that we replace, if they are still active in the harness."""

import contextlib
from typing import Any

from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.harness.patches import written_rows
from dsh_loadout.system.home import Home, shorten
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Problem, Refusal

MARKET = "dsh-agent-plugins-market"
# The features that each plugin would duplicate.
_DUPLICATED_FEATURES = {
    MARKET: Phrase.MARKET_FEATURES,
    "dsh-mcp-panel": Phrase.PANEL_FEATURES,
    "dsh-workspace-scope": Phrase.SCOPE_FEATURES,
    "dsh-workspace-tools": Phrase.RULE_FEATURES,
}


def replaced_plugins(home: Home) -> list[Problem]:
    places: dict[str, str] = {}
    for path in sorted(home.dsh.glob("profiles/*/package.json")):
        with contextlib.suppress(Refusal, LookupError, TypeError):
            places |= {_package(name): shorten(path) for name in load_object(path)["dsh"]["profile"]["bundles"]}
    ids = {plugin: plugin for plugin in _DUPLICATED_FEATURES}
    for path, row, _ in written_rows(home):
        if "name" in row:
            ids[str(row.get("id"))] = _package(row["name"])
            places.setdefault(_package(row["name"]), shorten(path))
        if row.get("disabled") is True:
            places.pop(ids.get(str(row.get("id")), ""), None)
    return [
        Fault.STILL_ACTIVE.at(places[plugin], plugin=plugin, twice=twice)
        for plugin, twice in _DUPLICATED_FEATURES.items()
        if plugin in places
    ]


def market_sources(home: Home) -> list[Any]:
    configs = [row.get("config") for _, row, _ in written_rows(home) if row.get("id") == MARKET]
    sources = configs[-1].get("sources") if configs and isinstance(configs[-1], dict) else None
    return sources if isinstance(sources, list) else []


def _package(name: object) -> str:
    return next((plugin for plugin in _DUPLICATED_FEATURES if plugin in str(name).split("/")), "")
