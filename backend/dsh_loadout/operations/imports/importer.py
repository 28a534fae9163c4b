"""Looks for what there is to import, shows it, and takes it in as one operation."""

import asyncio
import os

from msgspec.structs import replace

from dsh_loadout.catalog.other_tools import clients, plugins
from dsh_loadout.catalog.other_tools.findings import Findings, OldSource
from dsh_loadout.formats.clients import CLIENT_FORMATS
from dsh_loadout.formats.ids import source_of
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.pasted_text import parse_document
from dsh_loadout.formats.redaction import redact_problem
from dsh_loadout.formats.stored_state import Source, State
from dsh_loadout.harness.mcp_rows import portable
from dsh_loadout.harness.replaced_plugins import market_sources, replaced_plugins
from dsh_loadout.operations.checkouts import Fetcher
from dsh_loadout.operations.imports.documents import document_steps
from dsh_loadout.operations.imports.plugins import has_source, plugin_steps
from dsh_loadout.operations.imports.servers import server_steps
from dsh_loadout.operations.imports.steps import Step, Work
from dsh_loadout.operations.installs import Staged, copy_suites, stage, with_installs
from dsh_loadout.operations.outcomes import reported
from dsh_loadout.operations.tracking import tracked
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.workspaces import real_folder
from dsh_loadout.system.home import Home, shorten
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import Decision, Import, ImportPreview, Reported

_PANEL_EXPORT, _COPIED_PRESET = "dsh-mcp-panel/mcp-config@v1", "dsh-agent-extension-preset"
_SALT = os.urandom(16).hex()


async def preview_import(
    inventory: Inventory, secrets: Secrets, bridges: Bridges, home: Home, request: Import
) -> ImportPreview:
    findings = await asyncio.to_thread(_look, bridges, home, request)
    await _unlock(secrets, findings)
    items = [
        replace(step.item, notes=list(map(redact_problem, step.item.notes)))
        for step in _steps(inventory, secrets, home, findings, request)
    ]
    return ImportPreview(items, list(map(redact_problem, findings.problems)), _fingerprint(findings))


async def run_import(writer: Writer, request: Import) -> Reported:
    findings = await asyncio.to_thread(_look, writer.bridges, writer.home, request)
    await _unlock(writer.secrets, findings)
    if request.fingerprint not in (None, _fingerprint(findings)):
        raise Fault.SOURCE_CHANGED.refusal(request.file or "import")
    wanted = {
        step.item.id: step.item.name
        for step, _ in _chosen(_steps(writer.inventory, writer.secrets, writer.home, findings, request), request)
    }
    async with tracked(writer, "import", list(wanted.values()), request) as operation:
        sources, staged = await _fetch(writer, findings, set(wanted), request, operation)
        copies = await copy_suites(writer.home, staged, operation)

        def plan(state: State) -> Change:
            # Made again, because a name may have been taken meanwhile.
            steps = _chosen(_steps(writer.inventory, writer.secrets, writer.home, findings, request), request)
            if sources.keys() & state.sources.keys() or [step.item.id for step, _ in steps] != list(wanted):
                raise Fault.SOURCE_CHANGED.refusal("import")
            work = Work(
                writer.inventory,
                writer.secrets,
                with_installs(replace(state, sources=state.sources | sources), staged, copies),
                staged,
            )
            for step, decision in steps:
                with findings.collecting_problems():
                    step.take(work, decision)
            return work.change(writer.home)

        outcome = await writer.commit(operation, plan)
    problems = {(problem.location, problem.message): redact_problem(problem) for problem in findings.problems}
    return reported(outcome, list(problems.values()))


async def _unlock(secrets: Secrets, findings: Findings) -> None:
    """Unlocks the store if a server was found. Its values are compared with those that an earlier import stored."""
    if findings.servers or findings.overrides:
        await secrets.unlock()


def _look(bridges: Bridges, home: Home, request: Import) -> Findings:
    findings, home = Findings(), home
    if request.text is not None or request.file:
        path = os.path.expanduser((request.file or "").strip().strip("\"'"))
        try:
            if request.file and not os.path.isabs(path):
                raise Fault.UNREADABLE.refusal(path, reason=Phrase.RELATIVE_PATH)
            document = clients.read_document(path) if request.file else parse_document(request.text or "", "text")
            _add_document(findings, document, request, path)
        except Refusal as refusal:
            raise Refusal(refusal.problem, "file" if request.file else "text") from refusal
        return findings
    workspace = request.workspace and real_folder(request.workspace)
    for client in request.clients or (*CLIENT_FORMATS, "market", "workspace-tools"):
        if client == "market":
            plugins.find_in_market(findings, home.dsh, market_sources(home))
        elif client == "workspace-tools":
            plugins.find_rules(findings, home.dsh)
        elif client != "panel":
            clients.find_in_client(findings, client, bridges.environment(request.environment), workspace)
    if not request.clients or set(request.clients) - CLIENT_FORMATS.keys():
        findings.problems += replaced_plugins(home)
    return findings


