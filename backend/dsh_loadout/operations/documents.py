"""Creates, edits, renames and deletes the user's own skills, commands and personas."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from dsh_loadout.catalog.documents import SKILL_FILE, read_draft
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.ids import USER, make_id
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.stored_state import State, with_id_changed, without
from dsh_loadout.operations.hooks import hook_removal
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.documents import document_problems
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.lookup import find_entry, require_user_owned
from dsh_loadout.system.home import Home
from dsh_loadout.system.reading import decode, is_inside, read_bytes, read_if_present
from dsh_loadout.wire.documents import SaveDocument
from dsh_loadout.wire.kinds import TRAITS, DocumentKind
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal, has_error
from dsh_loadout.wire.replies import Outcome

ATTACHMENTS = 200


async def save_document(writer: Writer, request: SaveDocument) -> Outcome:
    operation = writer.activity.begin("save-document", [request.name])
    if has_error(problems := document_problems(request)):
        raise Refusal(problems[0], "name" if problems[0].location == "name" else "text")
    key, folder = make_id(request.kind, USER, request.name), writer.home.agents / TRAITS[request.kind].path
    fresh = user_document_path(writer.home, request.kind, request.name)

    def plan(state: State) -> Change:
        is_new_name = key != request.id
        if is_new_name and (key in writer.inventory.entries or os.path.lexists(fresh)):
            raise Refusal(Fault.DUPLICATE.at("name", name=request.name), "name")
        if request.id is None:
            original = find_entry(writer.inventory, request.copy_of) if request.copy_of else None
            copies = attachments(original.resource, fresh.parent, original.root) if original else ()
            return Change(
                with_id_changed(state, None, key), (*copies, FileEdit(str(fresh), None, request.text.encode()))
            )
        path = require_user_owned(writer.inventory, request.id, request.kind).resource.path or ""
        before = read_bytes(path)
        written = decode(before, path, "utf-8")
        if request.revision not in (None, digest(written.removeprefix("\ufeff"))):
            raise Fault.FILE_CHANGED.refusal(path)
        text = request.text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in written else request.text
        after = ("\ufeff" * written.startswith("\ufeff") + text).encode()
        # A skill's attachments stay with it, and a link's target where it is. Their frontmatter has the name.
        if is_new_name and request.kind != "skills" and is_inside(path, os.path.realpath(folder)):
            return Change(
                with_id_changed(state, request.id, key),
                (FileEdit(str(fresh), None, after), FileEdit(path, before, None)),
            )
        if read_draft(request.kind, Path(path).stem, request.text).name != request.name and is_new_name:
            raise Refusal(Fault.MISSING_FIELD.at(path, field="name"), "text")
        return Change(with_id_changed(state, request.id, key), (FileEdit(path, before, after),))

    return await writer.commit(operation, plan)


async def delete_document(writer: Writer, key: str) -> Outcome:
    """Deletes one of the user's documents or hooks. A skill's attachments stay."""
    operation = writer.activity.begin("delete-document")

    def plan(state: State) -> Change:
        entry = require_user_owned(writer.inventory, key, *get_args(DocumentKind), "hooks")
        path = entry.resource.path or ""
        operation.set_subjects([entry.name])
        edit = hook_removal(entry) if entry.resource.kind == "hooks" else FileEdit(path, read_bytes(path), None)
        return Change(without(state, ["switches", "routes"], key.__eq__), (edit,))

    return await writer.commit(operation, plan)


def user_document_path(home: Home, kind: DocumentKind, name: str) -> Path:
    folder = home.agents / TRAITS[kind].path
    return folder / name / SKILL_FILE if kind == "skills" else folder / f"{name}.md"


def attachments(skill: Resource, target: Path, suite_folder: str | None = None) -> Iterator[FileEdit]:
    source = Path(skill.path or "")
    if source.name != SKILL_FILE or str(source.parent) == suite_folder:
        return
    found = (
        path
        for path in source.parent.rglob("*")
        if path != source
        and ".git" not in path.relative_to(source.parent).parts
        and path.is_file()
        and not path.is_symlink()
    )
    files = list(itertools.islice(found, ATTACHMENTS + 1))
    if len(files) > ATTACHMENTS:
        raise Fault.TOO_LARGE.refusal(source.parent, limit=Phrase.FILE_LIMIT.of(count=ATTACHMENTS))
    for path in files:
        copy, content = target / path.relative_to(source.parent), read_bytes(path)
        # A deleted skill leaves its attachments.
        if read_if_present(copy) != content:
            yield FileEdit(str(copy), None, content, 0o700 if os.access(path, os.X_OK) else None)
