"""Maps the harness's tools and their fields to Claude Code's names, which hooks and personas use."""

import os
from typing import Any

# The first of a tool's names is the one that a hook is told.
CLAUDE_NAMES: dict[str, tuple[str, ...]] = {
    "bash": ("Bash",),
    "read": ("Read",),
    "read_image": ("Read",),
    "write": ("Write",),
    "edit": ("Edit", "MultiEdit"),
    "glob": ("Glob", "LS"),
    "grep": ("Grep",),
    "web_fetch": ("WebFetch",),
    "web_search": ("WebSearch",),
    "todo_write": ("TodoWrite",),
    "skill": ("Skill",),
    "subagent": ("Task", "Agent"),
    "subagent_fork": ("Task", "Agent"),
    "persona": ("Task", "Agent"),
    "job_output": ("BashOutput", "TaskOutput"),
    "job_kill": ("KillShell", "KillBash"),
    "exit_plan_mode": ("ExitPlanMode",),
    "lsp": ("LSP",),
}
_FIELDS = {
    "bash": {"timeoutMs": "timeout"},
    "grep": {"include": "glob"},
    "skill": {"name": "skill"},
    "persona": {"persona": "subagent_type"},
}


def names_of(tool: str) -> tuple[str, ...]:
    return (*CLAUDE_NAMES.get(tool, ()), tool)


def tools_called(name: str) -> list[str]:
    return [tool for tool, names in CLAUDE_NAMES.items() if name in names] or [name]


def claude_input(tool: str, arguments: Any, cwd: str) -> Any:
    """Adds Claude Code's field names beside the harness's, and makes a file's path absolute."""
    if not isinstance(arguments, dict):
        return arguments
    fields = arguments | {
        claude_field: arguments[harness_field]
        for harness_field, claude_field in _FIELDS.get(tool, {}).items()
        if harness_field in arguments
    }
    if tool in CLAUDE_NAMES and isinstance(path := fields.get("file_path"), str):
        fields["file_path"] = os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))
    if tool == "web_search" and isinstance(fields.get("queries"), list):
        fields["query"] = " ".join(map(str, fields["queries"]))
    return fields
