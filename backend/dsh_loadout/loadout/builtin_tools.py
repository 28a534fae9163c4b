"""What a session is told of its personas, hooks and language servers, which act only when they are called on."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from dsh_loadout.formats.estimates import catalog_line
from dsh_loadout.formats.hooks import TOOL_EVENTS, parse_hook
from dsh_loadout.formats.tool_names import tools_called
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.language_servers import servers_by_extension
from dsh_loadout.wire.bridge import BuiltinTool, NameFilter
from dsh_loadout.wire.rows import Status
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


def hook_filters(entries: Iterable[Entry]) -> dict[str, NameFilter]:
    """An event, or a tool, that no hook could match costs no round trip."""
    tools: defaultdict[str, set[str | None]] = defaultdict(set)
    for hook in (
        parse_hook(entry.resource.declaration, entry.id) for entry in entries if entry.resource.kind == "hooks"
    ):
        exact = hook.exact_names() if hook.event in TOOL_EVENTS else None
        tools[hook.event].update([tool for name in exact for tool in tools_called(name)] if exact else [None])
    return {
        event: NameFilter(False, []) if None in names else NameFilter(True, sorted(filter(None, names)))
        for event, names in tools.items()
    }


def persona_tool(listed: Iterable[Entry]) -> BuiltinTool:
    lines = "".join(catalog_line(entry.name, entry.resource.description) for entry in listed)
    guide = f"<available_personas>\n{lines}</available_personas>"
    return BuiltinTool(PERSONA, "Delegate a task to one of the available personas.", PERSONA_PARAMETERS, guide, False)


def lsp_tools(entries: Iterable[Entry]) -> list[BuiltinTool]:
    """One, or none."""
    extensions = sorted(servers_by_extension(entry for entry in entries if entry.resource.kind == "lsp"))
    description = f"Ask a language server about a file in the workspace. It takes: {' '.join(extensions)}"
    return [BuiltinTool(LSP, description, _LSP_PARAMETERS, "", False)] if extensions else []


def own_tools(usable: list[tuple[Entry, Status]]) -> list[BuiltinTool]:
    personas = [(entry, status) for entry, status in usable if entry.resource.kind == "personas"]
    listed = [entry for entry, status in personas if status == "on"]
    tool = persona_tool(listed) if listed else replace(persona_tool([]), guide="", on_demand=True)
    return [tool] * bool(personas) + lsp_tools(entry for entry, _ in usable)
