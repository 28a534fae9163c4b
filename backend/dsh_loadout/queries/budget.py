"""Proposes what to put on demand, so that a loadout fits a budget."""

import bisect
import functools

from dsh_loadout.state.loadouts import Loadouts, SelectionContext
from dsh_loadout.state.usage import UsageLog
from dsh_loadout.wire.budget import Cost, Move, Proposal


def propose_moves(loadouts: Loadouts, usage: UsageLog, context: SelectionContext, budget: int) -> Proposal:
    """Proposes as few moves as will fit. The least used go first, and of those used alike, the most costly."""
    resolver, prices = loadouts.resolver(context.selection, context.location), loadouts.prices(context.location)
    moves = [
        Move(entry.id, entry.resource.kind, entry.name, tokens, usage.of(entry.id))
        for entry, status in resolver.judge()
        if status == "on" and entry.is_deferrable
        if (tokens := prices.tokens(entry, resolver))
    ]
    moves.sort(key=lambda move: (move.usage.count if move.usage else 0, -move.tokens))
    ids = [move.id for move in moves]

    @functools.cache
    def after(count: int) -> Cost:
        return prices.cost(resolver.with_on_demand(set(ids[:count]))).cost

    before, count = after(0), 0
    # The first to go brings the index and its tools, which may cost more than is saved.
    if before.total() > budget and after(len(moves)).total() < before.total():
        count = bisect.bisect_left(range(len(moves)), True, key=lambda each: after(each).total() <= budget)
    return Proposal(moves[:count], before, after(count), after(count).total() <= budget)
