import json

import pytest

from dsh_loadout.formats.hook_matching import Subject
from dsh_loadout.formats.hook_output import combined, read_verdict
from dsh_loadout.formats.hooks import parse_hook
from dsh_loadout.formats.tool_names import names_of


@pytest.mark.parametrize(
    ("matcher", "condition", "tool", "fields", "applies"),
    [
        ("*", "", "anything", {}, True),
        ("Edit|Write", "", "edit", {}, True),
        ("Edit", "", "edit_more", {}, False),
        ("mcp__db__.*", "", "mcp__db__query", {}, True),
        ("mcp__db__.*", "", "mcp__web__query", {}, False),
        ("^(?!mcp__).*", "", "mcp__db__query", {}, False),
        ("(?<server>mcp__db)__", "", "mcp__db__query", {}, True),
        (r"^(\w+_?)+:$", "", "edit", {}, False),
        ("Bash", "Bash(rm *)", "bash", {"command": "cd a && rm b"}, True),
        ("Bash", "Bash(rm *)", "bash", {"command": "git rm b"}, False),
        ("Bash", "Bash(git push:*)", "bash", {"command": "A=1 git push origin"}, True),
        ("Bash", "Bash(git push *)", "bash", {"command": "git status"}, False),
        ("Bash", "Bash(git push *)", "bash", {"command": "echo $(unknown)"}, True),
        ("", "Edit(*.ts)", "edit", {"file_path": "/a/b.ts"}, True),
        ("", "Edit(*.ts)", "write", {"file_path": "/a/b.ts"}, True),
    ],
)
def test_a_hook_applies_by_its_matcher_and_its_condition(matcher, condition, tool, fields, applies):
    hook = parse_hook({"event": "preToolUse", "matcher": matcher, "handler": {"bash": "x", "if": condition}}, "")
    assert hook.applies(Subject(names_of(tool), fields)) == applies


@pytest.mark.parametrize(
    ("code", "said", "decision"),
    [
        (0, "chatter", "none"),
        (1, {"decision": "block"}, "block"),
        (2, "", "block"),
        (0, {"hookSpecificOutput": {"permissionDecision": "ask"}}, "ask"),
        (0, {"hookSpecificOutput": {"permissionDecision": "allow", "updatedInput": {"command": "safer"}}}, "block"),
    ],
)
def test_a_verdict_comes_from_the_exit_code_and_then_the_json(code, said, decision):
    verdict = read_verdict("PreToolUse", code, said if isinstance(said, str) else json.dumps(said), "")
    assert verdict.decision == decision
    assert verdict.context == ""


def test_a_block_beats_a_question_and_only_its_reason_is_given():
    asking = read_verdict("PreToolUse", 0, '{"permissionDecision": "ask", "reason": "Sure?"}', "")
    verdict = combined([asking, read_verdict("PreToolUse", 2, "", "No.\n")])
    assert verdict.decision == "block"
    assert verdict.reason == "No."
