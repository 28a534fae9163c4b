"""Writes the one-line key from the names of Claude Code's tools that a text uses to the harness's."""

import re

from dsh_loadout.formats.tool_names import CLAUDE_NAMES

# Later rows lose, so each name leads to the harness's plainest tool.
_TOOLS = {name: tool for tool, names in reversed(CLAUDE_NAMES.items()) for name in names}
_DELEGATION = "`persona` (`subagent_type` is its `persona`), or `subagent` for a general-purpose agent"
_NOTES = {"Task": _DELEGATION, "Agent": _DELEGATION, "Skill": "`skill` (arguments go after the name, in `name`)"}
_NAME = "|".join(_TOOLS)
# `Read` or `Task` is a plain word, unless it is set as code, called a tool, or called.
_MENTION = re.compile(rf"(`)?\b({_NAME})\b(`|\**? tools?\b|\(|:\n\s+subagent_type)?")
_TWO_WORDS = re.compile(r"[a-z][A-Z]")


def tool_key(text: str) -> str:
    """Returns the key, or nothing if the text names none of those tools."""
    mentions = _MENTION.findall(text)
    names = dict.fromkeys(
        name
        for before, name, after in mentions
        if (after and (before or after != "`")) or (_TWO_WORDS.search(name) and name != "PowerShell")
    )
    pairs = "; ".join(f"{name} is {_NOTES.get(name, f'`{_TOOLS[name]}`')}" for name in names)
    return f"Tools here have other names: {pairs}." if pairs else ""
