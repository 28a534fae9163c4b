"""Turns what we know into the rows that pages and bridges follow."""

import os
from collections.abc import Iterable, Mapping

from dsh_loadout.catalog.model import Market, Suite
from dsh_loadout.formats.redaction import redact
from dsh_loadout.state.entries import Entry, tokens_of
from dsh_loadout.state.resolver import DELIVERED, IN_SESSIONS, SWITCHED_OFF, Switches, standing_of
from dsh_loadout.state.stored import Source, State, source_of
from dsh_loadout.wire.bridge import CommandPlan, HiddenSkill, SkillPlan
from dsh_loadout.wire.problems import Fault, Problem
from dsh_loadout.wire.rows import ResourceRow, Row, SourceRow, SuiteRow

PlanTables = dict[str, dict[str, Row]]


def source_row(source_id: str, source: Source, market: Market, more: list[Problem]) -> SourceRow:
    location = redact(source.location)
    problems = [*market.problems, *more, *(Fault.PATH_ESCAPES.at(location, path=name) for name in source.refused)]
    return SourceRow(source_id, source.kind, location, source.branch, source.revision, len(market.suites), problems)


def suite_row(suite_id: str, suite: Suite, state: State) -> SuiteRow:
    installed = suite_id in state.installs
    return SuiteRow(
        id=suite_id,
        name=suite_id.partition("/")[2],
        description=suite.description,
        owner="suite",
        enabled=installed and suite_id not in state.switches,
        problems=suite.problems,
        source=source_of(suite_id),
        version=suite.version,
        keywords=suite.keywords,
        remote=suite.remote,
        installed=installed,
        installable=suite.folder is not None,
        counts=suite.counts(),
        tokens=sum(tokens_of(resource, resource.name) for resource in suite.resources if not resource.problems),
    )


def resource_row(entry: Entry, switches: Switches) -> ResourceRow:
    resource = entry.resource
    return ResourceRow(
        id=entry.id,
        name=entry.name,
        description=resource.description,
        owner=entry.owner,
        enabled=entry.id not in switches,
        problems=entry.problems,
        kind=resource.kind,
        origin=entry.origin,
        standing=standing_of(entry, switches),
        switchable=resource.kind in DELIVERED and entry.valid and not entry.shadowed,
        tokens=entry.tokens,
    )


def planned(entries: Iterable[Entry], switches: Switches, earlier: Mapping[str, Mapping[str, Row]]) -> PlanTables:
    """The `earlier` plan, with what it says of these entries brought up to date."""
    plan: PlanTables = {name: dict(earlier.get(name, {})) for name in ("skills", "commands", "hidden")}
    for entry in entries:
        resource, standing = entry.resource, standing_of(entry, switches)
        if resource.kind not in DELIVERED or standing in ("invalid", "shadowed"):
            continue
        native = resource.kind == "skills" and entry.owner != "suite"
        if native and standing in SWITCHED_OFF:
            plan["hidden"][entry.name] = HiddenSkill(entry.name)
        elif native:
            plan["hidden"].pop(entry.name, None)
        if standing not in IN_SESSIONS or entry.reported:
            plan[resource.kind].pop(entry.id, None)
        elif resource.kind == "commands":
            plan["commands"][entry.id] = CommandPlan(entry.id, entry.name, resource.description, resource.hint)
        else:
            invocable = resource.model_invocable, resource.user_invocable
            directory = os.path.dirname(resource.path or "")
            plan["skills"][entry.id] = SkillPlan(
                entry.id, entry.name, resource.description, *invocable, directory, native
            )
    return plan
