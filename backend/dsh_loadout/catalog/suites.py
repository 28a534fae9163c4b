"""Reads one suite from its folder and its catalog entry."""

import os
from typing import Any

from msgspec.structs import replace

from dsh_loadout.catalog.agent_plugin import checked_servers, is_agent_plugin, read_manifest
from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.layouts import AGENT_PLUGIN, CLAUDE_CODE, COPILOT, LAYOUTS, LOOSE, ROOT_MANIFEST, Layout
from dsh_loadout.catalog.model import Resource, Suite
from dsh_loadout.catalog.options import read_options
from dsh_loadout.catalog.resources import Declared, read_resources
from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.formats.names import slug
from dsh_loadout.wire.problems import Fault, Problem, Refusal

# The suite that gathers the skills and personas that belong to no other.
LOOSE_SKILLS = "@skills"
# Other clients act on these manifest fields. We report them as ignored.
_UNSUPPORTED = ("systemPrompt", "systemPromptPath", "sessionStart", "dependencies", "outputStyles")
_MANIFESTS = [(AGENT_PLUGIN, ROOT_MANIFEST), *((layout, name) for layout in LAYOUTS for name in layout.manifests)]


def read_suite(path: str, entry: dict[str, Any], source_root: str | None = None) -> Suite:
    """Reads the suite at `path`, which must have no symlink in it.

    The manifest takes precedence and `entry` fills its gaps. The reverse holds if the entry sets `strict` to false.
    """
    folder = Folder(path)
    if folder.problems:
        return describe(entry, problems=folder.problems)
    is_loose = entry.get("name") == LOOSE_SKILLS
    repeats: list[Problem] = []
    found = (LOOSE, {}, path) if is_loose else _first_good_manifest(folder, repeats)
    folder.problems += repeats
    if found is None:
        # A suite whose manifest is broken is not quietly taken for a plain folder of skills.
        return describe(entry, problems=folder.problems)
    layout, manifest, origin = found
    folder.dialect = layout.dialect
    strict = entry.get("strict") is not False
    fields = entry | manifest if strict else manifest | entry
    if entry.get("hooks") and manifest.get("hooks") and entry["hooks"] != manifest["hooks"]:
        # A hook may be a safeguard, so neither list hides the other.
        lists = (manifest["hooks"], entry["hooks"]) if strict else (entry["hooks"], manifest["hooks"])
        fields["hooks"] = [item for each in lists for item in (each if isinstance(each, list) else [each])]
    folder.problems += [Fault.IGNORED.at(origin, field=key) for key in _UNSUPPORTED if fields.get(key)]
    is_portable = layout.id == AGENT_PLUGIN.id
    declared = {} if is_portable else dict(fields)
    borrowed: dict[str, str] = {}
    resources: list[Resource] = []
    if layout is COPILOT and source_root:
        borrowed, resources = _borrow(folder, declared, origin, source_root)
    # Entries that share a repository's root each list their own share of it.
    exclusive = not strict or (entry.get("source") in (".", "./") and "skills" in entry)
    resources += read_resources(folder, layout.places, Declared(declared, origin, exclusive))
    if is_portable:
        servers = checked_servers(folder, [item for item in resources if item.kind == "mcp"], fields)
        resources = [item for item in resources if item.kind != "mcp"] + servers
    if is_loose:
        borrowed = {
            name: place for key in ("skills", "agents") for name in entry.get(key, ()) if (place := folder.find(name))
        }
    suite = describe(entry, fields, problems=folder.problems)
    options = read_options(fields.get("userConfig"))
    return replace(
        suite, folder=path, layout=layout.id, resources=resources, options=options, borrowed=borrowed, loose=is_loose
    )


def describe(entry: dict[str, Any], fields: dict[str, Any] | None = None, *, problems: list[Problem]) -> Suite:
    fields = fields or entry
    author, keywords = fields.get("author"), fields.get("keywords") or fields.get("tags")
    name = _text(fields.get("name"))
    return Suite(
        name=name if name == LOOSE_SKILLS else slug(name) or entry_name(entry),
        written_name=name,
        entry=entry,
        description=_text(fields.get("description") or fields.get("shortDescription")),
        version=_text(fields.get("version")),
        author=_text(author.get("name") if isinstance(author, dict) else author),
        homepage=_text(fields.get("homepage")),
        license=_text(fields.get("license")),
        keywords=[word for word in keywords if isinstance(word, str)] if isinstance(keywords, list) else [],
        problems=problems,
    )


def entry_name(entry: dict[str, Any]) -> str:
    return slug(_text(entry.get("name") or entry.get("id"))) or "unnamed"


def has_manifest(folder: Folder) -> bool:
    return any(folder.find(manifest) for _, manifest in _MANIFESTS)


def _first_good_manifest(folder: Folder, repeats: list[Problem]) -> tuple[Layout, dict[str, Any], str] | None:
    at_root: dict[str, Any] | None = None
    for layout, manifest in _MANIFESTS:
        try:
            if not (path := folder.find(manifest)):
                continue
            fields = load_object(path, repeats)
            if layout is AGENT_PLUGIN and is_agent_plugin(fields):
                return *read_manifest(folder, fields, path), path
            if layout is AGENT_PLUGIN:
                at_root = fields
            elif at_root is None or layout is CLAUDE_CODE:
                return layout, fields | (at_root or {}), path
        except Refusal as refusal:
            folder.problems.append(refusal.problem)
    if at_root is not None:
        return CLAUDE_CODE, at_root, os.path.join(folder.root, ROOT_MANIFEST)
    return None if folder.problems else (LAYOUTS[-1], {}, folder.root)


def _borrow(
    folder: Folder, declared: dict[str, Any], origin: str, source_root: str
) -> tuple[dict[str, str], list[Resource]]:
    """Reads the skills and personas that GitHub's marketplace lists by paths from the repository's root.

    Removes those paths from `declared`, and returns the borrowed files and their resources.
    """
    source, borrowed = Folder(source_root), {}
    from_root: dict[str, list[str]] = {}
    for key in ("skills", "agents"):
        if not isinstance(declared.get(key), list):
            continue
        in_suite, from_root[key] = [], []
        for item in declared[key]:
            name = os.path.normpath(item) if isinstance(item, str) else ".."
            stays_in_suite = name.startswith(("..", "/")) or folder.find(name)
            if not stays_in_suite and (found := _listed_file(source, name)):
                spelling, borrowed[name] = found
                from_root[key].append(spelling)
            else:
                in_suite.append(item)
        declared[key] = in_suite
    return borrowed, read_resources(source, LOOSE.places, Declared(from_root, origin))


def _listed_file(source: Folder, name: str) -> tuple[str, str] | None:
    """Returns a listed file's actual name and its path. GitHub lists `x.md` for a file called `x.agent.md`."""
    for spelling in (name, name.removesuffix(".md") + ".agent.md"):
        if path := source.find(spelling):
            return spelling, path
    return None


def _text(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""
