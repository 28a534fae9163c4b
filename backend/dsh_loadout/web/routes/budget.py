from typing import Annotated

from litestar import get
from litestar.params import FromQuery, JSONBody, QueryParameter

from dsh_loadout.operations import on_demand
from dsh_loadout.queries.budget import propose_moves
from dsh_loadout.queries.search import find_items, matching_rows
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.budget import Found, Proposal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetOnDemand
from dsh_loadout.wire.rows import ResourceRow


@post("set-on-demand")
async def set_on_demand(daemon: TheDaemon, data: JSONBody[SetOnDemand]) -> Outcome:
    """Puts resources on demand. `set-enabled` takes them out of that position again."""
    return await on_demand.set_on_demand(daemon.writer, daemon.loadouts, data)


@get("budget")
async def propose(
    daemon: TheDaemon,
    tokens: Annotated[int, QueryParameter(ge=0)],
    workspace: FromQuery[str | None] = None,
    preset: FromQuery[str | None] = None,
) -> Proposal:
    """Proposes what to put on demand, and changes nothing. Give the ids of the moves to `set-on-demand`."""
    return propose_moves(daemon.loadouts, daemon.usage, daemon.loadouts.context_of(workspace, preset), tokens)


@get("find")
async def find(
    daemon: TheDaemon,
    text: FromQuery[str],
    workspace: FromQuery[str | None] = None,
    limit: Annotated[int, QueryParameter(ge=1, le=1000)] = 10,
) -> list[Found]:
    """Searches as the model would, and returns the best match first."""
    return await find_items(daemon.loadouts, daemon.search, daemon.loadouts.context_of(workspace, None), text, limit)


@get("resources/search")
async def search_resources(daemon: TheDaemon, text: FromQuery[str]) -> list[str]:
    """Returns the ids of the matching resources, the best first."""
    return await matching_rows(daemon.inventory, daemon.search, text)


@get("usage")
async def list_used(daemon: TheDaemon) -> list[ResourceRow]:
    """Lists the resources that sessions have used, the most used first."""
    used = [row for row in daemon.pages.rows(ResourceRow) if row.usage]
    return sorted(used, key=lambda row: -row.usage.count if row.usage else 0)
