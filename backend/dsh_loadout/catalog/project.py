"""Reads what a project declares for the clients that work in it. Its files approve nothing."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from dsh_loadout.catalog.approval_hashes import approval_hash_of, scripts_of
from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.hooks import read_hooks
from dsh_loadout.catalog.layouts import KindPaths
from dsh_loadout.catalog.model import Resource, ResourceFolder
from dsh_loadout.catalog.resources import Declared, read_resource_folder, read_resources
from dsh_loadout.catalog.servers import read_servers
from dsh_loadout.formats.client_entries import ClientQuirks, with_our_fields
from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.formats.tomlfile import parse_toml
from dsh_loadout.system.reading import read_text
from dsh_loadout.system.stamps import paths_read
from dsh_loadout.system.worktrees import worktrees_of
from dsh_loadout.wire.kinds import KINDS, TRAITS, Kind, PerKind
from dsh_loadout.wire.problems import Fault, Problem, Refusal


class Section(NamedTuple):
    """Locates a kind's declarations: under `keys` in a file, or in the whole file if there are no keys."""

    kind: Kind
    file: str
    keys: tuple[str, ...] = ()


# The harness loads these by itself.
NATIVE_FOLDERS = (".dsh/skills", ".agents/skills")
_CLIENTS = (".claude", ".agents", ".cursor", ".zcode", ".qoder")
# Of two with one name, the earlier wins.
DOCUMENT_FOLDERS: PerKind[tuple[str, ...]] = {
    "skills": tuple(
        f"{client}/skills" for client in (".claude", ".codex", ".cursor", ".kimi", ".zcode", ".qoder", ".github")
    ),
    "commands": tuple(f"{client}/commands" for client in _CLIENTS),
    "personas": tuple(f"{client}/agents" for client in (*_CLIENTS, ".github")),
    # These are declared in `SECTIONS`.
    "mcp": (),
    "lsp": (),
    "hooks": (),
}
SECTIONS = (
    Section("mcp", ".mcp.json"),
    Section("mcp", ".agents/mcp.json"),
    Section("mcp", ".codex/config.toml", ("mcp_servers",)),
    Section("mcp", ".cursor/mcp.json"),
    Section("mcp", "zcode.json", ("mcp", "servers")),
    Section("mcp", ".zcode/config.json", ("mcp", "servers")),
    Section("mcp", ".qoder/settings.local.json", ("mcpServers",)),
    Section("mcp", ".qoder/settings.json", ("mcpServers",)),
    Section("lsp", ".lsp.json"),
    Section("lsp", ".agents/lsp.json"),
    Section("hooks", ".claude/settings.json", ("hooks",)),
    Section("hooks", ".claude/settings.local.json", ("hooks",)),
    Section("hooks", ".agents/hooks/hooks.json"),
    Section("hooks", ".agents/hooks.json"),
    Section("hooks", "zcode.json", ("hooks",)),
    Section("hooks", ".zcode/config.json", ("hooks",)),
    Section("hooks", ".qoder/settings.json", ("hooks",)),
    Section("hooks", ".qoder/settings.local.json", ("hooks",)),
)


class Project(Struct, frozen=True, kw_only=True):
    """Holds a project's resources.

    `approval_hashes` is keyed by kind and name, and covers each resource that runs something and the `scripts` that it
    names. `guard_hashes` covers what the guards that were approved for it would run, declared or not, and `scripts` has
    their files too. `worktrees` are the folders that its repository lists as such.
    """

    root: str
    native: list[Resource] = []
    others: list[Resource] = []
    problems: list[Problem] = []
    approval_hashes: dict[tuple[Kind, str], str] = {}
    guard_hashes: list[str] = []
    scripts: list[str] = []
    worktrees: list[str] = []


def read_project(
    root: str, mend: Callable[[ResourceFolder], ResourceFolder] = lambda found: found, guards: Sequence[Any] = ()
) -> Project:
    """Reads a project's resources. `root` must have no symlink in it.

    `mend` adds what broken files last declared. `guards` are the declarations of those that were approved for it.
    """
    if not os.path.isdir(root):
        return Project(root=root)
    native = read_resource_folder(root, {"skills": KindPaths(NATIVE_FOLDERS)})
    folder = Folder(root)
    documents = (
        resource
        for kind in KINDS
        for place in DOCUMENT_FOLDERS[kind]
        for resource in read_resources(folder, {kind: KindPaths((place,))}, Declared({}, ""))
    )
    found = {(resource.kind, resource.name): resource for resource in native.resources}
    for resource in (*documents, *(item for section in SECTIONS for item in _read_section(folder, section))):
        winner = found.setdefault((resource.kind, resource.name), resource)
        if winner.path != resource.path:
            place = os.path.relpath(winner.path or root, root)
            folder.problems.append(Fault.SHADOWED.at(resource.path, name=resource.name, winner=place))
    others = mend(ResourceFolder(root, list(found.values())[len(native.resources) :], folder.problems))
    running = [resource for resource in others.resources if resource.declaration is not None]
    declarations = [resource.declaration for resource in running]
    undeclared = [guard for guard in guards if guard not in declarations]
    scripts = {path for declaration in (*declarations, *undeclared) for path in scripts_of(root, declaration)}
    paths_read().update(scripts)
    return Project(
        root=root,
        native=native.resources,
        others=others.resources,
        problems=native.problems + others.problems,
        approval_hashes={
            (resource.kind, resource.name): approval_hash_of(root, resource.declaration) for resource in running
        },
        guard_hashes=[approval_hash_of(root, guard) for guard in undeclared],
        scripts=sorted(scripts),
        worktrees=worktrees_of(root),
    )


def _read_section(folder: Folder, section: Section) -> Iterator[Resource]:
    path = folder.find(section.file)
    if path is None:
        return
    try:
        document: Any = _load_codex(folder, path) if path.endswith(".toml") else load_object(path, folder.problems)
    except Refusal as refusal:
        if refusal.problem not in folder.problems:
            folder.problems.append(refusal.problem)
        return
    if section.keys:
        for key in section.keys:
            document = document.get(key, {}) if isinstance(document, dict) else document
        document = {TRAITS[section.kind].manifest_key: document}
    for resource in (read_hooks if section.kind == "hooks" else read_servers)(folder, section.kind, document, path):
        # With a slash in it, a made-up event could give a hook the id of one in a project further down.
        yield replace(resource, key=resource.key.replace("/", "-")) if "/" in resource.key else resource


def _load_codex(folder: Folder, path: str) -> dict[str, Any]:
    document = parse_toml(read_text(path), path)
    written, servers = document.get("mcp_servers"), {}
    if not isinstance(written, dict):
        return document
    for name, entry in written.items():
        try:
            servers[name], lost = (
                with_our_fields(entry, ClientQuirks(), path) if isinstance(entry, dict) else (entry, [])
            )
            folder.problems += [Fault.NO_EQUIVALENT.at(f"{path}: {name}", field=field) for field in lost]
        except Refusal as refusal:
            folder.problems.append(refusal.problem)
    return {"mcp_servers": servers}
