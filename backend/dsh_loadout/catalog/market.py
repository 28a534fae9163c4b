"""Finds the suites that a source offers: those its catalog lists, or else those its folders hold."""

import os
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from dsh_loadout.catalog.documents import SKILL_FILE
from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.layouts import LAYOUTS
from dsh_loadout.catalog.model import Market, Suite
from dsh_loadout.catalog.suites import LOOSE_SKILLS, describe, entry_name, has_manifest, read_suite
from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.formats.names import slug
from dsh_loadout.formats.redaction import as_text, redact
from dsh_loadout.system.progress import Report, unreported
from dsh_loadout.wire.problems import Fault, Refusal

SEARCH_DEPTH = 4
# A catalog often lags behind these folders.
_SUITE_PARENTS = ("plugins", "external_plugins")
# For each kind of entry that lives elsewhere, the field that says where.
_REMOTE_FIELDS = {
    "github": "repo",
    "url": "url",
    "git-subdir": "url",
    "remote": "url",
    "archive": "url",
    "npm": "package",
}


def read_market(path: str, fallback_name: str, report: Report = unreported) -> Market:
    """`fallback_name` names a suite that sits at the root and has no manifest to name it."""
    root = Folder(os.path.realpath(path))
    if root.problems:
        return Market("", {}, root.problems)
    name, found = _from_catalog(root, report)
    found = found or _from_folders(root, fallback_name)
    suites: dict[str, Suite] = {}
    for suite in found:
        # Entries that share a folder share its manifest's name too.
        key = entry_name(suite.entry) if suite.name in suites else suite.name
        if key in suites:
            root.problems.append(Fault.DUPLICATE.at(suite.folder or path, name=key))
        else:
            suites[key] = suite if key == suite.name else replace(suite, name=key)
    if not suites and not root.problems:
        root.problems.append(Fault.NO_SUITES.at(path))
    if len(found) == 1 and found[0].name != LOOSE_SKILLS:
        name = entry_name(found[0].entry) if name else found[0].name
    return Market(slug(name), suites, root.problems)


def _from_catalog(root: Folder, report: Report) -> tuple[str, list[Suite]]:
    for file in filter(None, (root.find(catalog) for layout in LAYOUTS for catalog in layout.catalogs)):
        try:
            catalog = load_object(file)
            entries = _entries(catalog, file)
        except Refusal as refusal:
            root.problems.append(refusal.problem)
            continue
        metadata = catalog.get("metadata")
        base = metadata.get("pluginRoot") if isinstance(metadata, dict) else None
        suites, listed = [], set()
        for index, entry in enumerate(entries):
            report("reading", index, len(entries))
            suite, folder = _read_entry(root, entry, index, base if isinstance(base, str) else "", file)
            suites.append(suite)
            listed.add(folder)
        if suites:
            return as_text(catalog.get("name") or ""), suites + list(_unlisted(root, listed))
    return "", []


def _entries(catalog: dict[str, Any], file: str) -> list[Any]:
    entries = catalog.get("plugins")
    if isinstance(entries, dict):
        return [{"name": name} | entry if isinstance(entry, dict) else entry for name, entry in entries.items()]
    if not isinstance(entries, list):
        raise Fault.BAD_FIELD.refusal(file, field="plugins", expected="array")
    return entries


def _read_entry(root: Folder, entry: Any, index: int, base: str, file: str) -> tuple[Suite, str | None]:
    """The suite, and the folder that the entry accounts for."""
    if not isinstance(entry, dict):
        problem = Fault.BAD_FIELD.at(file, field=f"plugins[{index}]", expected="object")
        return describe({"name": f"entry-{index + 1}"}, problems=[problem]), None
    try:
        place, is_remote = _locate(entry.get("source"), file)
    except Refusal as refusal:
        return describe({"name": f"entry-{index + 1}"} | entry, problems=[refusal.problem]), None
    if is_remote:
        return describe(entry, remote=redact(place), problems=[]), None
    known = len(root.problems)
    # Some catalogs set a base and also repeat it in each entry.
    rebased = base and not place.startswith(".") and not root.find(place)
    path = root.declared(f"{base}/{place}" if rebased else place)
    if path is None:
        problems, root.problems[known:] = root.problems[known:], []
        return describe(entry, problems=problems), None
    return read_suite(path, {"name": os.path.basename(path)} | entry), path


def _locate(source: Any, file: str) -> tuple[str, bool]:
    if isinstance(source, dict):
        kind = as_text(source.get("source") or ("url" if "url" in source else "local"))
        if kind != "local" and kind not in _REMOTE_FIELDS:
            raise Fault.UNKNOWN_ENTRY.refusal(file, kind=kind)
        place = source.get(_REMOTE_FIELDS.get(kind, "path"))
        if isinstance(place, str) and place:
            if kind == "local" or not place.startswith("."):
                return place, kind != "local"
            return f"{place}/{as_text(source.get('path') or '')}", False
    elif isinstance(source, str) and source:
        return source, "://" in source
    raise Fault.MISSING_FIELD.refusal(file, field="source")


def _unlisted(root: Folder, listed: set[str | None]) -> Iterator[Suite]:
    for parent in filter(None, map(root.find, _SUITE_PARENTS)):
        for name, path, is_folder in root.children(parent):
            if is_folder and path not in listed and has_manifest(Folder(path)):
                yield read_suite(path, {"name": name})


def _from_folders(root: Folder, fallback_name: str) -> list[Suite]:
    suites: list[Suite] = []
    loose: list[str] = []

    def search(folder: Folder, name: str, depth: int) -> None:
        skills = folder.find("skills")
        place = folder.root if folder.find(SKILL_FILE) else skills
        has_more = skills and (folder.find("commands") or folder.find("agents"))
        if has_manifest(folder) or has_more or (place and folder is root):
            suites.append(read_suite(folder.root, {"name": name}))
        elif place:
            loose.append(os.path.relpath(place, root.root))
        elif depth:
            for child_name, child, is_folder in root.children(folder.root):
                if is_folder and root.first_visit("suites", child):
                    search(Folder(child), child_name, depth - 1)

    search(root, fallback_name, SEARCH_DEPTH)
    if loose:
        suites.append(read_suite(root.root, {"name": LOOSE_SKILLS, "skills": loose}))
    return suites
