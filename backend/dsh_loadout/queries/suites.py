"""Describes a suite for the review that comes before installing or updating it."""

import asyncio
import os
from collections.abc import Collection

from msgspec.structs import replace

from dsh_loadout.catalog.contents import changes, content_of
from dsh_loadout.catalog.guards import is_guard
from dsh_loadout.catalog.model import Resource, Suite
from dsh_loadout.catalog.options import as_answered, option_values, with_options
from dsh_loadout.catalog.review import hook_secrets, review
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import MASK
from dsh_loadout.formats.stored_state import revision_of
from dsh_loadout.loadout.entries import Entry, approval_hashes_of, resource_id, tokens_of
from dsh_loadout.state.bridges import Bridges, Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.page_rows import suite_row
from dsh_loadout.state.secret_owners import has_answer
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.kinds import is_document
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Content, SuiteDetail
from dsh_loadout.wire.suites import Option, Review, UpdateReview


async def suite_detail(views: ServerViews, secrets: Secrets, bridges: Bridges, suite_id: str) -> SuiteDetail:
    suite, state = views.inventory.suites[suite_id], views.inventory.state

    def content(resource: Resource) -> Content:
        key = resource_id(suite_id, resource)
        named = views.inventory.entries.get(key) or resource
        tokens = (
            views.of(named).tokens() if isinstance(named, Entry) and named.server else tokens_of(resource, named.name)
        )
        return Content(
            id=key,
            kind=resource.kind,
            name=named.name,
            description=resource.description,
            tokens=tokens,
            problems=named.problems,
        )

    revision = state.installs[suite_id].revision if suite_id in state.installs else revision_of(state, suite_id)
    options = _options(views.inventory, secrets, suite_id, suite)
    return SuiteDetail(
        row=suite_row(views, suite_id),
        author=suite.author,
        homepage=suite.homepage,
        license=suite.license,
        layout=suite.layout,
        revision=revision if suite.folder else None,
        fingerprint=fingerprint(revision, approval_hashes_of(suite_id, suite, is_live=revision is None)),
        folder=suite.folder and shorten(suite.folder),
        contents=[content(resource) for resource in suite.resources],
        options=options,
        review=await _review(bridges, secrets, suite_id, options, suite.resources),
    )


async def update_review(inventory: Inventory, secrets: Secrets, bridges: Bridges, suite_id: str) -> UpdateReview:
    if not inventory.has_update(suite_id):
        raise Fault.NO_UPDATE.refusal(suite_id)
    state, old = inventory.state, inventory.suites[suite_id]
    install, new, revision = state.installs[suite_id], inventory.library.offered[suite_id], revision_of(state, suite_id)
    files = await asyncio.to_thread(changes, old, new, secrets.known) if install.copy and old.folder else []
    approval_hashes = approval_hashes_of(suite_id, new, is_live=revision is None)
    touched = {os.path.join(new.folder or "", *change.path.split("/")) for change in files}
    is_news = [
        resource
        for resource in new.resources
        if approval_hashes.get(key := resource_id(suite_id, resource), "") not in ("", state.approved_hash(key))
        or (resource.path in touched and is_document(resource.kind))
    ]
    options = _options(inventory, secrets, suite_id, new)
    found = await _review(bridges, secrets, suite_id, options, is_news)
    # A new option goes to the hooks that have not changed, too.
    unanswered = [option for option in options if option.value is None]
    found = replace(found, hook_secrets=found.hook_secrets or hook_secrets(unanswered, new.resources))
    held = [entry for entry in inventory.per_session if entry.held and entry.holder == suite_id]
    still_guards = {resource_id(suite_id, item) for item in new.resources if is_guard(item)}
    ended = [
        Fault.GUARD_ENDS.at(entry.name, name=entry.name, command=entry.resource.description)
        for entry in held
        if entry.id not in still_guards
    ]
    return UpdateReview(
        id=suite_id,
        from_version=old.version,
        to_version=new.version,
        review=replace(found, findings=[*ended, *found.findings]),
        options=unanswered,
        files=files,
        edited=bool(install.copy) and await asyncio.to_thread(content_of, old) != install.content,
        fingerprint=fingerprint(revision, approval_hashes),
    )


def fingerprint(revision: str | None, approval_hashes: dict[str, str]) -> str:
    """Hashes what a review shows. A folder has no revision, so the hash also covers what the suite would run."""
    return digest([revision, approval_hashes])


async def review_for(
    bridges: Bridges, resources: dict[str, Resource], given: Environment | None, known: Collection[str] = ()
) -> Review:
    """Reviews resources, looking for their programs on the caller's PATH."""
    return await asyncio.to_thread(review, resources, bridges.environment(given).get("PATH", os.defpath), known)


async def _review(
    bridges: Bridges, secrets: Secrets, suite_id: str, options: list[Option], resources: list[Resource]
) -> Review:
    references = option_values(suite_id, [option for option in options if option.sensitive], {})
    by_id = {
        resource_id(suite_id, item): replace(item, declaration=with_options(item.declaration, references))
        for item in resources
    }
    found = await review_for(bridges, by_id, None, secrets.known)
    return replace(found, hook_secrets=hook_secrets(options, resources))


def _options(inventory: Inventory, secrets: Secrets, suite_id: str, suite: Suite) -> list[Option]:
    answers = inventory.state.installs[suite_id].options if suite_id in inventory.state.installs else {}

    def value_of(option: Option) -> str | None:
        if option.sensitive:
            return MASK if has_answer(secrets, inventory.state, suite_id, option.key) else None
        return answers.get(option.key)

    return [replace(option, value=value_of(option)) for option in as_answered(suite_id, suite.options, answers)]
