"""Turns sources, suites and entries into the rows that pages follow."""

from msgspec.structs import replace

from dsh_loadout.catalog.model import Market
from dsh_loadout.formats.ids import USERS_SUITE, kind_key, source_of, without_source
from dsh_loadout.formats.redaction import mask_known, redact
from dsh_loadout.formats.stored_state import OFF, ON_DEMAND, Source
from dsh_loadout.loadout.entries import Entry, resource_id
from dsh_loadout.loadout.resolver import USABLE, status_of
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.wire.kinds import KINDS, TRAITS
from dsh_loadout.wire.problems import Fault, Problem
from dsh_loadout.wire.rows import ResourceRow, SourceRow, SuiteRow

# A row carries this many of its tools' names, for the page's search.
SEARCHED_TOOLS = 200


def source_row(source_id: str, source: Source, market: Market, more: list[Problem]) -> SourceRow:
    location = redact(source.location)
    problems = [*market.problems, *more, *(Fault.PATH_ESCAPES.at(location, path=name) for name in source.refused)]
    return SourceRow(
        id=source_id,
        kind=source.kind,
        location=location,
        branch=source.branch,
        sha256=source.sha256,
        revision=source.revision,
        suites=len(market.suites),
        problems=problems,
    )


def suite_row(views: ServerViews, suite_id: str) -> SuiteRow:
    inventory = views.inventory
    suite, state = inventory.suites[suite_id], inventory.state
    servers = (inventory.entries.get(resource_id(suite_id, item)) for item in suite.resources if item.kind == "mcp")
    server_tokens = sum(views.of(entry).tokens() for entry in servers if entry and entry.server)
    installed = suite_id in state.installs
    return SuiteRow(
        id=suite_id,
        name=without_source(suite_id),
        description=suite.description,
        owner="suite",
        enabled=installed and suite_id not in state.switches,
        problems=suite.problems,
        source=source_of(suite_id),
        version=suite.version,
        keywords=suite.keywords,
        remote=redact(suite.remote.shown()) if suite.remote else None,
        installed=installed,
        installable=suite.folder is not None or (suite.remote is not None and not suite.problems),
        readable=suite.folder is not None,
        update=inventory.has_update(suite_id),
        can_roll_back=installed and state.installs[suite_id].previous is not None,
        kinds_off=[kind for kind in KINDS if kind_key(suite_id, kind) in state.switches]
        if installed and state.switches
        else [],
        counts=suite.counts(),
        tokens=server_tokens + sum(resource.tokens for resource in suite.resources if not resource.problems),
    )


def resource_row(views: ServerViews, entry: Entry) -> ResourceRow:
    state = views.inventory.state
    resource, status = entry.resource, status_of(entry, state.switches)
    is_server = resource.kind == "mcp"
    row = ResourceRow(
        id=entry.id,
        name=entry.name,
        description=mask_known(resource.description, views.secrets.known if TRAITS[resource.kind].runs_code else ()),
        owner=entry.owner,
        enabled=state.switches.get(entry.id) != OFF,
        problems=entry.problems,
        kind=resource.kind,
        origin=entry.origin,
        status=status,
        switchable=entry.valid and not entry.shadowed,
        tokens=entry.tokens,
        keywords=[],
        suite_id=(USERS_SUITE if entry.owner == "user" else entry.holder) if is_server else None,
        server_key=entry.name if is_server else None,
        service=None,
        deferrable=entry.is_deferrable,
        on_demand=entry.is_deferrable and state.switches.get(entry.id) == ON_DEMAND,
        usage=views.usage.of(entry.id),
    )
    if is_server and entry.owner == "harness":
        row = replace(row, switchable=False, enabled=not resource.disabled)
    if entry.server is None:
        return row
    view = views.of(entry)
    return replace(
        row,
        problems=entry.problems + (view.problems() if status in USABLE else []),
        tokens=view.tokens(),
        keywords=[priced.plan.raw_name for priced in view.tools[:SEARCHED_TOOLS]],
        service=view.service(),
    )
