"""Sorts a resolver's verdicts into what is included and what is left out, with a reason for each."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import IN_SESSIONS, USABLE, Resolver
from dsh_loadout.loadout.servers import ServerOffer
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.rows import Status
from dsh_loadout.wire.workspaces import Excluded, Included

_REASONS: dict[Status, str] = {
    "manual": "Only you can call it, by its name.",
    "off": "It is switched off.",
    "suite-off": "Its suite, or its kind in that suite, is switched off.",
    "file-off": "Its own file switches it off.",
    "shadowed": "Its name belongs to {winner}.",
    "untrusted": "You have not trusted this workspace.",
    "unapproved": "What it runs has changed since you approved it.",
    "left-out": "The {selection} leaves it out.",
    "suite-left-out": "The {selection} leaves its suite out.",
}


class Explanation(NamedTuple):
    """`names` has what is sent, by kind. Tools are under `tools`, or `harness` for its own servers'."""

    names: Mapping[str, list[str]]
    included: Mapping[Status, list[Included]]
    excluded: list[Excluded]


def explain_verdicts(resolver: Resolver, offer_of: Callable[[Entry], ServerOffer], selection: str) -> Explanation:
    """`selection` is the word that the reasons use for the selection: scope or preset."""
    verdicts = resolver.judge()
    winners = {(entry.resource.kind, entry.called): entry for entry, status in verdicts if status in IN_SESSIONS}
    losers = defaultdict(list)
    for entry, status in verdicts:
        if status == "shadowed":
            losers[entry.resource.kind, entry.called].append(entry.origin)
    names: dict[str, list[str]] = defaultdict(list)
    included: defaultdict[Status, list[Included]] = defaultdict(list)
    excluded = []
    for entry, status in verdicts:
        kind, tokens = entry.resource.kind, entry.tokens
        if status not in USABLE:
            winner = winners[kind, entry.called].origin if (kind, entry.called) in winners else "another"
            problem = entry.problems[0] if status == "invalid" else None
            reason = problem.message if problem else _REASONS[status].format(winner=winner, selection=selection)
            excluded.append(Excluded(entry.id, kind, entry.name, entry.owner, status, reason, problem))
            continue
        if kind == "mcp":
            offer = offer_of(entry)
            sent = resolver.sent_tools(entry, offer)
            names["harness" if entry.owner == "harness" else "tools"] += sent if status == "on" else ()
            names["commands"] += offer.commands
            tokens = sum(tool.tokens for tool in sent.values()) + offer.instructions_tokens
            excluded += _not_sent(entry, offer, sent, _REASONS["left-out"].format(selection=selection))
        elif status == "on":
            names[kind].append(entry.name)
        included[status].append(
            Included(
                entry.id, kind, entry.name, entry.owner, entry.origin, tokens, losers.get((kind, entry.called), [])
            )
        )
    return Explanation(names, included, excluded)


def _not_sent(server: Entry, offer: ServerOffer, sent: Container[str], why_left_out: str) -> list[Excluded]:
    def excluded(name: str, status: Status, reason: str, problem: Problem | None = None) -> Excluded:
        return Excluded(server.id, "mcp", name, server.owner, status, reason, problem)

    if offer.failure:
        return [excluded(server.name, "off", offer.failure.message, offer.failure)]
    return [
        *(excluded(name, "off", why) for name, why in offer.withheld.items()),
        *(excluded(name, "left-out", why_left_out) for name in offer.sent if name not in sent),
    ]
