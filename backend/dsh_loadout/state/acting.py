"""What a session is told of its personas, hooks and language servers, which act only when they are called on."""

import html
from collections import defaultdict
from collections.abc import Iterable

from dsh_loadout.formats.hooks import TOOL_EVENTS, parse_hook
from dsh_loadout.formats.tool_names import tools_called
from dsh_loadout.harness.conventions import CATALOG_DESCRIPTION_CHARACTERS
from dsh_loadout.state.entries import Entry
from dsh_loadout.state.language_servers import claims
from dsh_loadout.state.resolver import OWN_TOOLS
from dsh_loadout.wire.base import Kind
from dsh_loadout.wire.bridge import Gate, OwnTool

ACTING_KINDS: tuple[Kind, ...] = ("personas", "hooks", "lsp")

_PERSONA_PARAMETERS = {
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


def hook_gates(entries: Iterable[Entry]) -> dict[str, Gate]:
    """An event, or a tool, that no hook could match costs no round trip."""
    tools: defaultdict[str, set[str | None]] = defaultdict(set)
    for hook in (
        parse_hook(entry.resource.declaration, entry.id) for entry in entries if entry.resource.kind == "hooks"
    ):
        exact = hook.exact_names() if hook.event in TOOL_EVENTS else None
        tools[hook.event].update([tool for name in exact for tool in tools_called(name)] if exact else [None])
    return {
        event: Gate(False, []) if None in names else Gate(True, sorted(filter(None, names)))
        for event, names in tools.items()
    }


def own_tools(entries: list[Entry], *, may_delegate: bool) -> list[OwnTool]:
    tools = []
    personas = [entry for entry in entries if entry.resource.kind == "personas" and may_delegate]
    if personas:
        lines = (
            f"- `{item.name}`: {html.escape(item.resource.description[:CATALOG_DESCRIPTION_CHARACTERS], quote=False)}"
            for item in personas
        )
        guide = "\n".join(["<available_personas>", *lines, "</available_personas>"])
        tools.append(
            OwnTool(
                OWN_TOOLS["personas"], "Delegate a task to one of the available personas.", _PERSONA_PARAMETERS, guide
            )
        )
    if extensions := sorted(claims(entries)):
        description = f"Ask a language server about a file in the workspace. It takes: {' '.join(extensions)}"
        tools.append(OwnTool(OWN_TOOLS["lsp"], description, _LSP_PARAMETERS, ""))
    return tools
