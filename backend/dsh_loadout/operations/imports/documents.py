"""Makes the steps that copy skills, commands and personas, with a skill's attachments."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from dsh_loadout.catalog.model import Resource
from dsh_loadout.catalog.other_tools.findings import Findings
from dsh_loadout.formats.frontmatter import split
from dsh_loadout.operations.documents import attachments, user_document_path
from dsh_loadout.operations.imports.steps import Step, Work, clash_choices, free_name, item_of
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.system.home import Home
from dsh_loadout.system.reading import read_bytes, read_if_present, read_text
from dsh_loadout.wire.kinds import is_document
from dsh_loadout.wire.sharing import Decision


def document_steps(inventory: Inventory, home: Home, findings: Findings) -> Iterator[Step]:
    existing = {(item.kind, item.name): item for item in inventory.library.user.resources}
    numbered = defaultdict(list)
    for resource in existing.values():
        stem, _, number = resource.name.rpartition("-")
        if number.isdecimal():
            numbered[resource.kind, stem].append(resource)
    for origin, found in findings.documents:
        assert is_document(found.kind)
        with findings.collecting_problems():
            mine, alias = existing.get((found.kind, found.name)), ""
            # One that was kept under another name last time is there already.
            twins = [mine, *numbered[found.kind, found.name]] if mine else []
            is_same = any(_content(item) == _content(found) for item in twins)
            if not is_same and (mine or os.path.lexists(user_document_path(home, found.kind, found.name))):
                alias = free_name(found.name, {item.name for item in twins})
            choices = clash_choices(is_replaceable=mine is not None) if alias else []
            item = item_of(
                found.kind, found.name, origin, found.description, is_same=is_same, choices=choices, alias=alias
            )
            yield Step(item, partial(_take, home, found, mine, alias))


def _content(document: Resource) -> tuple[str, list[str]]:
    return document.description, split(read_text(document.path or ""))[1].split()


def _take(
    home: Home, found: Resource, mine: Resource | None, alias: str, work: Work, decision: Decision | None
) -> None:
    assert is_document(found.kind)
    content = read_bytes(found.path or "")
    path = user_document_path(home, found.kind, alias if decision == "rename" else found.name)
    if decision == "rename" and re.search(r"(?m)^name *:", split(read_text(found.path or ""))[0] or ""):
        content = re.sub(rb"(?m)^name *:[^\r\n]*", f"name: {alias}".encode(), content, count=1)
    edits = [*attachments(found, path.parent), FileEdit(str(path), None, content)]
    if decision == "replace" and mine and mine.path:
        edits = [replace(edit, before=read_if_present(edit.path)) for edit in edits]
        if Path(mine.path) != path.resolve():
            edits.append(FileEdit(mine.path, read_bytes(mine.path), None))
    work.files += edits
