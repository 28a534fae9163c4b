"""Makes the steps for what the plugins that we replace have stored: sources, installs, overrides, presets and rules."""

import os
import secrets
from collections.abc import Iterator
from functools import partial

import msgspec
from msgspec.structs import replace

from dsh_loadout.catalog.other_tools.findings import Findings, OldInstall, OldSource
from dsh_loadout.catalog.personas import persona_settings
from dsh_loadout.formats.ids import USER, parse_id, source_of
from dsh_loadout.formats.language_servers import parse_declaration
from dsh_loadout.formats.redaction import Masking, redact
from dsh_loadout.formats.secret_extraction import value_rows
from dsh_loadout.formats.stored_state import OFF, Preset, Rule, State, with_switches
from dsh_loadout.loadout.entries import resource_id
from dsh_loadout.operations.imports.steps import Step, Work, clash_choices, free_name, item_of
from dsh_loadout.operations.mcp_servers import with_policy, without_server_choices
from dsh_loadout.operations.workspaces import FULL_ACCESS
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.workspaces import BY_PATH
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json, Policy
from dsh_loadout.wire.sharing import Decision
from dsh_loadout.wire.values import Choices

MARKET, RULES = "dsh-agent-plugins-market", "dsh-workspace-tools"
_WHOLE_FIELDS = ("args", "env", "url", "headers")
_POLICY_FIELDS = ("toolCallTimeoutMs", "startupTimeoutMs", "disabledTools", "auth")


def plugin_steps(inventory: Inventory, findings: Findings, values: dict[str, Choices]) -> Iterator[Step]:
    """Yields every step. The importer itself puts sources and suites in the state, once it has fetched them."""
    state = inventory.state
    for key, source in findings.sources.items():
        choices: list[Decision] = ["skip"] if key in state.sources else []
        is_same = has_source(state, key, source)
        item = item_of("sources", key, MARKET, redact(source.location), is_same=is_same, choices=choices)
        yield Step(item, lambda *_: None)
    for key, install in findings.installs.items():
        item = item_of("suites", key, MARKET, "", is_same=key in state.installs)
        yield Step(item, partial(_take_install, key, install))
    for key, fields in findings.overrides.items():
        given, is_same = values.get(f"overrides:{key}", {}), without_server_choices(state, key) != state
        rows = value_rows(_overridden(fields, {}), Masking(), {}, given)
        item = item_of("overrides", key, MARKET, ", ".join(fields), is_same=is_same, values=rows)
        yield Step(item, partial(_take_override, inventory, key, fields, given))
    yield from _preset_steps(state, findings)
    yield from _rule_steps(inventory, findings)


def has_source(state: State, key: str, source: OldSource) -> bool:
    mine = state.sources.get(key)
    return mine is not None and mine.location.removesuffix(".git") == source.location.removesuffix(".git")


def _preset_steps(state: State, findings: Findings) -> Iterator[Step]:
    """Yields one step for each distinct preset. A preset that an earlier import renamed counts as present."""
    names, seen = {preset.name for preset in state.presets.values()}, list[Preset]()
    for name, selection, notes in findings.presets:
        if Preset(name, selection) in seen:
            continue
        kept = (*state.presets.values(), *seen)
        is_same = any(other.name.startswith(name) and other.selection == selection for other in kept)
        alias = free_name(name, names, " ") if not is_same and name.casefold() in map(str.casefold, names) else ""
        choices = clash_choices(is_replaceable=False) if alias else []
        item = item_of("presets", name, MARKET, "", is_same=is_same, choices=choices, alias=alias, notes=notes)
        yield Step(item, partial(_take_preset, Preset(alias or name, selection)))
        names.add(alias or name)
        seen.append(Preset(name, selection))


def _rule_steps(inventory: Inventory, findings: Findings) -> Iterator[Step]:
    state, seen = inventory.state, set()
    known = inventory.workspaces.known(state)
    for old in findings.rules:
        path = old.path and os.path.realpath(os.path.expanduser(old.path))
        workspace = next((each for each in known.values() if each.id == old.workspace), None) or known.get(path)
        key = workspace.id if workspace else BY_PATH + path if path else old.workspace
        path = workspace.path if workspace else path
        rule = Rule(
            path, old.title or os.path.basename(path) or key, old.agent_preset or None, old.permission_preset or None
        )
        # As in that plugin, the first rule for a workspace wins.
        if key not in seen:
            seen.add(key)
            mine = state.rules.get(key)
            item = item_of(
                "rules",
                path or key,
                RULES,
                ", ".join(filter(None, [rule.agent_preset, rule.permission_preset])),
                is_same=mine is not None and replace(mine, title=rule.title) == rule,
                choices=["skip", "replace"] if mine else [],
                notes=[Fault.WIDE_RULE.at(path)] if rule.permission_preset == FULL_ACCESS else [],
            )
            yield Step(item, partial(_take_rule, key, rule))


def _take_rule(key: str, rule: Rule, work: Work, _: Decision | None) -> None:
    work.state = replace(work.state, rules=work.state.rules | {key: rule})


def _take_preset(preset: Preset, work: Work, _: Decision | None) -> None:
    work.state = replace(work.state, presets=work.state.presets | {secrets.token_hex(6): preset})


def _take_install(key: str, install: OldInstall, work: Work, _: Decision | None) -> None:
    if key not in work.staged:
        return
    personas = {resource_id(key, item): item for item in work.staged[key].suite.resources if not item.problems}
    chosen = {
        name: route
        for name, route in install.routes.items()
        if name in personas and route != persona_settings(personas[name]).route
    }
    work.state = with_switches(replace(work.state, routes=work.state.routes | chosen), install.switches_off, OFF)


def _overridden(fields: Json, written: Json) -> Json:
    base = fields.get("config", written)
    return (base if isinstance(base, dict) else {}) | {
        field: fields[field] for field in _WHOLE_FIELDS if field in fields
    }


def _take_override(
    inventory: Inventory, key: str, fields: Json, given: Choices, work: Work, _: Decision | None
) -> None:
    holder, name = parse_id(key)[1:]
    declared = {entry.id: entry.resource for entry in inventory.shared.values()}
    declared |= {
        resource_id(holder, item): item
        for item in (work.staged[holder].suite.resources if holder in work.staged else ())
    }
    if key not in declared or (holder != USER and source_of(holder) not in work.state.sources):
        raise Fault.NOT_FOUND.refusal(key, name=name)
    written, kind = declared[key].declaration, declared[key].kind
    if not isinstance(fields.get("config", written), dict):
        raise Fault.BAD_FIELD.refusal(key, field="config", expected=Phrase.OBJECT)
    config = _overridden(fields, written)
    parse_declaration(kind, config, key)
    try:
        policy = msgspec.convert(
            {field: fields[field] for field in _POLICY_FIELDS if field in fields}, Policy, strict=False
        )
    except msgspec.ValidationError as error:
        raise Fault.BAD_SHAPE.refusal(key, reason=error) from error
    more: Json = {}
    if config != written:
        moved, more["plain"] = work.settle(name, config, given)
        if holder == USER:
            work.servers[kind][name] = moved
        else:
            more["override"] = moved
    state = with_policy(work.state, key, policy, **more)
    work.state = with_switches(state, [key], OFF) if fields.get("enabled") is False else state
