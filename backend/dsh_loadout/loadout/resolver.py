"""Decides what a session gets, and why the rest is left out. The page, `explain` and the bridge all ask here.

Unapproved, globally off or denied always wins. Then one selection applies, and it only narrows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from dsh_loadout.formats.ids import kind_key
from dsh_loadout.formats.selection import SelectionFilter
from dsh_loadout.formats.stored_state import OFF
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.rows import Status
from dsh_loadout.wire.workspaces import Excluded, Included

Switches = Mapping[str, str]

USABLE: tuple[Status, ...] = ("on", "on-demand")
IN_SESSIONS: tuple[Status, ...] = (*USABLE, "manual")
SWITCHED_OFF: tuple[Status, ...] = ("off", "suite-off", "file-off")
LEFT_OUT: tuple[Status, ...] = ("left-out", "suite-left-out")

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


class ServerOffer(NamedTuple):
    """What a server that is on gives a session: tools with their costs, commands, and reasons for what it does not.

    `instructions` is their cost. `failure` is why it has no tools at all.
    """

    sent: dict[str, int]
    commands: list[str]
    withheld: dict[str, str]
    instructions: int
    has_resources: bool
    failure: Problem | None


class Resolved(NamedTuple):
    """`names` has what is sent, by kind. Tools are under `tools`, or `harness` for its own servers'."""

    names: Mapping[str, list[str]]
    included: Mapping[Status, list[Included]]
    excluded: list[Excluded]


def status_of(entry: Entry, switches: Switches) -> Status:
    """Before any selection."""
    resource = entry.resource
    if not entry.valid:
        return "invalid"
    if entry.shadowed:
        return "shadowed"
    position = switches.get(entry.id)
    if position == OFF:
        return "off"
    if entry.root and switches and (entry.holder in switches or kind_key(entry.holder, resource.kind) in switches):
        return "suite-off"
    if not entry.approved:
        return "unapproved" if entry.trusted else "untrusted"
    if resource.disabled or not (resource.model_invocable or resource.user_invocable):
        return "file-off"
    if position and entry.is_deferrable:
        return "on-demand"
    return "on" if resource.model_invocable else "manual"


def is_usable(entry: Entry, switches: Switches) -> bool:
    return status_of(entry, switches) in USABLE


def is_selected(entry: Entry, selection_filter: SelectionFilter) -> bool:
    """Its own switch in a selection."""
    kind = entry.resource.kind
    return (
        entry.id not in selection_filter.hooks_off if kind == "hooks" else selection_filter.admits(kind, entry.called)
    )


def names_taken(own: list[Entry], switches: Switches) -> set[tuple[str, str]]:
    """A project's entries win their names. The harness's own project skills do so even while off."""
    return {
        (entry.resource.kind, entry.called)
        for entry in own
        if entry.resource.kind != "hooks"
        and entry.valid
        and (entry.native or status_of(entry, switches) in IN_SESSIONS)
    }


def judge(
    shared: Iterable[Entry], own: list[Entry], switches: Switches, selection_filter: SelectionFilter
) -> Iterator[tuple[Entry, Status]]:
    """`own` are the project's entries."""
    taken = names_taken(own, switches)
    for entries, outranked in ((own, set()), (shared, taken)):
        for entry in entries:
            status = status_of(entry, switches)
            if status not in IN_SESSIONS:
                yield entry, status
            elif outranked and (entry.resource.kind, entry.called) in outranked:
                yield entry, "shadowed"
            elif not is_selected(entry, selection_filter):
                yield entry, "left-out"
            elif (
                entry.owner == "suite"
                and entry.resource.kind != "hooks"
                and not selection_filter.admits("suites", entry.holder)
            ):
                yield entry, "suite-left-out"
            elif (
                selection_filter.on_demand
                and (entry.resource.kind, entry.called) in selection_filter.on_demand
                and entry.is_deferrable
            ):
                yield entry, "on-demand"
            else:
                yield entry, status


def resolve(
    verdicts: list[tuple[Entry, Status]],
    selection_filter: SelectionFilter,
    offered_by: Callable[[Entry], ServerOffer],
    selection: str,
) -> Resolved:
    """`selection` is what the reasons are to call it."""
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
            offered = offered_by(entry)
            sent = sent_tools(entry, offered, selection_filter)
            names["harness" if entry.owner == "harness" else "tools"] += sent if status == "on" else ()
            names["commands"] += offered.commands
            tokens = sum(sent.values()) + offered.instructions
            excluded += _not_sent(entry, offered, sent, _REASONS["left-out"].format(selection=selection))
        elif status == "on":
            names[kind].append(entry.name)
        included[status].append(
            Included(
                entry.id, kind, entry.name, entry.owner, entry.origin, tokens, losers.get((kind, entry.called), [])
            )
        )
    return Resolved(names, included, excluded)


def sent_tools(entry: Entry, offered: ServerOffer, selection_filter: SelectionFilter) -> dict[str, int]:
    if entry.called not in selection_filter.tools:
        return offered.sent
    return {name: tokens for name, tokens in offered.sent.items() if selection_filter.admits_tool(entry.called, name)}


def _not_sent(server: Entry, offered: ServerOffer, sent: dict[str, int], why_left_out: str) -> list[Excluded]:
    def excluded(name: str, status: Status, reason: str, problem: Problem | None = None) -> Excluded:
        return Excluded(server.id, "mcp", name, server.owner, status, reason, problem)

    if offered.failure:
        return [excluded(server.name, "off", offered.failure.message, offered.failure)]
    return [
        *(excluded(name, "off", why) for name, why in offered.withheld.items()),
        *(excluded(name, "left-out", why_left_out) for name in offered.sent if name not in sent),
    ]
