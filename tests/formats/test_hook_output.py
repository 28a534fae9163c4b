"""What a hook's exit code and output mean."""

import json

import pytest

from dsh_loadout.formats.hook_output import combined, failure_of, read_verdict

DENY = json.dumps({"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "In JSON"}})


@pytest.mark.parametrize(
    ("code", "stdout", "decided"),
    [
        (1, DENY, ("block", "In JSON")),
        (2, DENY, ("block", "In JSON")),
        (0, f"\ufeff\n{DENY}", ("block", "In JSON")),
        (0, '{"decision": "block", "reason": "Cut \\ud83d"}', ("block", "Cut \ufffd")),
        (2, '{"permissionDecision": "allow", "permissionDecisionReason": "Fine"}', ("block", "On stderr")),
        (2, "{", ("block", "On stderr")),
        (1, "deny", ("none", "")),
        (None, DENY, ("none", "")),
    ],
)
def test_json_is_read_on_every_exit_code_and_its_blocking_reason_beats_stderr(code, stdout, decided):
    verdict = read_verdict("PreToolUse", code, stdout, "On stderr")
    assert (verdict.decision, verdict.reason) == decided


@pytest.mark.parametrize(
    ("code", "stdout", "stderr", "fault"),
    [
        (0, "chatter", "a warning", None),
        (2, "", "", None),
        (1, DENY, "", None),
        (0, f"checking\n{DENY}\ndone", "", "hook-buried-json"),
        (0, 'checking\n{\n  "continue": false\n}', "", "hook-buried-json"),
        (0, 'The settings are:\n{"port": 1}\n{oops', "", None),
        (1, "{}", "Oops", "hook-failed"),
        (-9, "", "", "hook-failed-silently"),
        (0, '{"decision": ', "", "hook-bad-json"),
        (0, '{"a":' * 100_000, "", "hook-bad-json"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_hook_has_failed_if_it_decided_nothing_and_ended_badly(code, stdout, stderr, fault):
    problem = failure_of("hook", code, stdout, stderr, read_verdict("PreToolUse", code, stdout, stderr))
    assert (problem and problem.code) == fault


@pytest.mark.parametrize(
    ("updated", "shown"),
    [
        ("New", "New"),
        ("", ""),
        ({"stdout": "New", "content": "Old"}, "New"),
        ({"stdout": "Old", "content": "New"}, "New"),
        ({"stdout": "New", "stderr": "More"}, "New\nMore"),
        ({"type": "text", "file": {"content": "New"}}, "New"),
        ([{"type": "text", "text": "New"}], "New"),
        ({"content": [{"type": "text", "text": "New"}]}, "New"),
        ({"count": 1}, '{"count":1}'),
    ],
)
@pytest.mark.parametrize("field", ["updatedToolOutput", "updatedMCPToolOutput"])
def test_a_result_is_replaced_in_any_of_claude_codes_shapes(field, updated, shown):
    replacing = read_verdict("PostToolUse", 0, json.dumps({"hookSpecificOutput": {field: updated}}), "", "Old")
    assert combined([replacing, read_verdict("PostToolUse", 0, "", "")]).output == shown
