"""Answers for what is not kept in rows: a document's text, a server's detail."""

import contextlib
import os
import shlex

import msgspec

from dsh_loadout.catalog.documents import document_text
from dsh_loadout.catalog.model import Resource
from dsh_loadout.catalog.options import option_values, with_options
from dsh_loadout.formats import placeholders
from dsh_loadout.formats.frontmatter import Frontmatter, split
from dsh_loadout.formats.redaction import redact_declaration
from dsh_loadout.harness.conventions import project_root
from dsh_loadout.state.console import Console
from dsh_loadout.state.entries import Entry, resource_id
from dsh_loadout.state.resolver import IN_SESSIONS, standing_of
from dsh_loadout.state.servers import Caller
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.bridge import InlineCommand, Render, Rendered
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Document
from dsh_loadout.wire.servers import ServerDetail


def document(console: Console, key: str) -> Document:
    """Also of a suite that is not installed, which is how it is reviewed."""
    resource = _find(console, key)
    path = resource.path and shorten(resource.path)
    if resource.kind in ("mcp", "lsp", "hooks"):
        declaration = msgspec.json.encode(redact_declaration(resource.declaration))
        return Document(path, None, None, msgspec.json.format(declaration).decode())
    if resource.path is None or not (
        resource.inline or resource.path.lower().endswith((".md", ".mdc", ".markdown", ".txt"))
    ):
        return Document(path, None, None, None)
    return Document(path, *split(document_text(resource)), None)


async def server_detail(console: Console, entry: Entry) -> ServerDetail:
    if entry.server is None:
        raise Refusal(entry.problems[0])
    signed_in = None
    if entry.owner != "harness" and entry.approved and entry.server.declaration.uses_oauth():
        signed_in = False
        # With no grant on disk there is no need to load the SDK to ask.
        with contextlib.suppress(Refusal):
            if console.home.grants.exists():
                grants = await console.servers.pool.grants()
                signed_in = await grants.has_grant(console.servers.launch(entry, Caller()))
    if entry.id not in console.servers.memories:
        raise Fault.NOT_FOUND.refusal(entry.id, name=entry.name)
    return console.views.of(entry, console.state).detail(signed_in)


def render(console: Console, request: Render) -> Rendered:
    """The text that a session is given, with its placeholders filled in."""
    entry = console.entries.get(request.id)
    if entry is None or entry.reported or standing_of(entry, console.state.switches) not in IN_SESSIONS:
        raise Fault.NOT_FOUND.refusal(request.id, name=request.id)
    resource = entry.resource
    written, body = split(document_text(resource))
    if not entry.is_still_sealed():
        raise Fault.UNAPPROVED.refusal(entry.name)
    # Marked before anything is filled in, so that nothing filled in can be, or change, a command.
    body, commands = placeholders.with_marks(body, os.urandom(8).hex()) if resource.declaration else (body, {})
    if entry.seal and list(commands.values()) != (resource.declaration or []):
        raise Fault.UNAPPROVED.refusal(entry.name)
    if entry.root and (options := console.suites[entry.holder].options):
        plain = [option for option in options if not option.sensitive]
        body = with_options(body, option_values(entry.holder, plain, console.state.installs[entry.holder].options))
    data = console.servers.data_folder(entry) if commands or "PLUGIN_DATA" in body else None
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


def _find(console: Console, key: str) -> Resource:
    if entry := console.entries.get(key):
        return entry.resource
    suite_id = "/".join(key.partition(":")[2].split("/")[:2])
    suite = console.suites.get(suite_id)
    for resource in suite.resources if suite else []:
        if resource_id(suite_id, resource) == key:
            return resource
    raise Fault.NOT_FOUND.refusal(key, name=key)
