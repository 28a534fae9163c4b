"""Creates, edits, renames and deletes the user's own skills, commands, personas and hooks."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from dsh_loadout.catalog.documents import SKILL_FILE, document_text, read_draft
from dsh_loadout.catalog.hooks import hook_key
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.frontmatter import split
from dsh_loadout.formats.hooks import parse_hook
from dsh_loadout.formats.names import COMMAND_NAME, SKILL_NAME, digest
from dsh_loadout.formats.redaction import unredact
from dsh_loadout.formats.yamlfile import check_yaml
from dsh_loadout.operations.commit import Change, commit
from dsh_loadout.operations.editing import editing
from dsh_loadout.state.console import Console
from dsh_loadout.state.entries import USER, Entry
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.stored import State, without
from dsh_loadout.system.limits import DOCUMENT_BYTES, in_mib
from dsh_loadout.system.reading import decode, is_inside, read_bytes, read_if_present
from dsh_loadout.wire.documents import CheckDocument, Draft, SaveDocument
from dsh_loadout.wire.hooks import SaveHook
from dsh_loadout.wire.problems import Fault, Problem, Refusal, has_error
from dsh_loadout.wire.replies import Outcome

LONGEST_NAME = 64
ATTACHMENTS = 200
_FOLDERS = {"skills": "skills", "commands": "commands", "personas": "agents"}


def draft(console: Console, key: str) -> Draft:
    """Of any document, since a suite's can be copied."""
    entry = _entry(console, key)
    if entry.resource.kind not in _FOLDERS or entry.reported:
        raise Fault.NOT_FOUND.refusal(key, name=key)
    text = document_text(entry.resource)
    return Draft(text.replace("\r\n", "\n"), digest(text))


def check(request: CheckDocument) -> list[Problem]:
    name, resource = request.name, read_draft(request.kind, request.name, request.text)
    problems = list(resource.problems)
    if len(name) > LONGEST_NAME or not (SKILL_NAME if request.kind == "skills" else COMMAND_NAME).fullmatch(name):
        problems.append(Fault.BAD_NAME.at("name", name=name))
    elif resource.name != name:
        problems.append(Fault.OTHER_NAME.at("name", name=resource.name))
    if len(request.text.encode()) > DOCUMENT_BYTES:
        problems.append(Fault.TOO_LARGE.at(name, limit=in_mib(DOCUMENT_BYTES)))
    elif request.kind == "skills":
        try:
            # Its lines are counted from the opening ---.
            check_yaml(f"\n{split(request.text)[0] or ''}", name)
        except Refusal as refusal:
            facts = {"line": "?", "reason": refusal.problem.message.rstrip(".")} | refusal.problem.facts
            problems.append(Fault.NOT_YAML.at(name, **facts))
    return problems


async def save_document(console: Console, request: SaveDocument) -> Outcome:
    operation = console.activity.begin("save-document")
    operation.concerns([request.name])
    if has_error(problems := check(request)):
        raise Refusal(problems[0], "name" if problems[0].location == "name" else "text")
    key, folder = f"{request.kind}:{USER}/{request.name}", console.home.agents / _FOLDERS[request.kind]
    fresh = own_path(console, request.kind, request.name)

    def plan(state: State) -> Change:
        is_new_name = key != request.id
        if is_new_name and (key in console.entries or os.path.lexists(fresh)):
            raise Refusal(Fault.DUPLICATE.at("name", name=request.name), "name")
        if request.id is None:
            original = _entry(console, request.copy_of) if request.copy_of else None
            copies = attachments(original.resource, fresh.parent, original.root) if original else ()
            return Change(_moved(state, None, key), (*copies, FileEdit(str(fresh), None, request.text.encode())))
        path = _own(console, request.id, request.kind).resource.path or ""
        before = read_bytes(path)
        written = decode(before, path, "utf-8")
        if request.revision not in (None, digest(written.removeprefix("\ufeff"))):
            raise Fault.FILE_CHANGED.refusal(path)
        text = request.text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in written else request.text
        after = ("\ufeff" * written.startswith("\ufeff") + text).encode()
        # A skill's attachments stay with it, and a link's target where it is. Their frontmatter has the name.
        if is_new_name and request.kind != "skills" and is_inside(path, os.path.realpath(folder)):
            return Change(
                _moved(state, request.id, key), (FileEdit(str(fresh), None, after), FileEdit(path, before, None))
            )
        if read_draft(request.kind, Path(path).stem, request.text).name != request.name and is_new_name:
            raise Refusal(Fault.MISSING_FIELD.at(path, field="name"), "text")
        return Change(_moved(state, request.id, key), (FileEdit(path, before, after),))

    return await commit(console, operation, plan)


