"""Says which hooks are guards, and makes the copies of them that stand in when their files no longer serve."""

import itertools
from collections.abc import Container
from typing import Any

from msgspec.structs import replace

from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.blanking import blanked
from dsh_loadout.formats.hooks import Hook, parse_hook
from dsh_loadout.wire.hooks import GUARD_EVENTS
from dsh_loadout.wire.problems import Refusal, has_error


def is_guard(resource: Resource) -> bool:
    """Tells whether a resource is a hook that can stop a call or a prompt, as its file declares it."""
    if resource.kind != "hooks" or resource.disabled or has_error(resource.problems):
        return False
    return guard_in(resource.declaration) is not None


def guard_in(declaration: Any) -> Hook | None:
    """Returns the guard that a declaration of any kind describes, if it is one's."""
    if not isinstance(declaration, dict) or declaration.keys() != {"event", "matcher", "handler"}:
        return None
    if [type(declaration[key]) for key in ("event", "matcher", "handler")] != [str, str, dict]:
        return None
    try:
        hook = parse_hook(declaration, "")
    except Refusal:
        return None
    return hook if hook.event in GUARD_EVENTS and not hook.is_async else None


def without_secrets(declaration: dict[str, Any]) -> dict[str, Any]:
    """Masks whatever could be a secret in a guard. The result matches every call that the guard does."""
    handler = blanked(declaration["handler"], keeps_code=True)
    if handler.get("if") != declaration["handler"].get("if"):
        del handler["if"]
    return declaration | {"handler": handler}


def renamed_around(hook: Resource, taken: Container[str]) -> Resource:
    """Gives a hook the next free number, if its name is taken. A hook's name says only where it stands."""
    if hook.name not in taken:
        return hook
    names = (f"{hook.declaration['event']}-{number}" for number in itertools.count(2))
    return replace(hook, name=next(name for name in names if name not in taken))
