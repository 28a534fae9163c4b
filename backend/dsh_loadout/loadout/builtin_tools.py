"""Describes the `persona` and `lsp` tools to a session's model."""

import contextlib
from collections.abc import Iterable

from msgspec.structs import replace

from dsh_loadout.formats.estimates import catalog_line
from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import Verdicts
from dsh_loadout.wire.plans import BuiltinTool
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.servers import Json

PERSONA, LSP = "persona", "lsp"

PERSONA_PARAMETERS: Json = {
    "type": "object",
    "properties": {
        "persona": {"type": "string", "description": "Its name, from the list of personas."},
        "prompt": {"type": "string", "description": "The whole task. The persona does not see this conversation."},
        "run_in_background": {"type": "boolean", "description": "Go on at once, and be told when it has finished."},
    },
    "required": ["persona", "prompt"],
}
_LSP_PARAMETERS = {
    "type": "object",
    "properties": {
        "operation": {
            "type": "string",
            "enum": ["definition", "references", "implementation", "hover", "symbols", "diagnostics"],
        },
        "path": {"type": "string"},
        "line": {"type": "integer", "description": "From 1. Not needed for symbols or diagnostics."},
        "symbol": {"type": "string", "description": "The name on that line to ask about."},
        "character": {"type": "integer", "description": "From 1, in place of symbol."},
    },
    "required": ["operation", "path"],
}


def persona_tool(listed: Iterable[Entry]) -> BuiltinTool:
    lines = "".join(catalog_line(entry.name, entry.resource.description) for entry in listed)
    guide = f"<available_personas>\n{lines}</available_personas>"
    return BuiltinTool(PERSONA, "Delegate a task to one of the available personas.", PERSONA_PARAMETERS, guide, False)


def servers_by_extension(entries: Iterable[Entry]) -> dict[str, Entry]:
    """Gives each file extension to the first language server that wants it."""
    winners: dict[str, Entry] = {}
    for entry in entries:
        with contextlib.suppress(Refusal):
            if entry.resource.kind == "lsp":
                winners = (
                    dict.fromkeys(parse_language_server(entry.resource.declaration, "").languages, entry) | winners
                )
    return winners


def lsp_tools(entries: Iterable[Entry]) -> list[BuiltinTool]:
    """Returns the `lsp` tool, or nothing if no server takes any file."""
    extensions = sorted(servers_by_extension(entry for entry in entries if entry.resource.kind == "lsp"))
    description = f"Ask a language server about a file in the workspace. It takes: {' '.join(extensions)}"
    return [BuiltinTool(LSP, description, _LSP_PARAMETERS, "", False)] if extensions else []


def builtin_tools(usable: Verdicts) -> list[BuiltinTool]:
    personas = [(entry, status) for entry, status in usable if entry.resource.kind == "personas"]
    listed = [entry for entry, status in personas if status == "on"]
    tool = persona_tool(listed) if listed else replace(persona_tool([]), guide="", on_demand=True)
    return [tool] * bool(personas) + lsp_tools(entry for entry, _ in usable)
