"""Lists what a session is missing that its user expects it to have. The model is told none of it."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from dsh_loadout.formats.hooks import event_meant
from dsh_loadout.formats.ids import kind_key
from dsh_loadout.formats.stored_state import OFF
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import USABLE, Resolver, status_of
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.state.workspaces import Location
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.hooks import GUARD_EVENTS
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.problems import UNPARSED, Fault, Problem

# With one of these, nothing in a file is read.
_UNREAD = (*UNPARSED, Fault.UNREADABLE, Fault.MISPLACED)
_DECLARING_SUFFIXES = (".json", ".toml")
_DECLARING_FIELDS = ("hooks", "mcpServers")


def session_notices(
    views: ServerViews, resolver: Resolver, location: Location, project: str, scope_problem: Problem | None
) -> list[Problem]:
    inventory = views.inventory
    if not inventory.is_state_known:
        return [Fault.STATE_UNKNOWN.at("dsh-loadout")]
    switches = inventory.state.switches
    untrusted = sum(status_of(entry, switches) == "untrusted" for entry in resolver.project_entries)
    unread = [*project_problems(inventory, location), *_shared_problems(inventory)]
    return [
        *([scope_problem] if scope_problem else []),
        *([Fault.PROJECT_UNTRUSTED.at(shorten(location.project), count=untrusted)] if untrusted else []),
        *(Fault.DECLARATIONS_UNREAD.at(shorten(problem.location), reason=problem) for problem in unread),
        *_missing_guards(inventory, resolver),
        *_missing_servers(views, resolver, project),
    ]


def project_problems(inventory: Inventory, location: Location) -> list[Problem]:
    """Returns the problems of a project's files that could not be read, whose hooks and servers are not entries."""
    project = inventory.projects.by_root.get(location.project)
    return _of_unread_files(project.problems) if project else []


def label_of(entry: Entry) -> str:
    """Names an entry for the user. A hook's own name is only its event's."""
    return f"{entry.name} ({entry.origin})"


def _shared_problems(inventory: Inventory) -> Iterator[Problem]:
    yield from _of_unread_files(inventory.library.user.problems)
    for key in inventory.state.installs:
        if key not in inventory.state.switches:
            yield from _of_unread_files(inventory.suites[key].problems)


def _of_unread_files(problems: list[Problem]) -> list[Problem]:
    return [
        problem
        for problem in problems
        if (problem.code in _UNREAD and problem.location.endswith(_DECLARING_SUFFIXES))
        or (problem.code is Fault.BAD_FIELD and problem.facts.get("field") in _DECLARING_FIELDS)
    ]


def _missing_guards(inventory: Inventory, resolver: Resolver) -> Iterator[Problem]:
    hooks = list(_wanted(inventory, resolver, "hooks"))
    held = Counter(entry.origin for entry in hooks if entry.held)
    for entry in hooks:
        problem = _why_unusable(entry)
        if not (problem or entry.problems) or not _is_guard(entry):
            continue
        if problem and problem.code is Fault.UNAPPROVED:
            # An edit leaves the approved guard held beside the edited one, and the held one's notice tells of both.
            held[entry.origin] -= 1
            if held[entry.origin] < 0:
                yield Fault.GUARD_UNAPPROVED.at(label_of(entry))
        elif problem:
            yield Fault.GUARD_MISSING.at(label_of(entry), reason=problem)
        else:
            # A guard that is in force may still not be what its file says.
            yield from (replace(each, location=label_of(entry)) for each in entry.problems)


def _missing_servers(views: ServerViews, resolver: Resolver, project: str) -> Iterator[Problem]:
    for entry in _wanted(views.inventory, resolver, "mcp"):
        problem = _why_unusable(entry)
        if not problem and entry.server and status_of(entry, views.inventory.state.switches) in USABLE:
            # A server that has tools has no failure, and its offer would take time to work out.
            view = views.at(entry, project)
            problem = None if view.tools else view.offer().failure
        if problem:
            yield Fault.SERVER_MISSING.at(label_of(entry), reason=problem)


def _wanted(inventory: Inventory, resolver: Resolver, kind: Kind) -> Iterator[Entry]:
    """Yields the entries that no switch and no selection leaves out, whether or not they can run."""
    switches = inventory.state.switches
    in_project = [entry for entry in resolver.project_entries if entry.resource.kind == kind and entry.trusted]
    for of_project, entries in ((True, in_project), (False, inventory.shared_index.by_kind[kind].entries.values())):
        for entry in entries:
            is_suite_off = entry.root and (entry.holder in switches or kind_key(entry.holder, kind) in switches)
            is_off = is_suite_off or switches.get(entry.id) == OFF or entry.resource.disabled
            if not is_off and entry.id in resolver.narrowing(kind, of_project).kept:
                yield entry


def _why_unusable(entry: Entry) -> Problem | None:
    if entry.valid and entry.approved:
        return None
    errors = (problem for problem in entry.problems if problem.severity == "error")
    return next(errors, Fault.UNAPPROVED.at(entry.name))


def _is_guard(entry: Entry) -> bool:
    """Goes by the hook's event alone, even a misspelt one, since the rest of it may be what is invalid."""
    return event_meant(entry.resource.declaration["event"]) in GUARD_EVENTS
