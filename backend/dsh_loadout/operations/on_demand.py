"""Puts resources on demand, everywhere or in one selection, and proposes which to, for a budget."""

import bisect
import functools

from dsh_loadout.formats.selection import Selection, SelectionFilter
from dsh_loadout.formats.stored_state import ON_DEMAND
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import USABLE
from dsh_loadout.operations.selections import change_selection, entries_of, with_resources
from dsh_loadout.operations.switches import switch
from dsh_loadout.state.console import Console
from dsh_loadout.state.loadouts import SelectionContext, ledger_of, own_entries, situation_of, verdicts
from dsh_loadout.state.lookup import entries_named, installed_suites, look_up, resources_named
from dsh_loadout.state.mcp_servers import on_behalf_of
from dsh_loadout.wire.budget import Cost, Move, Proposal
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetOnDemand


async def set_on_demand(console: Console, request: SetOnDemand) -> Outcome:
    def change(context: SelectionContext) -> tuple[Selection, list[str]]:
        found = _meant(console, request, context)
        return with_resources(console, context, found, ON_DEMAND), [entry.called for entry in found]

    def find() -> dict[str, str]:
        return {entry.id: entry.name for entry in _meant(console, request, situation_of(console, None, None))}

    if request.workspace or request.preset:
        return await change_selection(console, "on-demand-here", request.workspace, request.preset, change)
    with on_behalf_of(request.environment):
        return await switch(console, find, ON_DEMAND)


def propose(console: Console, context: SelectionContext, budget: int) -> Proposal:
    """The least used go first, and of those that are used alike, the most costly. No more go than must."""
    selection_filter = SelectionFilter(context.selection)
    judged = verdicts(console, context.place, selection_filter, console.state.switches)
    ledger, own = ledger_of(console, console.state.switches), own_entries(console, context.place)
    moves = [
        Move(entry.id, entry.resource.kind, entry.name, tokens, console.usage.of(entry.id))
        for entry, status in judged
        if status == "on" and entry.is_deferrable
        if (tokens := ledger.tokens(entry, selection_filter))
    ]
    moves.sort(key=lambda move: (move.usage.count if move.usage else 0, -move.tokens))

    names = [(move.kind, console.entries[move.id].called) for move in moves]
    chosen = selection_filter.on_demand

    @functools.cache
    def after(count: int) -> Cost:
        selection_filter.on_demand = chosen.union(names[:count])
        return ledger.bill(own, selection_filter).cost

    before, count = after(0), 0
    # The first to go brings the index and its tools, which may cost more than is saved.
    if before.total() > budget and after(len(moves)).total() < before.total():
        count = bisect.bisect_left(range(len(moves)), True, key=lambda each: after(each).total() <= budget)
    return Proposal(moves[:count], before, after(count), after(count).total() <= budget)


def _meant(console: Console, request: SetOnDemand, context: SelectionContext) -> list[Entry]:
    kind, names = request.kind, request.names
    if names == "all" or kind == "suites":
        suites = set(console.state.installs if names == "all" else installed_suites(console, names))
        judged = verdicts(console, context.place, SelectionFilter(context.selection), console.state.switches)
        usable = (entry for entry, status in judged if status in USABLE and entry.is_deferrable)
        return [
            entry
            for entry in usable
            if (entry.holder in suites if kind == "suites" else kind in (None, entry.resource.kind))
        ]
    if kind and (context.place or context.preset):
        found = entries_named(entries_of(console, context), kind, names)
    else:
        ids = resources_named(console, kind, names) if kind else look_up(names, console.entries, list)
        found = [console.entries[key] for key in ids]
    for entry in found:
        if not entry.is_deferrable:
            raise Fault.NOT_DEFERRABLE.refusal(entry.name, name=entry.name)
    return found
