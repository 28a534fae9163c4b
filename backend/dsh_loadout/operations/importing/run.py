"""Looks for what there is to import, shows it, and takes it in as one operation."""

import asyncio
import os

from msgspec.structs import replace

from dsh_loadout.catalog.elsewhere import clients, plugins
from dsh_loadout.catalog.elsewhere.finds import Finds, OldSource
from dsh_loadout.formats.clients import DIALECTS
from dsh_loadout.formats.ids import source_of
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import redact_problem
from dsh_loadout.harness.mcp_rows import portable
from dsh_loadout.harness.rivals import active_rivals, market_sources
from dsh_loadout.operations.commit import Change, commit
from dsh_loadout.operations.fetching import fetch_source
from dsh_loadout.operations.importing.documents import document_steps
from dsh_loadout.operations.importing.plugins import has_source, plugin_steps
from dsh_loadout.operations.importing.servers import server_steps
from dsh_loadout.operations.importing.steps import Step, Work
from dsh_loadout.operations.outcomes import reported
from dsh_loadout.operations.staging import Staged, copied, stage, with_installs
from dsh_loadout.operations.tracking import tracked
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.console import Console
from dsh_loadout.state.stored import Source, State
from dsh_loadout.state.workspaces import real_folder
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.moving import Decision, Import, ImportPreview, Reported
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Json

_PANEL_EXPORT, _COPIED_PRESET = "dsh-mcp-panel/mcp-config@v1", "dsh-agent-extension-preset"
_SALT = os.urandom(16).hex()


async def preview(console: Console, request: Import) -> ImportPreview:
    finds = await asyncio.to_thread(_look, console, request)
    items = [replace(step.item, notes=list(map(redact_problem, step.item.notes))) for step in _steps(console, finds)]
    return ImportPreview(items, list(map(redact_problem, finds.problems)), _fingerprint(finds))


async def run(console: Console, request: Import) -> Reported:
    finds = await asyncio.to_thread(_look, console, request)
    if request.fingerprint not in (None, _fingerprint(finds)):
        raise Fault.SOURCE_CHANGED.refusal(request.file or "import")
    wanted = {step.item.id: step.item.name for step, _ in _chosen(_steps(console, finds), request)}
    async with tracked(console, "import", list(wanted.values()), request) as operation:
        sources, staged = await _fetch(console, finds, set(wanted), request, operation)
        copies = await copied(console, staged, operation)

        def plan(state: State) -> Change:
            # Made again, because a name may have been taken meanwhile.
            steps = _chosen(_steps(console, finds), request)
            if sources.keys() & state.sources.keys() or [step.item.id for step, _ in steps] != list(wanted):
                raise Fault.SOURCE_CHANGED.refusal("import")
            work = Work(console, with_installs(replace(state, sources=state.sources | sources), staged, copies), staged)
            for step, decision in steps:
                with finds.noting():
                    step.take(work, decision)
            return work.change()

        outcome = await commit(console, operation, plan)
    problems = {(problem.location, problem.message): redact_problem(problem) for problem in finds.problems}
    return reported(outcome, list(problems.values()))


def _look(console: Console, request: Import) -> Finds:
    finds, home = Finds(), console.home
    if request.text is not None or request.file:
        path = os.path.expanduser((request.file or "").strip().strip("\"'"))
        try:
            if request.file and not os.path.isabs(path):
                raise Fault.UNREADABLE.refusal(path, reason="Give its full path")
            document = (
                clients.read_document(path) if request.file else clients.parse_document(request.text or "", "text")
            )
            _add_document(finds, document, request, path)
        except Refusal as refusal:
            raise Refusal(refusal.problem, "file" if request.file else "text") from refusal
        return finds
    workspace = request.workspace and real_folder(request.workspace)
    for client in request.clients or (*DIALECTS, "market", "workspace-tools"):
        if client == "market":
            plugins.find_in_market(finds, home.dsh, market_sources(home))
        elif client == "workspace-tools":
            plugins.find_rules(finds, home.dsh)
        elif client != "panel":
            clients.find_in_client(finds, client, console.servers.environment(request.environment), workspace)
    if not request.clients or set(request.clients) - DIALECTS.keys():
        finds.problems += active_rivals(home)
    return finds


