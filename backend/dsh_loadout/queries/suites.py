"""What the user is shown of a suite before installing or updating it."""

import asyncio
import os

from msgspec.structs import replace

from dsh_loadout.catalog.contents import changes, content_of
from dsh_loadout.catalog.model import Resource, Suite
from dsh_loadout.catalog.options import option_values, secret_name, with_options
from dsh_loadout.catalog.review import review
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import MASK
from dsh_loadout.formats.stored_state import revision_of
from dsh_loadout.loadout.entries import Entry, approval_hashes_of, resource_id, tokens_of
from dsh_loadout.state.console import Console
from dsh_loadout.state.mcp_servers import Environment
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.kinds import is_document
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Content, SuiteDetail
from dsh_loadout.wire.suites import Option, Review, UpdateReview


async def suite_detail(console: Console, suite_id: str) -> SuiteDetail:
    suite, state = console.suites[suite_id], console.state

    def content(resource: Resource) -> Content:
        key = resource_id(suite_id, resource)
        named = console.entries.get(key) or resource
        tokens = (
            console.view(named).tokens()
            if isinstance(named, Entry) and named.server
            else tokens_of(resource, named.name)
        )
        return Content(key, resource.kind, named.name, resource.description, tokens, named.problems)

    revision = state.installs[suite_id].revision if suite_id in state.installs else revision_of(state, suite_id)
    return SuiteDetail(
        row=console.suite_row(suite_id),
        author=suite.author,
        homepage=suite.homepage,
        license=suite.license,
        layout=suite.layout,
        revision=revision if suite.folder else None,
        fingerprint=fingerprint(revision, approval_hashes_of(suite_id, suite, is_live=revision is None)),
        folder=suite.folder and shorten(suite.folder),
        contents=[content(resource) for resource in suite.resources],
        options=_options(console, suite_id, suite),
        review=await _review(console, suite_id, suite, suite.resources),
    )


async def update_review(console: Console, suite_id: str) -> UpdateReview:
    if not console.has_update(suite_id):
        raise Fault.NO_UPDATE.refusal(suite_id)
    state, old = console.state, console.suites[suite_id]
    install, new, revision = state.installs[suite_id], console.library.offered[suite_id], revision_of(state, suite_id)
    files = await asyncio.to_thread(changes, old, new) if install.copy and old.folder else []
    approval_hashes = approval_hashes_of(suite_id, new, is_live=revision is None)
    touched = {os.path.join(new.folder or "", *change.path.split("/")) for change in files}
    is_news = [
        resource
        for resource in new.resources
        if approval_hashes.get(key := resource_id(suite_id, resource), "") not in ("", state.approvals.get(key))
        or (resource.path in touched and is_document(resource.kind))
    ]
    return UpdateReview(
        id=suite_id,
        from_version=old.version,
        to_version=new.version,
        review=await _review(console, suite_id, new, is_news),
        options=[option for option in _options(console, suite_id, new) if option.value is None],
        files=files,
        edited=bool(install.copy) and await asyncio.to_thread(content_of, old) != install.content,
        fingerprint=fingerprint(revision, approval_hashes),
    )


def fingerprint(revision: str | None, approval_hashes: dict[str, str]) -> str:
    """Of what a review shows. A folder has no revision, so it covers what the suite would run too."""
    return digest([revision, approval_hashes])


async def review_for(console: Console, resources: dict[str, Resource], given: Environment | None) -> Review:
    """Programs are looked for on the caller's PATH."""
    return await asyncio.to_thread(review, resources, console.servers.environment(given).get("PATH", os.defpath))


async def _review(console: Console, suite_id: str, suite: Suite, resources: list[Resource]) -> Review:
    secrets = option_values(suite_id, [option for option in suite.options if option.sensitive], {})
    by_id = {
        resource_id(suite_id, item): replace(item, declaration=with_options(item.declaration, secrets))
        for item in resources
    }
    return await review_for(console, by_id, None)


def _options(console: Console, suite_id: str, suite: Suite) -> list[Option]:
    answers = console.state.installs[suite_id].options if suite_id in console.state.installs else {}
    stored = console.servers.secrets.values
    return [
        replace(option, value=MASK if secret_name(suite_id, option.key) in stored else answers.get(option.key))
        for option in suite.options
    ]
