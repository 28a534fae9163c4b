"""Explains a loadout, and says what difference a scope or a preset makes."""

from dsh_loadout.formats.selection import EVERYTHING
from dsh_loadout.formats.stored_state import OFF
from dsh_loadout.loadout.approved_guards import held_problems
from dsh_loadout.loadout.explanation import explain_verdicts
from dsh_loadout.loadout.resolver import LEFT_OUT, is_usable
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.loadouts import Loadouts, SelectionContext
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.workspaces import (
    Loadout,
    SelectionView,
)

_NARROWED = (*LEFT_OUT, "shadowed", "on-demand")


def explain_loadout(loadouts: Loadouts, context: SelectionContext) -> Loadout:
    preset = loadouts.inventory.state.presets[context.preset].name if context.preset else None
    resolver = loadouts.resolver(context.selection, context.location)
    cost, builtin = loadouts.prices(context.location).cost(resolver)
    names, included, excluded = explain_verdicts(
        resolver, loadouts.offers_at(context.location), "preset" if preset else "scope"
    )
    return Loadout(
        workspace=context.location.cwd if context.location else None,
        scope=_file(context),
        preset=preset,
        skills=sorted(set(names["skills"])),
        commands=sorted(set(names["commands"])),
        tools=sorted(names["tools"] + builtin),
        harness_tools=sorted(names["harness"]),
        tokens=cost.total(),
        cost=cost,
        included=included["on"],
        on_demand=included["on-demand"],
        excluded=excluded,
        problems=_problems(loadouts.inventory, context),
    )


def selection_view(loadouts: Loadouts, context: SelectionContext) -> SelectionView:
    resolver, state = loadouts.resolver(context.selection, context.location), loadouts.inventory.state
    lists, verdicts = resolver.lists, resolver.judge()
    unselected, on_demand = resolver.switched_off(), resolver.switched_on_demand()
    off = [entry.id for entry, _ in verdicts if entry.id in unselected]
    off += [suite for suite in state.installs if not lists.admits("suites", suite)]
    for entry, _ in verdicts:
        if entry.server and entry.called in lists.tools:
            names = (priced.plan.name for priced in loadouts.views.every_tool(entry))
            off += [name for name in names if not lists.admits_tool(entry.called, name)]
    prices = loadouts.prices(context.location)
    none_on_demand = {key: position for key, position in state.switches.items() if position == OFF}
    full_prices = prices if none_on_demand == state.switches else loadouts.prices(context.location, none_on_demand)
    return SelectionView(
        mode=context.selection.mode,
        file=_file(context),
        off=off,
        statuses={entry.id: status for entry, status in verdicts if status in _NARROWED},
        on_demand=[entry.id for entry, _ in verdicts if entry.id in on_demand],
        project_resources=[entry.id for entry in resolver.project_entries],
        tokens=prices.cost(resolver).cost,
        full_tokens=full_prices.cost(loadouts.resolver(EVERYTHING, context.location, none_on_demand)).cost.total(),
        problems=_problems(loadouts.inventory, context),
    )


def _file(context: SelectionContext) -> str | None:
    return shorten(context.scope.path) if context.scope and context.scope.exists else None


def _problems(inventory: Inventory, context: SelectionContext) -> list[Problem]:
    problems = [context.scope.problem] if context.scope and context.scope.problem else []
    problems += inventory.projects.by_root[context.location.project].problems if context.location else []
    hooks = (*inventory.project_entries(context.location), *inventory.per_session)
    held = (entry for entry in hooks if entry.problems and entry.id not in context.selection.hooks_off)
    return problems + held_problems(entry for entry in held if is_usable(entry, inventory.state.switches))
