"""Installs, updates, rolls back and uninstalls suites. An install is a copy of its own, which nothing else changes."""

import asyncio
from collections.abc import Iterable

from msgspec.structs import replace

from dsh_loadout.catalog.model import Suite
from dsh_loadout.catalog.options import secret_name, sorted_answers
from dsh_loadout.formats.ids import source_of, without_source
from dsh_loadout.formats.stored_state import OFF, State, revision_of, with_switches, without
from dsh_loadout.loadout.entries import approval_hashes_of, resource_id
from dsh_loadout.operations.installs import as_offered, copy_suites, with_installs, without_guards
from dsh_loadout.operations.outcomes import confirmed
from dsh_loadout.operations.secrets import restart_users
from dsh_loadout.operations.tracking import tracked
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.suites import fingerprint
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.language_servers import LanguageServers
from dsh_loadout.state.launcher import on_behalf_of
from dsh_loadout.state.lookup import installed_suites, look_up, look_up_suites
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.secret_owners import has_answer
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import AboutSuites, Configure, Install, Reviewed
from dsh_loadout.wire.rows import Action


async def fetch_suites(writer: Writer, request: AboutSuites) -> Outcome:
    """Fetches remote entries, so that they can be reviewed."""
    ids = [
        key for key in look_up_suites(request.suites, writer.inventory.suites) if writer.inventory.suites[key].remote
    ]
    async with tracked(writer, "fetch-suite", ids, request) as operation:
        fetcher, fetched = writer.fetcher(operation, request.environment), {}
        for key in ids:
            if (suite := writer.inventory.library.offered.get(key)) and suite.remote:
                source = writer.inventory.state.sources[source_of(key)]
                fetched[key] = await fetcher.fetch_entry(suite.remote, source)

        def plan(state: State) -> Change:
            kept = {key: item for key, item in fetched.items() if source_of(key) in state.sources}
            return Change(replace(state, fetched=state.fetched | kept))

        return await writer.commit(operation, plan)


async def install(writer: Writer, request: Install) -> Outcome:
    wanted = {
        key: item
        for key, item in _by_id(request, writer.inventory.suites).items()
        if key not in writer.inventory.state.installs
    }
    if unfetched := [
        key for key in wanted if writer.inventory.suites[key].remote and not writer.inventory.suites[key].folder
    ]:
        await fetch_suites(writer, AboutSuites(unfetched, environment=request.environment, ticket=request.ticket))
    return await _install_offered(writer, "install", wanted, request)


async def update(writer: Writer, request: Install) -> Outcome:
    """Installs what the sources offer now. For a folder that is read live, this approves what has changed."""
    installed_suites(writer.inventory, [item.id for item in request.suites])
    reviewed = _by_id(request, writer.inventory.state.installs)
    return await _install_offered(
        writer, "update", {key: item for key, item in reviewed.items() if writer.inventory.has_update(key)}, request
    )


async def rollback(writer: Writer, request: AboutSuites) -> Outcome:
    """Goes back to the previous copy. The copy that is left becomes the one to go back to."""
    operation = writer.activity.begin("rollback")
    ids = installed_suites(writer.inventory, request.suites)
    operation.set_subjects(ids)
    before = {key: writer.inventory.state.installs[key] for key in ids}
    after = {}
    for key, item in before.items():
        if item.previous is None:
            raise Fault.NO_EARLIER_COPY.refusal(key)
        after[key] = replace(
            item.previous, order=item.order, options=item.options, previous=replace(item, previous=None)
        )
    suites = await asyncio.to_thread(
        lambda: {key: writer.inventory.library.read_copy(item) for key, item in after.items()}
    )

    def plan(state: State) -> Change:
        for key, suite in suites.items():
            if state.installs.get(key) != before[key]:
                raise Fault.SOURCE_CHANGED.refusal(key)
            if suite.folder is None:
                raise Refusal(suite.problems[0])
        approvals = {
            name: approval_hash
            for key, suite in suites.items()
            for name, approval_hash in approval_hashes_of(key, suite, is_live=False).items()
        }
        return Change(replace(state, installs=state.installs | after, approvals=state.approvals | approvals))

    with on_behalf_of(request.environment):
        return await writer.commit(operation, plan)


