"""Works out what the bare names in a suite's text mean: that suite's resources, whoever else has those names."""

import re

from dsh_loadout.loadout.entries import Entry, resource_id
from dsh_loadout.loadout.qualified_names import answers_to, qualified_name
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.workspaces import Location
from dsh_loadout.wire.bridge import Reference
from dsh_loadout.wire.kinds import is_document

_BARE_NAME = re.compile(r"(?<![\w-])(?<!\w:)\w[\w-]*")


def references_in(body: str, document: Entry, inventory: Inventory, location: Location | None) -> list[Reference]:
    """Returns the other documents of its suite that a text mentions, each with a name that reaches it."""
    if document.owner != "suite":
        return []
    words = set(_BARE_NAME.findall(body.lower()))
    mentioned = [
        inventory.entries[resource_id(document.holder, resource)]
        for resource in inventory.suites[document.holder].resources
        if resource.name in words and is_document(resource.kind)
    ]
    mentioned = [entry for entry in mentioned if entry.id != document.id]
    if not mentioned:
        return []
    names = {entry.resource.name for entry in mentioned}
    rivals = [
        entry
        for entry in inventory.entries_at(location)
        if (entry.name in names or entry.resource.name in names)
        and entry.holder != document.holder
        and is_document(entry.resource.kind)
    ]
    return [
        Reference(_is_persona(entry), entry.resource.name, _sure_name(entry, rivals, inventory)) for entry in mentioned
    ]


def note_on(references: list[Reference]) -> str:
    """Tells the model which names to use. The text itself is not rewritten, since a name may also be a plain word."""
    meanings = dict.fromkeys(
        f"the {'persona' if each.is_persona else 'skill or command'} `{each.written}` is `{each.meant}`"
        for each in references
        if each.meant != each.written
    )
    return f"Names to call in these instructions: {'; '.join(meanings)}." if meanings else ""


def _sure_name(entry: Entry, others: list[Entry], inventory: Inventory) -> str:
    written = entry.resource.name
    # The skill tool loads commands too, so those two kinds compete.
    rivals = [other for other in others if _is_persona(other) == _is_persona(entry)]
    if entry.name == written and all(other.name != written for other in rivals):
        return written
    qualified = qualified_name(entry, inventory.suites)
    # Two sources may each offer a suite of one name.
    return entry.name if any(answers_to(other, qualified, inventory.suites) for other in rivals) else qualified


def _is_persona(entry: Entry) -> bool:
    return entry.resource.kind == "personas"
