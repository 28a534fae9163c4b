"""Gets suites ready to install. Their sources need not be in the state yet, so all of it can be one operation."""

import asyncio
import os
from collections.abc import Container
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.catalog.contents import content_of
from dsh_loadout.catalog.model import Suite
from dsh_loadout.formats.ids import parse_id, without_source
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.stored_state import Fetched, Installation, Source, State, without
from dsh_loadout.loadout.approved_guards import reviews_of
from dsh_loadout.loadout.entries import approval_hashes_of, one_for_each_id
from dsh_loadout.operations.checkouts import Fetcher
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.library import Library
from dsh_loadout.system.copying import copy_shares
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault, Refusal


class Staged(NamedTuple):
    """Holds a suite that is ready to install.

    Installing approves its `approval_hashes`; with none, nothing runs yet.
    """

    suite: Suite
    revision: str | None
    approval_hashes: dict[str, str]
    fetched: Fetched | None = None


def as_offered(key: str, suite: Suite, revision: str | None) -> Staged:
    if suite.folder is None:
        raise Refusal(suite.problems[0])
    return Staged(suite, revision, approval_hashes_of(key, suite, is_live=revision is None))


async def stage(library: Library, fetcher: Fetcher, key: str, source: Source, pin: str = "") -> Staged:
    """Gets a suite of a fetched `source` ready to install. `pin` is for an entry that lives elsewhere."""
    suite = (await library.offers(source)).suites.get(without_source(key))
    if suite is None:
        raise Fault.NOT_FOUND.refusal(key, name=key)
    if (remote := suite.remote) is None:
        return as_offered(key, suite, source.revision)
    fetched = await fetcher.fetch_entry(replace(remote, pin=pin or remote.pin), source)
    fetched = replace(fetched, remote=digest(remote))
    staged = await asyncio.to_thread(lambda: as_offered(key, library.read_fetched(suite, fetched), fetched.revision))
    return staged._replace(fetched=fetched)


async def copy_suites(home: Home, staged: dict[str, Staged], operation: Operation) -> dict[str, Installation]:
    """Makes the installed copies. A suite that has no revision is read live, and gets no copy."""

    def install(done: int, item: Staged) -> Installation:
        operation.report("copying", done, len(staged))
        if item.revision is None:
            return Installation(order=0, revision=None, copy=None, entry=item.suite.entry)
        copy = f"{item.suite.name[:64]}-{os.urandom(4).hex()}"
        copy_shares(item.suite.shares(), home.installed / copy)
        return Installation(
            order=0, revision=item.revision, copy=copy, entry=item.suite.entry, content=content_of(item.suite)
        )

    return await asyncio.to_thread(lambda: {key: install(done, staged[key]) for done, key in enumerate(staged)})


def with_installs(state: State, staged: dict[str, Staged], copies: dict[str, Installation]) -> State:
    """Adds the `copies` in their order. A copy that replaces an install keeps its place, and can be rolled back."""
    state = without_guards(state, copies)
    reviewed = dict(state.reviewed)
    installs, approvals, fetched = dict(state.installs), dict(state.approvals), dict(state.fetched)
    for order, (key, copy) in enumerate(copies.items(), 1 + max((item.order for item in installs.values()), default=0)):
        old, item = installs.get(key), staged[key]
        installs[key] = replace(
            copy, order=old.order if old else order, previous=replace(old, previous=None) if old and old.copy else None
        )
        approvals |= item.approval_hashes
        if item.revision is None and item.suite.folder:
            reviewed |= reviews_of(key, item.suite.folder, one_for_each_id(item.suite.resources), item.approval_hashes)
        if item.fetched:
            fetched[key] = item.fetched
    return replace(state, installs=installs, approvals=approvals, reviewed=reviewed, fetched=fetched)


def without_guards(state: State, suites: Container[str]) -> State:
    """Forgets the guards that were approved for these suites, which accepts the removal of any that is gone."""
    gone = {key for key in state.reviewed if parse_id(key).holder in suites}
    return without(state, ("approvals", "reviewed"), gone.__contains__) if gone else state