async def configure(writer: Writer, servers: McpServers, languages: LanguageServers, request: Configure) -> Outcome:
    operation = writer.activity.begin("configure-suite")
    (key,) = installed_suites(writer.inventory, [request.id])
    operation.set_subjects([key])
    secrets: dict[str, str] = {}

    def plan(state: State) -> Change:
        installed_suites(writer.inventory, [key])
        options, sensitive = _answers(writer.inventory, writer.secrets, key, writer.inventory.suites[key], request)
        secrets.update(sensitive)
        installs = state.installs | {key: replace(state.installs[key], options=options)}
        return Change(replace(state, installs=installs), secrets=secrets)

    with on_behalf_of(request.environment):
        outcome = await writer.commit(operation, plan)
    restart_users(writer.inventory, servers, languages, secrets, request.environment)
    if secrets and not outcome.operation:
        return await confirmed(writer.bridges, writer.activity.record(operation))
    return outcome


async def uninstall(writer: Writer, request: AboutSuites) -> Outcome:
    operation = writer.activity.begin("uninstall")

    def plan(state: State) -> Change:
        ids = installed_suites(writer.inventory, request.suites)
        operation.set_subjects(ids)
        # Its resources' switches stay, so that what was off is still off after a reinstall.
        return Change(without(without_guards(state, ids), ("installs", "switches"), set(ids).__contains__))

    return await writer.commit(operation, plan)


def _by_id(request: Install, ids: Iterable[str]) -> dict[str, Reviewed]:
    items = {item.id: item for item in request.suites}
    found = look_up_suites(items, ids)
    return {key: items.get(key) or items[without_source(key)] for key in found}


async def _install_offered(writer: Writer, action: Action, wanted: dict[str, Reviewed], request: Install) -> Outcome:
    """Makes what the sources offer now the installed content."""
    staged, secrets, left_out = {}, dict[str, str](), []
    for key, reviewed in wanted.items():
        suite = writer.inventory.library.offered.get(key) or writer.inventory.suites[key]
        item = staged[key] = as_offered(key, suite, revision_of(writer.inventory.state, key))
        if reviewed.fingerprint not in (None, fingerprint(item.revision, item.approval_hashes)):
            raise Fault.SOURCE_CHANGED.refusal(key)
        secrets |= _answers(writer.inventory, writer.secrets, key, suite, reviewed)[1]
        left_out += _parts(key, suite, reviewed.leave_out)
    async with tracked(writer, action, list(wanted), request) as operation:
        copies = await copy_suites(writer.home, staged, operation)

        def plan(state: State) -> Change:
            installs = {}
            for key, copy in copies.items():
                if source_of(key) not in state.sources or revision_of(state, key) != copy.revision:
                    raise Fault.SOURCE_CHANGED.refusal(key)
                # It may have been installed, uninstalled or configured meanwhile.
                if (key in state.installs) == (action == "update"):
                    options, _ = _answers(writer.inventory, writer.secrets, key, staged[key].suite, wanted[key])
                    installs[key] = replace(copy, options=options)
            return Change(with_switches(with_installs(state, staged, installs), left_out, OFF), secrets=secrets)

        return await writer.commit(operation, plan)


def _parts(suite_id: str, suite: Suite, names: list[str]) -> list[str]:
    ids = {resource_id(suite_id, resource): resource for resource in suite.resources}
    spellings = [(name, key) for key, item in ids.items() for name in (item.name, f"{item.kind}:{item.name}")]
    return look_up(names, ids, lambda: spellings)


def _answers(
    inventory: Inventory, secrets: Secrets, suite_id: str, suite: Suite, request: Reviewed | Configure
) -> tuple[dict[str, str], dict[str, str]]:
    earlier = inventory.state.installs[suite_id].options if suite_id in inventory.state.installs else {}
    stored = {
        secret_name(suite_id, each.key)
        for each in suite.options
        if has_answer(secrets, inventory.state, suite_id, each.key)
    }
    return sorted_answers(suite_id, suite.options, earlier, request.options, request.values, stored)
