"""Answers for what is not kept in rows: a document's text, a server's detail."""

import contextlib

import msgspec

from dsh_loadout.catalog.documents import document_text
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.frontmatter import split
from dsh_loadout.formats.ids import parse_id
from dsh_loadout.formats.redaction import redact_declaration
from dsh_loadout.loadout.entries import Entry, resource_id
from dsh_loadout.state.console import Console
from dsh_loadout.state.mcp_servers import Caller
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.kinds import TRAITS
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Document
from dsh_loadout.wire.servers import ServerDetail


def document(console: Console, key: str) -> Document:
    """Also of a suite that is not installed, which is how it is reviewed."""
    resource = _find(console, key)
    path = resource.path and shorten(resource.path)
    if TRAITS[resource.kind].runs_code:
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
    if entry.id not in console.servers.caches:
        raise Fault.NOT_FOUND.refusal(entry.id, name=entry.name)
    return console.view(entry).detail(signed_in)


def _find(console: Console, key: str) -> Resource:
    if entry := console.entries.get(key):
        return entry.resource
    suite_id = parse_id(key).holder
    suite = console.suites.get(suite_id)
    for resource in suite.resources if suite else []:
        if resource_id(suite_id, resource) == key:
            return resource
    raise Fault.NOT_FOUND.refusal(key, name=key)
