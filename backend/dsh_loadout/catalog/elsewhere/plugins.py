"""Reads what the market and workspace-tools plugins have stored in the harness's folder."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import Struct

from dsh_loadout.catalog.elsewhere.finds import Finds, OldInstall, OldRule, OldSource
from dsh_loadout.formats.jsonc import load_object, parse
from dsh_loadout.formats.locations import classify
from dsh_loadout.formats.names import mount_name, slug
from dsh_loadout.formats.selection import PARTS, Part, Selection
from dsh_loadout.system.home import shorten
from dsh_loadout.system.limits import DOCUMENT_DEPTH
from dsh_loadout.system.reading import read_text
from dsh_loadout.wire.base import Kind, SourceKind
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.servers import Json

_USERS = "@user-mcp/user-mcp"
_KINDS: dict[str, Kind] = {
    "skills": "skills",
    "commands": "commands",
    "agents": "personas",
    "mcp": "mcp",
    "lsp": "lsp",
    "hooks": "hooks",
}
_WITHOUT_EQUIVALENT = ("surface-toggles", "resource-favorites.json", "output-style")

Shape = TypeVar("Shape")


class _Source(Struct):
    id: str
    url: str
    branch: str | None = None
    kind: str = ""
    local: bool = False
    sha256: str | None = None


class _Install(Struct):
    enabled: bool = True
    surfaces: dict[str, bool] = {}


class _Preset(Struct, rename="camel"):
    name: str
    enabled_ids: list[str]


class _Rule(Struct, rename="camel"):
    workspace_id: str = ""
    path: str = ""
    title: str = ""
    agent_preset: str = ""
    permission_preset: str = ""


def find_in_market(finds: Finds, dsh: Path, configured: list[Any]) -> None:
    """`configured` are the sources in the plugin's own row."""
    root = dsh / "agent-plugins"
    state, origin = _object(finds, root / "state.json"), shorten(root / "state.json")
    for written in [*_part(finds, state.get("sources"), list, origin), *configured]:
        with finds.noting():
            source = _shaped(written, _Source, origin)
            finds.sources.setdefault(slug(source.id) or "source", _source(source, root / ".sources"))
    installed = _part(finds, state.get("installed"), dict, origin)
    for key, written in installed.items():
        with finds.noting():
            install = _shaped(written, _Install, f"{origin}: {key}")
            if _suite_id(key).partition("/")[0] not in finds.sources:
                raise Fault.NOT_FOUND.refusal(f"{origin}: {key}", name=key.partition("/")[0])
            off = [kind for name, kind in _KINDS.items() if install.surfaces.get(name) is False]
            finds.installs[_suite_id(key)] = OldInstall(install.enabled, off)
    _find_overrides(finds, root / "data", installed)
    for path in sorted((root / "data" / "extension-presets").glob("*.json")):
        for written in _part(finds, _object(finds, path).get("presets"), list, shorten(path)):
            with finds.noting():
                add_preset(finds, written, shorten(path))
    finds.problems += [
        Fault.NO_EQUIVALENT.at(shorten(root), field=name)
        for name in _WITHOUT_EQUIVALENT
        if (root / "data" / name).exists()
    ]


def add_preset(finds: Finds, written: Any, origin: str) -> None:
    preset = _shaped(written, _Preset, origin)
    names: defaultdict[str, set[str]] = defaultdict(set)
    notes: list[Problem] = []
    for key in preset.enabled_ids:
        word, _, rest = key.partition(":")
        parts = _id_parts(rest.removeprefix("plugin:"))
        suite = (
            _suite_id("/".join(parts[:2]))
            if len(parts) > (1 if word == "market" else 2) and "/".join(parts[:2]) != _USERS
            else None
        )
        if suite and word != "hooks":
            names["suites"].add(suite)
        if word == "mcp":
            names["mcp"].add(mount_name(suite and suite.partition("/")[2], parts[-1]))
        elif word in _KINDS and word != "hooks":
            names[_KINDS[word]].add(parts[-1] if word == "lsp" else slug(parts[-1]))
        elif word != "market":
            notes.append(Fault.NO_EQUIVALENT.at(preset.name, field=key))
    lists: dict[Part, list[str]] = {part: sorted(names[part]) for part in PARTS}
    finds.presets.append((" ".join(preset.name.split())[:70] or "Preset", Selection("whitelist", lists), notes))


