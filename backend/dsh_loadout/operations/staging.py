"""Gets suites ready from sources that need not be in the state yet, so that all of it can be one operation."""

import asyncio
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.catalog.model import Suite
from dsh_loadout.formats.names import digest
from dsh_loadout.operations.fetching import Environment, fetch_entry
from dsh_loadout.operations.suites import copy_suites
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.console import Console
from dsh_loadout.state.entries import seals_of
from dsh_loadout.state.stored import Fetched, Install, Source, State
from dsh_loadout.wire.problems import Fault, Refusal


class Staged(NamedTuple):
    """One that is not `approved` is installed with nothing of it running yet."""

    suite: Suite
    revision: str | None
    fetched: Fetched | None
    approved: bool = True


async def stage(
    console: Console, key: str, source: Source, environment: Environment, operation: Operation, pin: str = ""
) -> Staged:
    """`source` has been fetched. `pin` is for an entry that lives elsewhere."""
    suite, fetched = (await console.library.offers(source)).suites.get(key.partition("/")[2]), None
    if suite is None:
        raise Fault.NOT_FOUND.refusal(key, name=key)
    if remote := suite.remote:
        fetched = await fetch_entry(console, replace(remote, pin=pin or remote.pin), source, environment, operation)
        fetched = replace(fetched, remote=digest(remote))
        suite = console.library.read_fetched(suite, fetched)
    if suite.folder is None:
        raise Refusal(suite.problems[0])
    return Staged(suite, fetched.revision if fetched else source.revision, fetched)


async def copied(console: Console, staged: dict[str, Staged], operation: Operation) -> dict[str, Install]:
    suites, revisions = (
        {key: item.suite for key, item in staged.items()},
        {key: item.revision for key, item in staged.items()},
    )
    return await asyncio.to_thread(copy_suites, console, suites, revisions, operation)


def with_installs(state: State, staged: dict[str, Staged], copies: dict[str, Install]) -> State:
    """In the order of `copies`. One that replaces an install keeps its place, and can be rolled back."""
    installs, approvals, fetched = dict(state.installs), dict(state.approvals), dict(state.fetched)
    for order, (key, copy) in enumerate(copies.items(), 1 + max((item.order for item in installs.values()), default=0)):
        old, item = installs.get(key), staged[key]
        installs[key] = replace(
            copy, order=old.order if old else order, previous=replace(old, previous=None) if old and old.copy else None
        )
        if item.approved:
            approvals |= seals_of(key, item.suite, is_live=item.revision is None)
        if item.fetched:
            fetched[key] = item.fetched
    return replace(state, installs=installs, approvals=approvals, fetched=fetched)
