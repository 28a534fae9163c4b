"""Converts the market plugin's ids of suites, servers and documents to ours."""

import contextlib

import msgspec

from dsh_loadout.formats.ids import USER, USERS_SUITE, make_id, without_source
from dsh_loadout.formats.names import mount_name, slug
from dsh_loadout.formats.selection import PARTS, Part, Selection
from dsh_loadout.wire.kinds import Kind

SURFACES: dict[str, Kind] = {
    "skills": "skills",
    "commands": "commands",
    "agents": "personas",
    "mcp": "mcp",
    "lsp": "lsp",
    "hooks": "hooks",
}
_DOCUMENTS: dict[str, Part] = {"skills": "skills", "commands": "commands", "agents": "personas"}


def suite_id(key: str) -> str:
    return "/".join(map(slug, key.split("/", 1)))


def server_id(suite_key: str, name: str) -> str:
    return make_id("mcp", USER if suite_key == USERS_SUITE else suite_id(suite_key), name)


def language_server_id(key: str) -> str:
    holder, _, name = key.rpartition("/")
    return make_id("lsp", USER if holder == "direct" else suite_id(holder), name)


def selection_of(enabled_ids: list[str]) -> tuple[Selection, list[str]]:
    """Converts a market plugin preset to a selection. Also returns the ids that no selection can hold."""
    names: dict[Part, set[str]] = {part: set() for part in PARTS}
    lost = []
    for key in enabled_ids:
        surface, _, rest = key.partition(":")
        parts = _parts(rest.removeprefix("plugin:"))
        # A suite's own id has two parts, and a resource of a suite's has more.
        suite = _suite_of(parts if surface == "market" else parts[:-1])
        if suite and surface != "hooks":
            names["suites"].add(suite)
        if surface == "mcp":
            names["mcp"].add(mount_name(suite and without_source(suite), parts[-1]))
        elif surface == "lsp":
            names["lsp"].add(parts[-1])
        elif surface in _DOCUMENTS:
            names[_DOCUMENTS[surface]].add(slug(parts[-1]))
        elif surface != "market":
            lost.append(key)
    return Selection("whitelist", {part: sorted(listed) for part, listed in names.items()}), lost


def _parts(key: str) -> list[str]:
    """Splits an id into its parts. The id of a suite's document is a JSON array."""
    if not key.startswith("["):
        return key.split("/")
    with contextlib.suppress(msgspec.DecodeError):
        return msgspec.json.decode(key, type=list[str]) or [key]
    return [key]


def _suite_of(parts: list[str]) -> str | None:
    key = "/".join(parts[:2])
    return suite_id(key) if len(parts) > 1 and key != USERS_SUITE else None
