"""Gives a session the text of a skill, a command or a persona."""

import os

from dsh_loadout.catalog.documents import document_text
from dsh_loadout.catalog.options import option_values, with_options
from dsh_loadout.formats import placeholders
from dsh_loadout.formats.frontmatter import Frontmatter, split
from dsh_loadout.formats.inline_arguments import with_arguments
from dsh_loadout.formats.tool_key import tool_key
from dsh_loadout.harness.conventions import project_root
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import IN_SESSIONS, status_of
from dsh_loadout.sessions import attachments
from dsh_loadout.sessions.suite_references import note_on, references_in
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import data_folder
from dsh_loadout.state.workspaces import Location
from dsh_loadout.system.home import Home
from dsh_loadout.wire.bridge import InlineCommand, Render, Rendered
from dsh_loadout.wire.problems import Fault


def render(inventory: Inventory, home: Home, request: Render, location: Location | None) -> Rendered:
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
    values |= {"CLAUDE_SESSION_ID": request.session} if request.session else {}
    declared, typed = Frontmatter(written).words("arguments"), request.input or ""
    words = placeholders.split_words(typed)
    named = {name: word for name, word in zip(declared, words, strict=False) if name.isidentifier() and name.islower()}
    first = placeholders.first_position(body)
    inline = []
    for mark, command in commands.items():
        script, variables = with_arguments(command, words, named, first)
        inline.append(InlineCommand(mark, script, variables | values | {"ARGUMENTS": typed.strip()}))
    if resource.kind == "commands":
        text = placeholders.expand_command(body.strip(), values, declared, typed, "\n".join(commands.values()))
    elif resource.kind == "skills":
        text = placeholders.expand_skill(body.strip(), values, declared, typed)
    else:
        text = placeholders.expand_variables(body.strip(), values)
    references = references_in(body, entry, inventory, location)
    notes = [note_on(references), tool_key(body) if entry.owner == "suite" else ""]
    if request.cwd and resource.kind != "personas":
        notes += _attached(entry, request, request.cwd, text, placeholders.expand_variables(body, values))
    return Rendered("\n\n".join(filter(None, [text, *notes])), inline, references)


def _attached(entry: Entry, request: Render, cwd: str, text: str, without_arguments: str) -> list[str]:
    """Attaches files. No guard sees this, so the model cannot choose one, and only the user can name a hidden one."""
    if not (paths := attachments.references(text)):
        return []
    written = attachments.references(without_arguments)
    paths = [
        path
        for path in paths
        if (not os.path.basename(path).startswith(".") if path in written else not request.is_from_model)
    ]
    beside = os.path.dirname(entry.resource.path or "")
    return attachments.attachments(paths, [cwd, beside], [str(project_root(cwd)), entry.root or beside])
