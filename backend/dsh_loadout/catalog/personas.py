"""Reads a persona's model and tools from its frontmatter."""

import re
from collections.abc import Callable

from dsh_loadout.catalog.documents import document_text
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.frontmatter import Frontmatter, split
from dsh_loadout.formats.tool_names import tools_acting_as, tools_called
from dsh_loadout.wire.documents import PersonaSettings, Route

_TOOL = re.compile(r"([\w*][\w*.:/-]*)(\([^)]*\)?)?")
# Copilot's names for sets of tools.
_SETS = {
    "search": ["Grep", "Glob"],
    "codebase": ["Read", "Grep", "Glob"],
    "editFiles": ["Edit", "Write"],
    "execute": ["Bash"],
    "runCommands": ["Bash"],
    "fetch": ["WebFetch"],
    "web": ["WebFetch", "WebSearch"],
}


def persona_settings(persona: Resource) -> PersonaSettings:
    front = Frontmatter(split(document_text(persona))[0])
    provider, model = front.text("provider"), front.text("model")
    if not provider and "/" in model:
        provider, _, model = model.partition("/")
    route = Route(
        provider, "" if model == "inherit" else model, front.text("reasoning_effort", "reasoningEffort", "effort")
    )
    allowed = front.text("tools")
    # We cannot hold a tool to a pattern, so `Bash(git:*)` allows none of it, and forbids all of it.
    allow = [name for tool, pattern in _TOOL.findall(allowed) if not pattern for name in _tools(tool, tools_called)]
    deny = [
        name
        for tool, _ in _TOOL.findall(front.text("disallowedTools", "disallowed-tools"))
        for name in _tools(tool, tools_acting_as)
    ]
    return PersonaSettings(route, list(dict.fromkeys(allow)) if allowed else None, list(dict.fromkeys(deny)))


def _tools(written: str, tools_of: Callable[[str], list[str]]) -> list[str]:
    if written.startswith("mcp__"):
        return [written] if written.endswith("*") else [written, f"{written}__*"]
    return [tool for name in _SETS.get(written.rpartition("/")[2], [written]) for tool in tools_of(name)]
