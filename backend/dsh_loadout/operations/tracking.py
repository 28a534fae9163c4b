"""Runs an operation that fetches or copies: in view, with its caller's variables, and leaving no folder behind."""

import contextlib
from collections.abc import AsyncIterator, Sequence

from dsh_loadout.operations.unused_folders import delete_unused_folders
from dsh_loadout.operations.writer import Writer
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.launcher import on_behalf_of
from dsh_loadout.wire.requests import Tracked
from dsh_loadout.wire.rows import Action


@contextlib.asynccontextmanager
async def tracked(
    writer: Writer, action: Action, subjects: Sequence[str], request: Tracked
) -> AsyncIterator[Operation]:
    try:
        with writer.activity.track(action, subjects, request.ticket) as operation, on_behalf_of(request.environment):
            yield operation
    finally:
        await delete_unused_folders(writer)