def find_rules(finds: Finds, dsh: Path) -> None:
    path = dsh / "settings.yaml"
    with finds.noting():
        # This loader builds only texts, lists and maps, whatever the tags.
        try:
            settings = yaml.load(read_text(path), yaml.BaseLoader) if path.exists() else None
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise Fault.BAD_SYNTAX.refusal(
                path, line=mark.line + 1 if mark else "?", reason=getattr(error, "problem", "")
            ) from error
        except RecursionError as error:
            raise Fault.TOO_DEEP.refusal(path, limit=DOCUMENT_DEPTH) from error
        ours = _part(finds, _part(finds, settings, dict, shorten(path)).get("workspace-tools"), dict, shorten(path))
        for written in _part(finds, ours.get("rules"), list, shorten(path)):
            with finds.noting():
                rule = _shaped(written, _Rule, shorten(path))
                if not (rule.workspace_id or rule.path):
                    raise Fault.MISSING_FIELD.refusal(shorten(path), field="path")
                if rule.agent_preset or rule.permission_preset:
                    finds.rules.append(OldRule(*msgspec.structs.astuple(rule)))


def _source(source: _Source, checkouts: Path) -> OldSource:
    kind: SourceKind
    kind, location = classify(source.url)
    if kind == "folder" and source.kind == "git" and not source.local:
        kind = "git"
    checkout = checkouts / os.path.basename(source.id)
    is_there = kind == "git" and (checkout / ".git").exists()
    return OldSource(
        kind,
        location,
        source.branch if kind == "git" else None,
        source.sha256 if kind == "archive" else None,
        str(checkout) if is_there else None,
    )


def _find_overrides(finds: Finds, data: Path, suites: Iterable[str]) -> None:
    for key in (*suites, _USERS):
        path = data / "overrides" / f"{re.sub(r'[^A-Za-z0-9_-]+', '_', key)}.json"
        for server, written in _object(finds, path).items():
            if fields := _part(finds, written, dict, f"{shorten(path)}: {server}"):
                finds.overrides[f"mcp:{'@user' if key == _USERS else _suite_id(key)}/{server}"] = fields
    for key, written in _object(finds, data / "lsp-overrides.json").items():
        finds.overrides[_language_server_id(key)] = {"config": written}
    for key in _part(finds, _object(finds, data / "lsp-server-state.json").get("disabled"), list, shorten(data)):
        finds.overrides.setdefault(_language_server_id(str(key)), {})["enabled"] = False


def _language_server_id(key: str) -> str:
    holder, _, name = key.rpartition("/")
    return f"lsp:{'@user' if holder == 'direct' else _suite_id(holder)}/{name}"


def _suite_id(key: str) -> str:
    return "/".join(map(slug, key.split("/", 1)))


def _id_parts(key: str) -> list[str]:
    """A suite's document goes by a JSON array."""
    try:
        return _shaped(parse(key, key), list[str], key) or [key] if key.startswith("[") else key.split("/")
    except Refusal:
        return [key]


def _object(finds: Finds, path: Path) -> Json:
    with finds.noting():
        return load_object(path) if path.exists() else {}
    return {}


def _part(finds: Finds, value: Any, shape: type[Shape], origin: str) -> Shape:
    with finds.noting():
        return _shaped(value or shape(), shape, origin)
    return shape()


def _shaped(value: Any, shape: type[Shape], origin: str) -> Shape:
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        raise Fault.BAD_SHAPE.refusal(origin, reason=error) from error
