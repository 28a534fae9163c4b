"""Reads hook declarations, one resource for each handler. One bad handler is one problem."""

from collections.abc import Iterator
from typing import Any

from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.model import Resource
from dsh_loadout.catalog.servers import required_text
from dsh_loadout.formats.redaction import as_text, redact
from dsh_loadout.wire.base import Kind
from dsh_loadout.wire.problems import Fault, Refusal

_NOT_EVENTS = {"$schema", "description", "version", "disableAllHooks"}
# The field that says what each type of handler does.
_SUBSTANCE = {"command": "command", "process": "command", "http": "url", "prompt": "prompt", "agent": "prompt"}


def read_hooks(folder: Folder, kind: Kind, document: dict[str, Any], origin: str) -> Iterator[Resource]:
    # Kimi lists handlers that name their event, and ZCode nests its events one level deeper.
    events = {as_text(document["event"]): document} if "event" in document else document.get("hooks", document)
    if isinstance(events, dict) and isinstance(events.get("events"), dict):
        events = events["events"]
    if not isinstance(events, dict):
        folder.problems.append(Fault.BAD_FIELD.at(origin, field="hooks", expected="object"))
        return
    for event, groups in events.items():
        if event in _NOT_EVENTS:
            continue
        for group in groups if isinstance(groups, list) else [groups]:
            # Some clients list handlers directly, with no matcher group around them.
            fields = group if isinstance(group, dict) else {}
            handlers = fields.get("hooks", [group])
            for handler in handlers if isinstance(handlers, list) else [handlers]:
                yield _hook(folder, event, as_text(fields.get("matcher") or ""), handler, origin)


def _hook(folder: Folder, event: str, matcher: str, handler: Any, origin: str) -> Resource:
    name = folder.numbered(event)
    declaration = {"event": event, "matcher": matcher, "handler": handler}
    try:
        if not isinstance(handler, dict):
            raise Fault.BAD_FIELD.refusal(origin, field=event, expected="object")
        field = _SUBSTANCE.get(as_text(handler.get("type", "command")), "type")
        substance = required_text({"command": handler.get("bash")} | handler, field, origin)
        arguments = handler["args"] if isinstance(handler.get("args"), list) else []
        description = redact(" ".join([substance, *map(as_text, arguments)]))
        return Resource("hooks", name, description, origin, declaration=declaration)
    except Refusal as refusal:
        return Resource("hooks", name, "", origin, [refusal.problem], declaration=declaration)