def _add_document(finds: Finds, document: Json, request: Import, path: str) -> None:
    origin = shorten(path) or "text"
    if document.get("format") == _COPIED_PRESET:
        plugins.add_preset(finds, document, origin)
        return
    if document.get("schema") == _PANEL_EXPORT and isinstance(rows := document.get("servers"), list):
        rows = [row if isinstance(row, dict) else {} for row in rows]
        whole = [row["config"] for row in rows if isinstance(row.get("config"), dict)]
        finds.problems += [
            Fault.HAS_EXPRESSION.at(f"{origin}: {row.get('entryId')}", field="config")
            for row in rows
            if not isinstance(row.get("config"), dict)
        ]
        document = {"mcpServers": {str(config.get("serverName")): portable(config) for config in whole}}
    named = next((client for client in request.clients if client in DIALECTS), None)
    clients.add_servers(finds, document, named or clients.client_of(path), origin)
    if not finds.servers and not finds.problems:
        raise Fault.NO_SERVERS.refusal(origin)


def _steps(console: Console, finds: Finds) -> list[Step]:
    return [*server_steps(console, finds.servers), *document_steps(console, finds), *plugin_steps(console, finds)]


def _chosen(steps: list[Step], request: Import) -> list[tuple[Step, Decision | None]]:
    chosen: list[tuple[Step, Decision | None]] = []
    for step in (each for each in steps if each.item.status != "same"):
        decision = request.choices.get(step.item.id) or next(iter(step.item.choices), None)
        if decision not in (None, "skip", *step.item.choices) and step.item.choices:
            raise Refusal(
                Fault.BAD_REQUEST.at(step.item.name, reason=f"choose one of {', '.join(step.item.choices)}"), "choices"
            )
        if decision != "skip":
            chosen.append((step, decision if step.item.choices else None))
    return chosen


def _fingerprint(finds: Finds) -> str:
    """Keyed for this daemon alone, since it is of secrets too."""
    return digest([_SALT, repr(replace(finds, problems=[]))])


async def _fetch(
    console: Console, finds: Finds, wanted: set[str], request: Import, operation: Operation
) -> tuple[dict[str, Source], dict[str, Staged]]:
    """What the user was running is approved already. What has to be fetched afresh may have changed, so it is not."""
    sources, staged, trusted = {}, {}, set()
    for key, old in finds.sources.items():
        with finds.noting():
            if f"sources:{key}" in wanted:
                sources[key] = await _fetch_source(console, old, request, operation)
                trusted |= {key} if old.checkout or old.sha256 or old.kind == "folder" else set()
        operation.raise_if_cancelled()
    usable = {
        key: console.state.sources[key] for key, old in finds.sources.items() if has_source(console.state, key, old)
    } | sources
    for key in (each for each in finds.installs if f"suites:{each}" in wanted):
        with finds.noting():
            if source_of(key) not in usable:
                raise Fault.NOT_FOUND.refusal(key, name=source_of(key))
            item = await stage(console, key, usable[source_of(key)], request.environment, operation)
            staged[key] = item if source_of(key) in trusted and not item.fetched else item._replace(seals={})
        operation.raise_if_cancelled()
    return sources, staged


async def _fetch_source(console: Console, old: OldSource, request: Import, operation: Operation) -> Source:
    """From the old checkout where there is one, which needs no network and gives what was in use."""
    source = Source(old.kind, old.location, old.branch, sha256=old.sha256)
    nearest = replace(source, location=old.checkout, branch=None) if old.checkout else source
    fetched = await fetch_source(console, nearest, request.environment, operation)
    return replace(source, revision=fetched.revision, refused=fetched.refused)