async def save_hook(console: Console, request: SaveHook) -> Outcome:
    operation = console.activity.begin("save-document")
    operation.concerns([request.event])

    def plan(state: State) -> Change:
        old = _own(console, request.id, "hooks") if request.id else None
        declared = old.resource.declaration if old else {"event": None, "matcher": "", "handler": {"type": "command"}}
        if old and request.revision not in (None, digest(declared)):
            raise Fault.FILE_CHANGED.refusal(old.resource.path)
        kept = declared["handler"] if isinstance(declared["handler"], dict) else {}
        timeout = request.timeout and (int(request.timeout) if request.timeout.is_integer() else request.timeout)
        given = {
            "command": unredact(request.command, kept.get("command"), "command"),
            "timeout": timeout,
            "async": request.is_async or None,
        }
        handler = {key: value for key, value in (kept | given).items() if value is not None}
        declaration = {"event": request.event, "matcher": request.matcher, "handler": handler}
        parse_hook(declaration, request.event)
        key = f"hooks:{USER}/{hook_key(declaration)}"
        if key != request.id and key in console.entries:
            raise Refusal(Fault.DUPLICATE.at("command", name=console.entries[key].name), "command")
        stays = (declared["event"], declared["matcher"]) == (request.event, request.matcher)

        def change(events: dict[str, Any]) -> None:
            if old:
                _replace_handler(events, old, handler if stays else None)
            if not stays:
                groups = events.get(request.event, [])
                group = ({"matcher": request.matcher} if request.matcher else {}) | {"hooks": [handler]}
                events[request.event] = [*(groups if isinstance(groups, list) else [groups]), group]

        plain = console.home.agents / "hooks.json"
        path = (
            Path(old.resource.path or "") if old else plain if plain.exists() else plain.with_name("hooks") / plain.name
        )
        return Change(_moved(state, request.id, key), (editing(path, "hooks", change),))

    return await commit(console, operation, plan)


async def delete(console: Console, key: str) -> Outcome:
    """A skill's attachments stay."""
    operation = console.activity.begin("delete-document")

    def plan(state: State) -> Change:
        entry = _own(console, key, *_FOLDERS, "hooks")
        path = entry.resource.path or ""
        operation.concerns([entry.name])
        if entry.resource.kind == "hooks":
            edit = editing(Path(path), "hooks", lambda events: _replace_handler(events, entry, None))
        else:
            edit = FileEdit(path, read_bytes(path), None)
        return Change(without(state, ["switches", "routes"], key.__eq__), (edit,))

    return await commit(console, operation, plan)


def _entry(console: Console, key: str) -> Entry:
    if key not in console.entries:
        raise Fault.NOT_FOUND.refusal(key, name=key)
    return console.entries[key]


def _own(console: Console, key: str, *kinds: str) -> Entry:
    if key not in console.entries:
        raise Fault.FILE_CHANGED.refusal(key)
    if (entry := console.entries[key]).owner != "user" or entry.resource.kind not in kinds:
        raise Fault.NOT_YOURS.refusal(entry.name)
    return entry


def _moved(state: State, old: str | None, new: str) -> State:
    """What was off stays off under its new id, and what is new is on."""
    if old == new:
        return state
    switches = without(state, ["switches"], {old, new}.__contains__).switches
    return replace(state, switches=switches | ({new: state.switches[old]} if old and old in state.switches else {}))


def own_path(console: Console, kind: str, name: str) -> Path:
    folder = console.home.agents / _FOLDERS[kind]
    return folder / name / SKILL_FILE if kind == "skills" else folder / f"{name}.md"


def attachments(skill: Resource, target: Path, suite_folder: str | None = None) -> Iterator[FileEdit]:
    source = Path(skill.path or "")
    if source.name != SKILL_FILE or str(source.parent) == suite_folder:
        return
    files = [
        path
        for path in source.parent.rglob("*")
        if path != source
        and ".git" not in path.relative_to(source.parent).parts
        and path.is_file()
        and not path.is_symlink()
    ]
    if len(files) > ATTACHMENTS:
        raise Fault.TOO_LARGE.refusal(source.parent, limit=f"{ATTACHMENTS} files")
    for path in files:
        copy, content = target / path.relative_to(source.parent), read_bytes(path)
        # A deleted skill leaves its attachments.
        if read_if_present(copy) != content:
            yield FileEdit(str(copy), None, content, 0o700 if os.access(path, os.X_OK) else None)


def _replace_handler(events: dict[str, Any], entry: Entry, handler: dict[str, Any] | None) -> None:
    """The file, not our last reading of it, must have the handler."""
    declared = entry.resource.declaration
    groups = events.get(declared["event"])
    for group in groups if isinstance(groups, list) else ():
        is_group = isinstance(group, dict) and isinstance(group.get("hooks"), list)
        holder: Any = group["hooks"] if is_group else groups
        if declared["handler"] in holder and (not is_group or (group.get("matcher") or "") == declared["matcher"]):
            at = holder.index(declared["handler"])
            holder[at : at + 1] = [handler] if handler else []
            if is_group and not holder:
                events[declared["event"]].remove(group)
            if not groups:
                del events[declared["event"]]
            return
    raise Fault.FILE_CHANGED.refusal(entry.resource.path)