def _add_document(findings: Findings, document: Json, request: Import, path: str) -> None:
    origin = shorten(path) or "text"
    if document.get("format") == _COPIED_PRESET:
        plugins.add_preset(findings, document, origin)
        return
    if document.get("schema") == _PANEL_EXPORT and isinstance(rows := document.get("servers"), list):
        rows = [row if isinstance(row, dict) else {} for row in rows]
        whole = [row["config"] for row in rows if isinstance(row.get("config"), dict)]
        findings.problems += [
            Fault.HAS_EXPRESSION.at(f"{origin}: {row.get('entryId')}", field="config")
            for row in rows
            if not isinstance(row.get("config"), dict)
        ]
        document = {"mcpServers": {str(config.get("serverName")): portable(config) for config in whole}}
    named = next((client for client in request.clients if client in CLIENT_FORMATS), None)
    clients.add_servers(findings, document, named or clients.client_of(path), origin)
    if not findings.servers and not findings.problems:
        raise Fault.NO_SERVERS.refusal(origin)


def _steps(inventory: Inventory, secrets: Secrets, home: Home, findings: Findings, request: Import) -> list[Step]:
    return [
        *server_steps(inventory, secrets, findings.servers, request.values),
        *document_steps(inventory, home, findings),
        *plugin_steps(inventory, findings, request.values),
    ]


def _chosen(steps: list[Step], request: Import) -> list[tuple[Step, Decision | None]]:
    chosen: list[tuple[Step, Decision | None]] = []
    for step in (each for each in steps if each.item.status != "same"):
        decision = request.choices.get(step.item.id) or next(iter(step.item.choices), None)
        if decision not in (None, "skip", *step.item.choices) and step.item.choices:
            raise Refusal(
                Fault.BAD_REQUEST.at(step.item.name, reason=Phrase.CHOOSE_ONE.of(choices=", ".join(step.item.choices))),
                "choices",
            )
        if decision != "skip":
            chosen.append((step, decision if step.item.choices else None))
    return chosen


def _fingerprint(findings: Findings) -> str:
    """Hashes what was found. The hash is salted for this daemon alone, since it covers secrets too."""
    return digest([_SALT, repr(replace(findings, problems=[]))])


async def _fetch(
    writer: Writer, findings: Findings, wanted: set[str], request: Import, operation: Operation
) -> tuple[dict[str, Source], dict[str, Staged]]:
    """Fetches sources and suites. What the user was running counts as approved; what is fetched afresh does not."""
    fetcher = writer.fetcher(operation, request.environment)
    sources, staged, trusted = {}, {}, set()
    for key, old in findings.sources.items():
        with findings.collecting_problems():
            if f"sources:{key}" in wanted:
                sources[key] = await _fetch_source(fetcher, old)
                trusted |= {key} if old.checkout or old.sha256 or old.kind == "folder" else set()
        operation.raise_if_cancelled()
    usable = {
        key: writer.inventory.state.sources[key]
        for key, old in findings.sources.items()
        if has_source(writer.inventory.state, key, old)
    } | sources
    for key in (each for each in findings.installs if f"suites:{each}" in wanted):
        with findings.collecting_problems():
            if source_of(key) not in usable:
                raise Fault.NOT_FOUND.refusal(key, name=source_of(key))
            item = await stage(writer.inventory.library, fetcher, key, usable[source_of(key)])
            staged[key] = item if source_of(key) in trusted and not item.fetched else item._replace(approval_hashes={})
        operation.raise_if_cancelled()
    return sources, staged


async def _fetch_source(fetcher: Fetcher, old: OldSource) -> Source:
    """Fetches from the old checkout where there is one, which needs no network and gives what was in use."""
    source = Source(kind=old.kind, location=old.location, branch=old.branch, sha256=old.sha256)
    nearest = replace(source, location=old.checkout, branch=None) if old.checkout else source
    fetched = await fetcher.fetch_source(nearest)
    return replace(source, revision=fetched.revision, refused=fetched.refused)
