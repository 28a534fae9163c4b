"""Reads a resource's text for a detail or an editor, and checks a draft of one."""

import msgspec

from dsh_loadout.catalog.documents import document_text, read_draft
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.frontmatter import split
from dsh_loadout.formats.ids import parse_id
from dsh_loadout.formats.names import COMMAND_NAME, SKILL_NAME, digest
from dsh_loadout.formats.redaction import Masking
from dsh_loadout.formats.visibility import made_visible
from dsh_loadout.formats.yamlfile import check_yaml
from dsh_loadout.loadout.entries import resource_id
from dsh_loadout.queries.values import masking_of
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.lookup import find_entry
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.home import shorten
from dsh_loadout.system.limits import DOCUMENT_BYTES, in_mib
from dsh_loadout.wire.documents import CheckDocument, Draft
from dsh_loadout.wire.kinds import TRAITS, is_document
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.replies import Document

LONGEST_NAME = 64


def resource_document(inventory: Inventory, secrets: Secrets, key: str) -> Document:
    """Reads a resource's text or declaration.

    The resource may be in a suite that is being reviewed and not installed.
    """
    resource = _find(inventory, key)
    path = resource.path and shorten(resource.path)
    if TRAITS[resource.kind].runs_code:
        entry = inventory.entries.get(key)
        masking = masking_of(inventory, secrets, entry) if entry else Masking(secrets.known, is_own=False)
        declaration = msgspec.json.format(msgspec.json.encode(masking.shown(resource.declaration)))
        return Document(path, None, None, made_visible(declaration.decode()))
    if resource.path is None or not (
        resource.inline or resource.path.lower().endswith((".md", ".mdc", ".markdown", ".txt"))
    ):
        return Document(path, None, None, None)
    return Document(path, *split(document_text(resource)), None)


def _find(inventory: Inventory, key: str) -> Resource:
    if entry := inventory.entries.get(key):
        return entry.resource
    suite_id = parse_id(key).holder
    suite = inventory.suites.get(suite_id)
    for resource in suite.resources if suite else []:
        if resource_id(suite_id, resource) == key:
            return resource
    raise Fault.NOT_FOUND.refusal(key, name=key)


def document_draft(inventory: Inventory, key: str) -> Draft:
    """Reads any document for the editor, since a suite's can be copied."""
    entry = find_entry(inventory, key)
    if not is_document(entry.resource.kind) or entry.reported:
        raise Fault.NOT_FOUND.refusal(key, name=key)
    text = document_text(entry.resource)
    return Draft(text.replace("\r\n", "\n"), digest(text))


def document_problems(request: CheckDocument) -> list[Problem]:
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
            facts = {"line": "?", "reason": refusal.problem, **refusal.problem.facts, **refusal.problem.phrases}
            problems.append(Fault.NOT_YAML.at(name, **facts))
    return problems
