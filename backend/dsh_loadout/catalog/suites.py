"""Reads one suite from its folder and its catalog entry."""

from typing import Any

from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.layouts import LAYOUTS, Layout
from dsh_loadout.catalog.model import Resource, Suite
from dsh_loadout.catalog.resources import Declared, read_resources
from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.formats.names import slug
from dsh_loadout.wire.problems import Problem, Refusal

# The suite that gathers a source's skills when they belong to no other.
LOOSE_SKILLS = "@skills"


def read_suite(path: str, entry: dict[str, Any]) -> Suite:
    """`path` has no symlink in it. The manifest rules and `entry` fills its gaps, unless the entry is not `strict`."""
    folder = Folder(path)
    if folder.problems:
        return describe(entry, problems=folder.problems)
    found = _first_good_manifest(folder)
    if found is None:
        # A suite whose manifest is broken is not quietly taken for a plain folder of skills.
        return describe(entry, problems=folder.problems)
    layout, manifest, origin = found
    strict = entry.get("strict") is not False
    fields = entry | manifest if strict else manifest | entry
    # Entries that share a repository's root each list their own share of it.
    exclusive = not strict or (entry.get("source") in (".", "./") and "skills" in entry)
    resources = read_resources(folder, layout.places, Declared(fields, origin, exclusive))
    return describe(entry, fields, folder=path, layout=layout.id, resources=resources, problems=folder.problems)


def describe(
    entry: dict[str, Any],
    fields: dict[str, Any] | None = None,
    *,
    folder: str | None = None,
    remote: str | None = None,
    layout: str = "",
    resources: list[Resource] | None = None,
    problems: list[Problem],
) -> Suite:
    fields = fields or entry
    author, keywords = fields.get("author"), fields.get("keywords") or fields.get("tags")
    name = _text(fields.get("name"))
    return Suite(
        name=name if name == LOOSE_SKILLS else slug(name) or entry_name(entry),
        entry=entry,
        folder=folder,
        remote=remote,
        layout=layout,
        description=_text(fields.get("description")),
        version=_text(fields.get("version")),
        author=_text(author.get("name") if isinstance(author, dict) else author),
        homepage=_text(fields.get("homepage")),
        license=_text(fields.get("license")),
        keywords=[word for word in keywords if isinstance(word, str)] if isinstance(keywords, list) else [],
        resources=resources or [],
        problems=problems,
    )


def entry_name(entry: dict[str, Any]) -> str:
    return slug(_text(entry.get("name"))) or "unnamed"


def has_manifest(folder: Folder) -> bool:
    return any(folder.find(manifest) for layout in LAYOUTS for manifest in layout.manifests)


def _first_good_manifest(folder: Folder) -> tuple[Layout, dict[str, Any], str] | None:
    for layout in LAYOUTS:
        for manifest in layout.manifests:
            try:
                if path := folder.find(manifest):
                    return layout, load_object(path), path
            except Refusal as refusal:
                folder.problems.append(refusal.problem)
    return None if folder.problems else (LAYOUTS[-1], {}, folder.root)


def _text(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""
