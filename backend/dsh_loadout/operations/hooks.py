"""Adds, edits and removes a hook in the user's own files. A hook's id comes from its content."""

from pathlib import Path
from typing import Any

from dsh_loadout.catalog.hooks import hook_key
from dsh_loadout.formats.hooks import parse_hook
from dsh_loadout.formats.ids import USER, make_id
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import Masking
from dsh_loadout.formats.stored_state import State, with_id_changed
from dsh_loadout.formats.unmasking import unmasked
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.operations.json_files import edit_json_section
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.lookup import require_user_owned
from dsh_loadout.system.home import Home
from dsh_loadout.wire.hooks import SaveHook
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome


async def save_hook(writer: Writer, request: SaveHook) -> Outcome:
    operation = writer.activity.begin("save-document", [request.event])

    def plan(state: State) -> Change:
        old = require_user_owned(writer.inventory, request.id, "hooks") if request.id else None
        declared = old.resource.declaration if old else {"event": None, "matcher": "", "handler": {"type": "command"}}
        if old and request.revision not in (None, digest(declared)):
            raise Fault.FILE_CHANGED.refusal(old.resource.path)
        handler = _edited(
            declared["handler"] if isinstance(declared["handler"], dict) else {}, request, Masking(writer.secrets.known)
        )
        declaration = {"event": request.event, "matcher": request.matcher, "handler": handler}
        parse_hook(declaration, request.event)
        is_same = old and hook_key(declaration) == hook_key(declared)
        key = old.id if old and is_same else make_id("hooks", USER, hook_key(declaration))
        if key != request.id and key in writer.inventory.entries:
            raise Refusal(Fault.DUPLICATE.at("command", name=writer.inventory.entries[key].name), "command")
        stays = (declared["event"], declared["matcher"]) == (request.event, request.matcher)

        def change(events: dict[str, Any]) -> None:
            if old:
                _replace_handler(events, old, handler if stays else None)
            if not stays:
                groups = events.get(request.event, [])
                group = ({"matcher": request.matcher} if request.matcher else {}) | {"hooks": [handler]}
                events[request.event] = [*(groups if isinstance(groups, list) else [groups]), group]

        path = Path(old.resource.path or "") if old else _file_for_new(writer.home)
        return Change(with_id_changed(state, request.id, key), (edit_json_section(path, "hooks", change),))

    return await writer.commit(operation, plan)


def hook_removal(entry: Entry) -> FileEdit:
    return edit_json_section(
        Path(entry.resource.path or ""), "hooks", lambda events: _replace_handler(events, entry, None)
    )


def _edited(handler: dict[str, Any], request: SaveHook, masking: Masking) -> dict[str, Any]:
    given = {
        "command": unmasked(request.command, handler.get("command") or handler.get("bash"), masking, "command"),
        "timeout": request.timeout and (int(request.timeout) if request.timeout.is_integer() else request.timeout),
        "async": request.is_async or None,
    }
    return {key: value for key, value in (handler | given).items() if value is not None}


def _file_for_new(home: Home) -> Path:
    return plain if (plain := home.agents / "hooks.json").exists() else home.agents / "hooks" / "hooks.json"


def _replace_handler(events: dict[str, Any], entry: Entry, handler: dict[str, Any] | None) -> None:
    """Replaces or removes every copy of a handler. The change is refused if the file itself no longer has one."""
    declared = entry.resource.declaration
    groups, is_found = events.get(declared["event"]), False

    def changed(handlers: list[Any]) -> list[Any]:
        nonlocal is_found
        is_found = is_found or declared["handler"] in handlers
        return [
            item if item != declared["handler"] else handler
            for item in handlers
            if handler or item != declared["handler"]
        ]

    kept = []
    for group in groups if isinstance(groups, list) else ():
        if not (isinstance(group, dict) and isinstance(group.get("hooks"), list)):
            kept += changed([group])
        elif (group.get("matcher") or "") != declared["matcher"] or not group["hooks"]:
            kept.append(group)
        elif handlers := changed(group["hooks"]):
            kept.append(group | {"hooks": handlers})
    if not is_found:
        raise Fault.FILE_CHANGED.refusal(entry.resource.path)
    if kept:
        events[declared["event"]] = kept
    else:
        del events[declared["event"]]
