from typing import Annotated

from litestar import get
from litestar.params import FromQuery, JSONBody, QueryParameter

from dsh_loadout.operations import on_demand
from dsh_loadout.sessions import on_demand as search
from dsh_loadout.state.loadouts import situation_of
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire.budget import Found, Proposal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetOnDemand
from dsh_loadout.wire.rows import ResourceRow


@post("set-on-demand")
async def set_on_demand(console: TheConsole, data: JSONBody[SetOnDemand]) -> Outcome:
    """`set-enabled` takes it out of that position again."""
    return await on_demand.set_on_demand(console, data)


@get("budget")
async def propose(
    console: TheConsole,
    tokens: Annotated[int, QueryParameter(ge=0)],
    workspace: FromQuery[str | None] = None,
    preset: FromQuery[str | None] = None,
) -> Proposal:
    """It changes nothing. Give the ids of its moves to `set-on-demand`."""
    return on_demand.propose(console, situation_of(console, workspace, preset), tokens)


@get("find")
async def find(
    console: TheConsole,
    text: FromQuery[str],
    workspace: FromQuery[str | None] = None,
    limit: Annotated[int, QueryParameter(ge=1, le=1000)] = 10,
) -> list[Found]:
    """The best first."""
    return await search.find(console, situation_of(console, workspace, None), text, limit)


@get("resources/search")
async def search_resources(console: TheConsole, text: FromQuery[str]) -> list[str]:
    """Their ids, best first."""
    return await search.search(console, text)


@get("usage")
async def list_used(console: TheConsole) -> list[ResourceRow]:
    """The resources that sessions have used, the most used first."""
    used = [row for row in console.pages.rows(ResourceRow) if row.usage]
    return sorted(used, key=lambda row: -row.usage.count if row.usage else 0)
