"""Runs an operation that fetches or copies: in view, with its caller's variables, and leaving no folder behind."""

import contextlib
from collections.abc import AsyncIterator, Sequence

from dsh_loadout.operations.unused_folders import prune
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.console import Console
from dsh_loadout.state.mcp_servers import on_behalf_of
from dsh_loadout.wire.requests import Tracked
from dsh_loadout.wire.rows import Action


@contextlib.asynccontextmanager
async def tracked(
    console: Console, action: Action, subjects: Sequence[str], request: Tracked
) -> AsyncIterator[Operation]:
    try:
        with console.activity.track(action, subjects, request.ticket) as operation, on_behalf_of(request.environment):
            yield operation
    finally:
        await prune(console)
