"""Decides what a session gets, and why the rest is left out. The page, `explain` and the bridge all ask here."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from dsh_loadout.catalog.model import Resource
from dsh_loadout.state.entries import Entry, tokens_of
from dsh_loadout.wire.base import Kind
from dsh_loadout.wire.problems import has_error
from dsh_loadout.wire.replies import Excluded, Loadout
from dsh_loadout.wire.rows import Standing

Switches = Mapping[str, str]

# The kinds that the bridge gives to sessions.
DELIVERED: tuple[Kind, ...] = ("skills", "commands", "mcp")
IN_SESSIONS: tuple[Standing, ...] = ("on", "manual")
SWITCHED_OFF: tuple[Standing, ...] = ("off", "suite-off", "file-off")

_REASONS: dict[Standing, str] = {
    "manual": "Only you can call it, by its name.",
    "off": "It is switched off.",
    "suite-off": "Its suite is switched off.",
    "file-off": "Its own file switches it off.",
    "shadowed": "Another has its name.",
    "unapproved": "Its suite has changed it since you approved it.",
    "listed": "This kind is listed, but not sent to the harness.",
}


class Offered(NamedTuple):
    """What a server that is on gives a session: tools with their costs, commands, and reasons for what it does not."""

    sent: dict[str, int]
    commands: list[str]
    withheld: dict[str, str]


def standing_of(entry: Entry, switches: Switches) -> Standing:
    resource = entry.resource
    if not entry.valid:
        return "invalid"
    if entry.shadowed:
        return "shadowed"
    if resource.kind not in DELIVERED:
        return "listed"
    if entry.id in switches:
        return "off"
    if entry.holder in switches:
        return "suite-off"
    if not entry.approved:
        return "unapproved"
    if resource.disabled or not (resource.model_invocable or resource.user_invocable):
        return "file-off"
    return "on" if resource.model_invocable else "manual"


def resolve(
    entries: Iterable[Entry],
    switches: Switches,
    workspace: str | None,
    project: list[Resource],
    tools_of: Callable[[Entry], Offered],
) -> Loadout:
    """`project` holds the workspace's own skills. The harness loads those itself, and they win their names."""
    project = [skill for skill in project if not has_error(skill.problems)]
    taken = {skill.name for skill in project}
    skills = {skill.name: tokens_of(skill, skill.name) for skill in project if skill.model_invocable}
    commands, excluded = [], []
    tools: dict[str, int] = {}
    for entry in entries:
        kind, standing = entry.resource.kind, standing_of(entry, switches)
        if kind == "skills" and entry.name in taken and standing in IN_SESSIONS:
            standing = "shadowed"
        if standing != "on":
            reason = _REASONS.get(standing) or entry.problems[0].message
            excluded.append(Excluded(entry.id, kind, entry.name, entry.owner, standing, reason))
        elif kind == "skills":
            skills[entry.name] = entry.tokens
        elif kind == "commands":
            commands.append(entry.name)
        elif entry.owner != "harness":
            offered = tools_of(entry)
            tools |= offered.sent
            commands += offered.commands
            excluded += [
                Excluded(entry.id, kind, name, entry.owner, "off", reason) for name, reason in offered.withheld.items()
            ]
    return Loadout(
        workspace, sorted(skills), sorted(commands), sorted(tools), sum(skills.values()) + sum(tools.values()), excluded
    )
