"""Answers `/mcp` in a conversation. The answers are for the user, and the harness does not send them to the model."""

import contextlib

from dsh_loadout.calls.probes import run_probe
from dsh_loadout.calls.tools import run_tool_trial
from dsh_loadout.formats.content import parse_arguments, text_of
from dsh_loadout.operations.switches import set_enabled
from dsh_loadout.operations.writer import Writer
from dsh_loadout.state.bridges import BridgeConnection
from dsh_loadout.state.launcher import Caller
from dsh_loadout.state.lookup import find_server, require_server
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.page_rows import resource_row
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.requests import SetEnabled
from dsh_loadout.wire.rows import ResourceRow
from dsh_loadout.wire.servers import Diagnosis, TryTool

USAGE = "/mcp [server] [tools | health | probe | call <tool> [json] | enable | disable]"


async def answer_mcp_command(
    writer: Writer, views: ServerViews, servers: McpServers, bridge: BridgeConnection, typed: str, caller: Caller
) -> str:
    name, verb, tool, arguments = [*typed.split(maxsplit=3), "", "", "", ""][:4]
    location = writer.inventory.visit(caller.project, afresh=False) if caller.project else None
    here = [entry for entry in writer.inventory.entries_at(location) if entry.resource.kind == "mcp"]
    rows = [resource_row(views, entry) for entry in here]
    if not name:
        return "\n".join([*map(_summary, rows), USAGE]) if rows else "No MCP servers are configured."
    entry = next((item for item in here if item.project and item.called == name), None)
    with contextlib.suppress(Refusal):
        entry = entry or find_server(writer.inventory, name)
    if entry is None or entry not in here:
        raise Refusal(
            Fault.NO_SUCH_SERVER.at(name, name=name, choices=", ".join(row.name for row in rows) or Phrase.NO_CHOICES)
        )
    row, environment = next(row for row in rows if row.id == entry.id), bridge.hello.environment
    if not verb:
        return _summary(row)
    if verb in ("enable", "disable"):
        await set_enabled(
            writer, views, SetEnabled(kind="mcp", names=[entry.id], enabled=verb == "enable", environment=environment)
        )
        return f"{entry.name} is switched {'on' if verb == 'enable' else 'off'}."
    view = views.at(require_server(entry)[0], caller.project)
    if verb == "tools":
        lines = [
            f"{item.name}{' (off)' * (item.denied or item.limited)}: {item.description}"
            for item in view.detail(None).tools
        ]
        return "\n".join(" ".join(line.split()) for line in lines) or "It has no tools that we know of."
    if verb == "health":
        return "\n".join([_summary(row), *_explained(view.diagnosis())[1:]])
    if verb == "probe":
        result = await run_probe(writer.inventory, servers, writer.activity, entry, caller)
        return (
            "\n".join(_explained(result.diagnosis))
            or f"It answered in {result.milliseconds} ms with {result.tools} tools."
        )
    if verb == "call" and tool:
        # Typing the call is its confirmation.
        request = TryTool(id=entry.id, tool=tool, arguments=parse_arguments(arguments), confirmed=True)
        trial = await run_tool_trial(views, servers, writer.bridges, request, caller, bridge)
        return "\n".join(map(text_of, trial.result.get("content", []))) if trial.result else trial.raw
    raise Fault.BAD_REQUEST.refusal("/mcp", reason=Phrase.USAGE.of(usage=USAGE))


def _summary(row: ResourceRow) -> str:
    service = row.service
    facts: list[str] = [row.status if row.status != "on" or not service else service.health]
    if service:
        facts += [service.transport, f"{service.tools} tools", row.description]
    return " ".join(
        [f"{service.mount if service else row.name}: {', '.join(facts)}.", *(item.message for item in row.problems)]
    )


def _explained(diagnosis: Diagnosis | None) -> list[str]:
    return (
        list(filter(None, [diagnosis.problem.message, diagnosis.problem.hint, diagnosis.details])) if diagnosis else []
    )
