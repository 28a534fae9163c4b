"""Reads hook declarations, one resource for each handler. One bad handler is one problem."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.hook_matching import rules_in
from dsh_loadout.formats.hooks import Hook, event_called, misplaced_rule, parse_hook
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import Masking, as_text, redact
from dsh_loadout.formats.values import is_switched_off, read_field
from dsh_loadout.wire.hooks import HOOK_EVENTS
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal, has_error

_NOT_EVENTS = {"$schema", "description", "version", "disableAllHooks"}


def read_hooks(folder: Folder, kind: Kind, document: dict[str, Any], origin: str) -> Iterator[Resource]:
    # Kimi lists handlers that name their event, and ZCode nests its events one level deeper.
    events = {as_text(document["event"]): document} if "event" in document else document.get("hooks", document)
    if isinstance(events, dict) and isinstance(events.get("events"), dict):
        events = events["events"]
    if not isinstance(events, dict):
        folder.problems.append(Fault.BAD_FIELD.at(origin, field="hooks", expected=Phrase.OBJECT))
        return
    if events is not document and "event" not in document:
        stray = (key for key in document if event_called(key) in HOOK_EVENTS)
        folder.problems += [Fault.MISPLACED.at(origin, field=key, parent="hooks") for key in stray]
    for event, groups in events.items():
        if event in _NOT_EVENTS:
            continue
        for group in groups if isinstance(groups, list) else [groups]:
            # Some clients list handlers directly, with no matcher group around them.
            fields = group if isinstance(group, dict) else {}
            matcher, handlers = as_text(fields.get("matcher") or ""), fields.get("hooks", [group])
            for handler in handlers if isinstance(handlers, list) else [handlers]:
                declaration = {"event": event, "matcher": matcher, "handler": handler}
                hook = _hook(declaration, document, origin)
                # A hook that is declared twice runs once, but a copy that decides nothing must not hide one that does.
                is_async = isinstance(handler, dict) and bool(handler.get("async") or handler.get("asyncRewake"))
                if folder.first_visit("hook", f"{hook.key} {hook.disabled} {has_error(hook.problems)} {is_async}"):
                    yield replace(hook, name=folder.numbered(event), key=folder.numbered(hook.key))


def hook_key(declaration: dict[str, Any]) -> str:
    """Derives a key from what a hook does, so that adding or removing one never moves its switch to another."""
    handler = declaration["handler"]
    substance = (
        [handler.get(key) for key in ("command", "bash", "args", "if", "url", "prompt")]
        if isinstance(handler, dict)
        else handler
    )
    return f"{declaration['event']}-{digest([declaration['matcher'], substance])[:8]}"


def hook_summary(hook: Hook) -> str:
    """Returns a hook's command line for its row, redacted."""
    return " ".join([redact(hook.command), *Masking().shown(list(hook.args or ()))])


def _hook(declaration: dict[str, Any], document: dict[str, Any], origin: str) -> Resource:
    event, handler = declaration["event"], declaration["handler"]
    resource = Resource(
        kind="hooks",
        name=event,
        description="",
        path=origin,
        declaration=declaration,
        key=hook_key(declaration),
    )
    try:
        if not isinstance(handler, dict):
            raise Fault.BAD_FIELD.refusal(origin, field=event, expected=Phrase.OBJECT)
        hook = parse_hook(declaration, origin)
        is_off = read_field(document, "disableAllHooks", bool, Phrase.BOOLEAN, origin) or is_switched_off(
            handler, origin
        )
    except Refusal as refusal:
        return replace(resource, problems=[refusal.problem])
    problems = [Fault.NEVER_MET.at(origin, event=hook.event)] if hook.is_never_met else []
    problems += [replace(misplaced_rule(rule, origin), severity="warning") for rule in rules_in(hook.matcher)[:1]]
    return replace(resource, description=hook_summary(hook), disabled=is_off, problems=problems)
