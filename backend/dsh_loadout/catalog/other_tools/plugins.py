"""Reads what the market and workspace-tools plugins have stored in the harness's folder."""

import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from dsh_loadout.catalog.documents import document_text
from dsh_loadout.catalog.market import read_market
from dsh_loadout.catalog.model import Suite
from dsh_loadout.catalog.other_tools import market_ids
from dsh_loadout.catalog.other_tools.findings import Findings, OldInstall, OldRule, OldSource, shaped
from dsh_loadout.catalog.personas import persona_settings
from dsh_loadout.formats.frontmatter import Frontmatter, split
from dsh_loadout.formats.ids import USERS_SUITE, kind_key, make_id, source_of, without_source
from dsh_loadout.formats.locations import classify
from dsh_loadout.formats.names import slug
from dsh_loadout.formats.yamlfile import parse_yaml
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import read_text
from dsh_loadout.wire.kinds import is_document
from dsh_loadout.wire.problems import Fault

_WITHOUT_EQUIVALENT = ("surface-toggles", "resource-favorites.json", "output-style")
# A name that is taken gets a number, which must fit too.
_PRESET_NAME_CHARACTERS = 70


class _Source(Struct, kw_only=True):
    id: str
    url: str
    branch: str | None = None
    kind: str = ""
    local: bool = False
    sha256: str | None = None


class _Install(Struct):
    enabled: bool = False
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


def find_in_market(findings: Findings, dsh: Path, configured: list[Any]) -> None:
    """Adds the market plugin's data to `findings`. `configured` are the sources in the plugin's patch row."""
    root = dsh / "agent-plugins"
    data = root / "data"
    state, origin = findings.object_in(root / "state.json"), shorten(root / "state.json")
    for written in [*findings.part(state.get("sources"), list, origin), *configured]:
        with findings.collecting_problems():
            _add_source(findings, shaped(written, _Source, origin), root / ".sources")
    installed = findings.part(state.get("installed"), dict, origin)
    running = functools.cache(lambda source: _suites_in(root / ".sources", source, findings))
    for key, written in installed.items():
        with findings.collecting_problems():
            _add_install(findings, key, written, running(source_of(key)), f"{origin}: {key}")
    _find_server_overrides(findings, data, installed)
    _find_language_server_overrides(findings, data)
    _find_presets(findings, data)
    left_behind = (name for name in _WITHOUT_EQUIVALENT if (data / name).exists())
    findings.problems += [Fault.NO_EQUIVALENT.at(shorten(root), field=name) for name in left_behind]


def add_preset(findings: Findings, written: Any, origin: str) -> None:
    preset = shaped(written, _Preset, origin)
    selection, lost = market_ids.selection_of(preset.enabled_ids)
    name = re.sub(r"[\s\x00-\x1f]+", " ", preset.name).strip()[:_PRESET_NAME_CHARACTERS] or "Preset"
    findings.presets.append((name, selection, [Fault.NO_EQUIVALENT.at(name, field=key) for key in lost]))


def find_rules(findings: Findings, dsh: Path) -> None:
    path = dsh / "settings.yaml"
    origin, settings = shorten(path), {}
    with findings.collecting_problems():
        if path.exists():
            settings = findings.part(parse_yaml(read_text(path), origin), dict, origin)
    section = findings.part(settings.get("workspace-tools"), dict, origin)
    for written in findings.part(section.get("rules"), list, origin):
        with findings.collecting_problems():
            _add_rule(findings, shaped(written, _Rule, origin), origin)


def _add_rule(findings: Findings, written: _Rule, origin: str) -> None:
    # Our reader of YAML gives every value as text, a null included.
    rule = OldRule(*("" if value in ("~", "null") else value for value in astuple(written)))
    if not (rule.workspace or rule.path):
        raise Fault.MISSING_FIELD.refusal(origin, field="path")
    if "\0" in rule.path:
        raise Fault.NO_SUCH_FOLDER.refusal(origin, path=rule.path)
    if rule.agent_preset or rule.permission_preset:
        findings.rules.append(rule)


def _add_source(findings: Findings, source: _Source, checkouts: Path) -> None:
    kind, location = classify(source.url)
    if kind == "git" or (kind == "folder" and source.kind == "git" and not source.local):
        checkout = checkouts / os.path.basename(source.id)
        is_there = os.path.exists(checkout / ".git")
        found = OldSource("git", location, source.branch, None, str(checkout) if is_there else None)
    else:
        found = OldSource(kind, location, None, source.sha256 if kind == "archive" else None, None)
    findings.sources.setdefault(slug(source.id) or "source", found)


def _suites_in(checkouts: Path, source_id: str, findings: Findings) -> dict[str, Suite]:
    folder, source = checkouts / os.path.basename(source_id), findings.sources.get(slug(source_id))
    return read_market(str(folder), source.location).suites if source and folder.is_dir() else {}


def _add_install(findings: Findings, key: str, written: Any, running: dict[str, Suite], origin: str) -> None:
    """Records an installed suite.

    Documents' switches and personas' models are read from the checkout, because the plugin stores them by editing those
    files.
    """
    install, suite_id = shaped(written, _Install, origin), market_ids.suite_id(key)
    if source_of(suite_id) not in findings.sources:
        raise Fault.NOT_FOUND.refusal(origin, name=source_of(key))
    kinds = [kind for surface, kind in market_ids.SURFACES.items() if install.surfaces.get(surface) is False]
    off, routes = [kind_key(suite_id, kind) for kind in kinds] + [suite_id] * (not install.enabled), {}
    suite = running.get(without_source(suite_id))
    for item in suite.resources if suite else ():
        if is_document(item.kind) and not item.problems:
            front, item_id = Frontmatter(split(document_text(item))[0]), make_id(item.kind, suite_id, item.name)
            if front.flag("disabled", default=False) or not (item.model_invocable or item.user_invocable):
                off.append(item_id)
            if item.kind == "personas":
                routes[item_id] = persona_settings(item).route
    findings.installs[suite_id] = OldInstall(off, routes)


def _find_server_overrides(findings: Findings, data: Path, suites: Iterable[str]) -> None:
    for key in (*suites, USERS_SUITE):
        path = data / "overrides" / f"{re.sub(r'[^A-Za-z0-9_-]+', '_', key)}.json"
        for name, written in findings.object_in(path).items():
            if fields := findings.part(written, dict, f"{shorten(path)}: {name}"):
                findings.overrides[market_ids.server_id(key, name)] = fields


def _find_language_server_overrides(findings: Findings, data: Path) -> None:
    for key, written in findings.object_in(data / "lsp-overrides.json").items():
        findings.overrides[market_ids.language_server_id(key)] = {"config": written}
    path = data / "lsp-server-state.json"
    for key in findings.part(findings.object_in(path).get("disabled"), list, shorten(path)):
        findings.overrides.setdefault(market_ids.language_server_id(str(key)), {})["enabled"] = False


def _find_presets(findings: Findings, data: Path) -> None:
    for path in sorted((data / "extension-presets").glob("*.json")):
        for written in findings.part(findings.object_in(path).get("presets"), list, shorten(path)):
            with findings.collecting_problems():
                add_preset(findings, written, shorten(path))
