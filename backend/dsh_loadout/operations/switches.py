"""Switches suites and resources on and off. No file of theirs is touched."""

from msgspec.structs import replace

from dsh_loadout.operations.commit import Change, commit
from dsh_loadout.operations.lookup import look_up
from dsh_loadout.operations.suites import installed_suites
from dsh_loadout.state.console import Console
from dsh_loadout.state.resolver import DELIVERED
from dsh_loadout.state.stored import State
from dsh_loadout.wire.base import Kind
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetEnabled


async def set_enabled(console: Console, request: SetEnabled) -> Outcome:
    operation = console.activity.begin("enable" if request.enabled else "disable")

    def plan(state: State) -> Change:
        kind, names = request.kind, request.names
        ids = installed_suites(console, names) if kind == "suites" else _resources(console, kind, names)
        flipped = [key for key in ids if (key in state.switches) == request.enabled]
        operation.concerns([console.entries[key].name if key in console.entries else key for key in flipped])
        switches = dict(state.switches)
        for key in flipped:
            if request.enabled:
                del switches[key]
            else:
                switches[key] = "off"
        return Change(replace(state, switches=switches))

    return await commit(console, operation, plan)


def _resources(console: Console, kind: Kind, names: list[str]) -> list[str]:
    if kind not in DELIVERED:
        raise Fault.NOT_SWITCHABLE.refusal(kind)
    entries = console.entries
    ids = {name for name in names if name in entries and entries[name].resource.kind == kind}

    def spellings() -> list[tuple[str, str]]:
        of_kind = [entry for entry in entries.values() if entry.resource.kind == kind]
        # The name that a session knows means the one that the session has.
        usable = {entry.name: entry.id for entry in of_kind} | {
            entry.name: entry.id for entry in of_kind if entry.valid and not entry.shadowed
        }
        return [*usable.items(), *((entry.id.partition(":")[2], entry.id) for entry in of_kind)]

    return look_up(names, ids, spellings)
