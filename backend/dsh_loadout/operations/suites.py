"""Installs and uninstalls suites. An install is a copy of its own, so a refresh never changes what sessions get."""

import asyncio
import os

from msgspec.structs import replace

from dsh_loadout.operations.commit import Change, commit
from dsh_loadout.operations.lookup import look_up_suites
from dsh_loadout.operations.pruning import prune
from dsh_loadout.state import stored
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.console import Console
from dsh_loadout.state.details import approvals_for, fingerprint
from dsh_loadout.state.servers import on_behalf_of
from dsh_loadout.state.stored import State, source_of
from dsh_loadout.system.copying import copy_folder
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Install, Uninstall


async def install(console: Console, request: Install) -> Outcome:
    ids = look_up_suites((suite.id for suite in request.suites), console.suites)
    wanted = [key for key in ids if key not in console.state.installs]
    for key in wanted:
        suite = console.suites[key]
        if suite.folder is None:
            raise Refusal(Fault.REMOTE_ENTRY.at(key, remote=suite.remote) if suite.remote else suite.problems[0])
    for reviewed in request.suites:
        if reviewed.fingerprint and reviewed.id in wanted:
            revision = console.state.sources[source_of(reviewed.id)].revision
            if reviewed.fingerprint != fingerprint(reviewed.id, console.suites[reviewed.id], revision):
                raise Fault.SOURCE_CHANGED.refusal(reviewed.id)
    approvals = {key: value for suite in wanted for key, value in approvals_for(suite, console.suites[suite]).items()}
    try:
        with console.activity.track("install", wanted, request.ticket) as operation, on_behalf_of(request.environment):
            installs = await _copy(console, wanted, operation)

            def plan(state: State) -> Change:
                added = {}
                last = max((item.order for item in state.installs.values()), default=0)
                for order, (key, item) in enumerate(installs.items(), last + 1):
                    _require_revision(state, key, item.revision)
                    added[key] = replace(item, order=order)
                return Change(replace(state, installs=added | state.installs, approvals=state.approvals | approvals))

            return await commit(console, operation, plan)
    finally:
        await prune(console)


async def uninstall(console: Console, request: Uninstall) -> Outcome:
    operation = console.activity.begin("uninstall")

    def plan(state: State) -> Change:
        ids = installed_suites(console, request.suites)
        operation.concerns(ids)
        # Its resources' switches stay, so that what was off is still off after a reinstall.
        return Change(stored.without(state, ("installs", "switches"), set(ids).__contains__))

    return await commit(console, operation, plan)


def installed_suites(console: Console, names: list[str]) -> list[str]:
    try:
        return look_up_suites(names, console.state.installs)
    except Refusal as refusal:
        name = refusal.problem.location
        if refusal.problem.code is Fault.NOT_FOUND and any(
            name in (key, key.partition("/")[2]) for key in console.suites
        ):
            raise Fault.NOT_INSTALLED.refusal(name, name=name) from refusal
        raise


async def _copy(console: Console, ids: list[str], operation: Operation) -> dict[str, stored.Install]:
    suites, sources = console.suites, console.state.sources

    def copy_all() -> dict[str, stored.Install]:
        installs = {}
        for done, key in enumerate(ids):
            operation.report("copying", done, len(ids))
            suite, revision = suites[key], sources[source_of(key)].revision
            copy = revision and f"{suite.name[:64]}-{os.urandom(4).hex()}"
            if copy and suite.folder:
                copy_folder(suite.folder, console.home.installed / copy)
            installs[key] = stored.Install(0, revision, copy, suite.entry)
        return installs

    return await asyncio.to_thread(copy_all)


def _require_revision(state: State, suite_id: str, revision: str | None) -> None:
    source = state.sources.get(source_of(suite_id))
    if source is None or source.revision != revision:
        raise Fault.SOURCE_CHANGED.refusal(suite_id)
