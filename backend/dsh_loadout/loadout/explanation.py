"""Sorts a resolver's verdicts into what is included and what is left out, with a reason for each."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from typing import Literal, NamedTuple

from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import IN_SESSIONS, USABLE, Resolver
from dsh_loadout.loadout.servers import ServerOffer
from dsh_loadout.wire.phrases import Phrase, Phrased
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.rows import Status
from dsh_loadout.wire.workspaces import Excluded, Included

SelectionName = Literal["scope", "preset"]

_REASONS: dict[Status, Phrase] = {
    "manual": Phrase.MANUAL,
    "off": Phrase.SWITCHED_OFF,
    "suite-off": Phrase.SUITE_OFF,
    "file-off": Phrase.FILE_OFF,
    "shadowed": Phrase.NAME_BELONGS_TO_ANOTHER,
    "untrusted": Phrase.UNTRUSTED,
    "unapproved": Phrase.UNAPPROVED,
}
_LEFT_OUT_REASONS: dict[SelectionName, dict[Status, Phrase]] = {
    "scope": {"left-out": Phrase.SCOPE_LEAVES_OUT, "suite-left-out": Phrase.SCOPE_LEAVES_SUITE_OUT},
    "preset": {"left-out": Phrase.PRESET_LEAVES_OUT, "suite-left-out": Phrase.PRESET_LEAVES_SUITE_OUT},
}


class Explanation(NamedTuple):
    """Sorts a loadout.

    `names` has what is sent by kind, with tools under `tools`, or `harness` for its own servers'.
    """

    names: Mapping[str, list[str]]
    included: Mapping[Status, list[Included]]
    excluded: list[Excluded]


def explain_verdicts(
    resolver: Resolver, offer_of: Callable[[Entry], ServerOffer], selection: SelectionName
) -> Explanation:
    """Explains every verdict. `selection` is the word that the reasons use: scope or preset."""
    verdicts = resolver.judge()
    winners = {(entry.resource.kind, entry.called): entry for entry, status in verdicts if status in IN_SESSIONS}
    losers = defaultdict(list)
    for entry, status in verdicts:
        if status == "shadowed":
            losers[entry.resource.kind, entry.called].append(entry.origin)
    names: dict[str, list[str]] = defaultdict(list)
    included: defaultdict[Status, list[Included]] = defaultdict(list)
    excluded = []
    reasons = {status: phrase.of() for status, phrase in (_REASONS | _LEFT_OUT_REASONS[selection]).items()}
    for entry, status in verdicts:
        kind, tokens = entry.resource.kind, entry.tokens
        if status not in USABLE:
            reason = entry.problems[0] if status == "invalid" else reasons[status]
            if status == "shadowed" and (winner := winners.get((kind, entry.called))):
                reason = Phrase.NAME_BELONGS_TO.of(winner=winner.origin)
            excluded.append(_excluded(entry, entry.name, status, reason))
            continue
        if kind == "mcp":
            offer = offer_of(entry)
            sent = resolver.sent_tools(entry, offer)
            names["harness" if entry.owner == "harness" else "tools"] += sent if status == "on" else ()
            names["commands"] += offer.commands
            tokens = sum(tool.tokens for tool in sent.values()) + offer.instructions_tokens
            excluded += _not_sent(entry, offer, sent, reasons["left-out"])
        elif status == "on":
            names[kind].append(entry.name)
        included[status].append(
            Included(
                id=entry.id,
                kind=kind,
                name=entry.name,
                owner=entry.owner,
                origin=entry.origin,
                tokens=tokens,
                shadows=losers.get((kind, entry.called), []),
            )
        )
    return Explanation(names, included, excluded)


def _not_sent(server: Entry, offer: ServerOffer, sent: Container[str], why_left_out: Phrased) -> list[Excluded]:
    if offer.failure:
        return [_excluded(server, server.name, "off", offer.failure)]
    return [
        *(_excluded(server, name, "off", why.of()) for name, why in offer.withheld.items()),
        *(_excluded(server, name, "left-out", why_left_out) for name in offer.sent if name not in sent),
    ]


def _excluded(entry: Entry, name: str, status: Status, reason: Problem | Phrased) -> Excluded:
    problem, phrase = (reason, None) if isinstance(reason, Problem) else (None, reason)
    return Excluded(
        id=entry.id,
        kind=entry.resource.kind,
        name=name,
        owner=entry.owner,
        status=status,
        reason=problem.message if problem else str(phrase),
        problem=problem,
        phrase=phrase,
    )
