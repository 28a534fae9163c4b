"""Finds the selection that applies in a workspace or a preset, and sets up the resolver for it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.selection import EVERYTHING, Selection
from dsh_loadout.loadout.costs import PriceList
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import Resolver, Switches
from dsh_loadout.loadout.scope_names import with_other_names, with_server_names
from dsh_loadout.loadout.servers import ServerOffer
from dsh_loadout.state.lookup import find_preset
from dsh_loadout.state.scopes import Scope, Scopes
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.state.workspaces import Location, hooks_off_at, real_folder


class SelectionContext(NamedTuple):
    """Holds a selection, where it applies, and where it comes from: a `scope`, or the `preset` with that id."""

    selection: Selection
    location: Location | None = None
    scope: Scope | None = None
    preset: str | None = None


class Loadouts:
    def __init__(self, views: ServerViews, scopes: Scopes) -> None:
        self.inventory, self.views = views.inventory, views
        self._scopes = scopes

    def context_of(self, workspace: str | None, preset: str | None) -> SelectionContext:
        """Returns a workspace's scope or a preset.

        Given both, it returns the preset as it applies in that workspace.
        """
        state = self.inventory.state
        location = self.inventory.visit(real_folder(workspace)) if workspace else None
        if preset:
            key = find_preset(state, preset)
            return SelectionContext(state.presets[key].selection, location, preset=key)
        return self.scope_at(location) if location else SelectionContext(EVERYTHING)

    def scope_at(self, location: Location) -> SelectionContext:
        scope = self._scopes.nearest(location.cwd, location.root)
        if not scope.exists:
            outer = (self._scopes.nearest(place.cwd, place.root) for place in location.outer)
            scope = next((each for each in outer if each.exists), scope)
        hooks_off = hooks_off_at(self.inventory.state, location)
        selection = self._with_names_in_use(scope.selection, location)
        return SelectionContext(replace(selection, hooks_off=hooks_off), location, scope)

    def resolver(self, selection: Selection, location: Location | None, switches: Switches | None = None) -> Resolver:
        """Sets up a resolver, by default with the switches that are in force."""
        inventory = self.inventory
        switches = inventory.state.switches if switches is None else switches
        return Resolver(inventory.shared_index, inventory.project_entries(location), switches, selection)

    def prices(self, location: Location | None, switches: Switches | None = None) -> PriceList:
        switches = self.inventory.state.switches if switches is None else switches
        return PriceList(self.inventory.shared.values(), switches, self.offers_at(location))

    def offers_at(self, location: Location | None) -> Callable[[Entry], ServerOffer]:
        return self.views.offers_at(location.project if location else None)

    def _with_names_in_use(self, selection: Selection, location: Location) -> Selection:
        inventory = self.inventory
        servers = [entry for entry in inventory.servers if entry.project in (None, location.project)]
        selection = with_server_names(selection, servers, inventory.suites, inventory.harness_servers)
        entries = partial(inventory.entries_at, location)
        return with_other_names(selection, entries, inventory.suites, inventory.state.installs)
