"""Maps the harness's tools and their fields to Claude Code's names, which hooks and personas use."""

import os
from typing import Any

from dsh_loadout.formats.path_rules import absolute_path

SERVER_PREFIX = "mcp__"
# The first of a tool's names is the one that a hook is told.
CLAUDE_NAMES: dict[str, tuple[str, ...]] = {
    "bash": ("Bash",),
    "pwsh": ("PowerShell",),
    "read": ("Read",),
    "read_image": ("Read",),
    "write": ("Write",),
    "edit": ("Edit", "MultiEdit"),
    "glob": ("Glob", "LS"),
    "grep": ("Grep",),
    "web_fetch": ("WebFetch",),
    "web_search": ("WebSearch",),
    "todo_write": ("TodoWrite",),
    "ask_user_question": ("AskUserQuestion",),
    "skill": ("Skill",),
    "subagent": ("Task", "Agent"),
    "subagent_fork": ("Task", "Agent"),
    "persona": ("Task", "Agent"),
    "job_output": ("BashOutput", "TaskOutput"),
    "job_kill": ("KillShell", "KillBash"),
    "exit_plan_mode": ("ExitPlanMode",),
    "lsp": ("LSP",),
}
# This tool does the work of three others. Its `command` says which.
_EDITOR = "str_replace_editor"
_EDITOR_COMMANDS = {"view": "read", "create": "write", "str_replace": "edit", "insert": "edit"}
_FIELDS = {
    "bash": {"timeoutMs": "timeout"},
    "pwsh": {"timeoutMs": "timeout"},
    "grep": {"include": "glob"},
    "skill": {"name": "skill"},
    "persona": {"persona": "subagent_type"},
    _EDITOR: {"path": "file_path", "file_text": "content", "old_str": "old_string", "new_str": "new_string"},
}


def names_of(tool: str, arguments: Any = None) -> tuple[str, ...]:
    command = str(arguments.get("command")) if tool == _EDITOR and isinstance(arguments, dict) else ""
    return (*CLAUDE_NAMES.get(_EDITOR_COMMANDS.get(command, tool), ()), tool)


def tools_called(name: str) -> list[str]:
    return [tool for tool, names in CLAUDE_NAMES.items() if name in names] or [name]


def tools_acting_as(name: str) -> list[str]:
    """Returns the tools of which any call goes by a name."""
    is_editors = any(name in CLAUDE_NAMES[tool] for tool in _EDITOR_COMMANDS.values())
    return tools_called(name) + [_EDITOR] * is_editors


def claude_fields(tool: str, arguments: Any) -> Any:
    """Adds Claude Code's field names beside the harness's."""
    if not isinstance(arguments, dict):
        return arguments
    fields = arguments | {
        claude_field: arguments[harness_field]
        for harness_field, claude_field in _FIELDS.get(tool, {}).items()
        if harness_field in arguments
    }
    if tool == "web_search" and isinstance(fields.get("queries"), list):
        fields["query"] = " ".join(map(str, fields["queries"]))
    return fields


def claude_input(tool: str, arguments: Any, cwd: str) -> Any:
    """Returns the `tool_input` that a hook is told, in which a file's path is absolute."""
    fields = claude_fields(tool, arguments)
    path = fields.get("file_path") if isinstance(fields, dict) and tool in (*CLAUDE_NAMES, _EDITOR) else None
    if not isinstance(path, str):
        return fields
    # To the harness `~` is a folder like any other, so `~/..` is where the model works.
    is_literal = ".." in path or "\0" in path
    return fields | {"file_path": absolute_path(path if is_literal else os.path.expanduser(path), cwd)}
