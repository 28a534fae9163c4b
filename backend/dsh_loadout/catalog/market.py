"""Finds the suites that a source offers: those its catalog lists, or else those its folders hold."""

import os
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from dsh_loadout.catalog.documents import SKILL_FILE
from dsh_loadout.catalog.entry_locations import locate
from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.layouts import LAYOUTS
from dsh_loadout.catalog.model import Market, Suite
from dsh_loadout.catalog.suites import LOOSE_SKILLS, describe, entry_name, has_manifest, read_suite
from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.formats.locations import Remote, base_name
from dsh_loadout.formats.names import slug
from dsh_loadout.formats.redaction import as_text
from dsh_loadout.system.progress import Report, unreported
from dsh_loadout.wire.kinds import TRAITS
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal

SEARCH_DEPTH = 4
# A catalog often lags behind these folders.
_SUITE_PARENTS = ("plugins", "external_plugins", "skills")


def read_market(path: str, location: str, report: Report = unreported) -> Market:
    """Reads the suites in the folder at `path`.

    `location` is where the source came from. It names a suite at the root that has no manifest to name it.
    """
    root = Folder(os.path.realpath(path))
    if root.problems:
        return Market("", {}, root.problems)
    name, found = _from_catalog(root, location, report)
    found, loose = (found, []) if found else _from_folders(root, base_name(location))
    found += _unclaimed(root, found, loose)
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


def _from_catalog(root: Folder, location: str, report: Report) -> tuple[str, list[Suite]]:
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
            suite, folder = _read_entry(root, entry, index, base if isinstance(base, str) else "", file, location)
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
        raise Fault.BAD_FIELD.refusal(file, field="plugins", expected=Phrase.ARRAY)
    return entries


def _read_entry(root: Folder, entry: Any, index: int, base: str, file: str, location: str) -> tuple[Suite, str | None]:
    """Returns a catalog entry's suite, and the local folder that it points to, if any."""
    if not isinstance(entry, dict):
        problem = Fault.BAD_FIELD.at(file, field=f"plugins[{index}]", expected=Phrase.OBJECT)
        return describe({"name": f"entry-{index + 1}"}, problems=[problem]), None
    if "name" not in entry and "id" in entry:
        entry = entry | {"name": entry["id"]}
    try:
        place = locate(entry, file, location)
    except Refusal as refusal:
        return describe({"name": f"entry-{index + 1}"} | entry, problems=[refusal.problem]), None
    if isinstance(place, Remote):
        return replace(describe(entry, problems=[]), remote=place), None
    known = len(root.problems)
    # Some catalogs set a base and also repeat it in each entry.
    rebased = base and not place.startswith(".") and not root.find(place)
    path = root.declared(f"{base}/{place}" if rebased else place)
    if path is None:
        problems, root.problems[known:] = root.problems[known:], []
        return describe(entry, problems=problems), None
    return read_suite(path, {"name": os.path.basename(path)} | entry, root.root), path


def _unlisted(root: Folder, listed: set[str | None]) -> Iterator[Suite]:
    for parent in filter(None, map(root.find, _SUITE_PARENTS)):
        for name, path, is_folder in root.children(parent):
            if is_folder and path not in listed and has_manifest(Folder(path)):
                yield read_suite(path, {"name": name}, root.root)


def _from_folders(root: Folder, fallback_name: str) -> tuple[list[Suite], list[str]]:
    """Searches the folders for suites. Also returns the paths of skills that are in no suite."""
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
    return suites, loose


def _unclaimed(root: Folder, suites: list[Suite], loose: list[str]) -> list[Suite]:
    """Makes one more suite from the `loose` skills, and the root's skills and personas that no suite has."""
    if any(suite.folder == root.root for suite in suites):
        return []
    usual = {key: [key] for key in ("skills", "agents") if root.find(key)}
    if not (loose or usual):
        return []
    claimed = {resource.path for suite in suites for resource in suite.resources}
    everything = read_suite(
        root.root, {"name": LOOSE_SKILLS, "skills": loose + usual.get("skills", []), "agents": usual.get("agents", [])}
    )
    entry: dict[str, Any] = {"name": LOOSE_SKILLS, "description": "The skills and personas that belong to no suite."}
    for resource in everything.resources:
        if resource.path and resource.path not in claimed:
            place = os.path.relpath(resource.path, root.root).replace(os.sep, "/").removesuffix(f"/{SKILL_FILE}")
            entry.setdefault(TRAITS[resource.kind].manifest_key, []).append(place)
    root.problems += everything.problems
    return [read_suite(root.root, entry)] if entry.keys() & {"skills", "agents"} else []
