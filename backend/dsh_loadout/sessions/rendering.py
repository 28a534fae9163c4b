"""Gives a session the text of a skill, a command or a persona."""

import os
import shlex

from dsh_loadout.catalog.documents import document_text
from dsh_loadout.catalog.options import option_values, with_options
from dsh_loadout.formats import placeholders
from dsh_loadout.formats.frontmatter import Frontmatter, split
from dsh_loadout.harness.conventions import project_root
from dsh_loadout.loadout.resolver import IN_SESSIONS, status_of
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import data_folder
from dsh_loadout.system.home import Home
from dsh_loadout.wire.bridge import InlineCommand, Render, Rendered
from dsh_loadout.wire.problems import Fault


def render(inventory: Inventory, home: Home, request: Render) -> Rendered:
    """Fills in a document's placeholders, and leaves its inline commands for the bridge to run."""
    entry = inventory.entries.get(request.id)
    if entry is None or entry.reported or status_of(entry, inventory.state.switches) not in IN_SESSIONS:
        raise Fault.NOT_FOUND.refusal(request.id, name=request.id)
    resource = entry.resource
    written, body = split(document_text(resource))
    if not entry.is_unchanged_since_read():
        raise Fault.UNAPPROVED.refusal(entry.name)
    # Marked before anything is filled in, so that nothing filled in can be, or change, a command.
    body, commands = placeholders.with_marks(body, os.urandom(8).hex()) if resource.declaration else (body, {})
    if entry.approval_hash and list(commands.values()) != (resource.declaration or []):
        raise Fault.UNAPPROVED.refusal(entry.name)
    if entry.root and (options := inventory.suites[entry.holder].options):
        plain = [option for option in options if not option.sensitive]
        body = with_options(body, option_values(entry.holder, plain, inventory.state.installs[entry.holder].options))
    data = data_folder(home, entry) if commands or "PLUGIN_DATA" in body else None
    project = request.cwd and str(project_root(request.cwd))
    values = placeholders.variables(entry.root, data, project, os.path.dirname(resource.path or ""))
    declared, typed = Frontmatter(written).words("arguments"), request.input or ""
    words = placeholders.split_words(typed)
    named = {name: word for name, word in zip(declared, words, strict=False) if name.isidentifier() and name.islower()}
    environment = named | values | {"ARGUMENTS": typed.strip()}
    inline = [
        InlineCommand(mark, f"set -- {shlex.join(words)}\n{command}", environment) for mark, command in commands.items()
    ]
    if request.input is None:
        return Rendered(placeholders.expand_skill(body.strip(), values), inline)
    return Rendered(placeholders.expand_command(body.strip(), values, declared, typed), inline)
