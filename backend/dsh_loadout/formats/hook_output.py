"""Interprets a hook's exit code and output, as Claude Code's protocol defines them."""

import contextlib
import itertools
import json
import re
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from dsh_loadout.formats.redaction import as_text
from dsh_loadout.wire import json_text
from dsh_loadout.wire.hooks import HookEvent, Verdict
from dsh_loadout.wire.problems import Fault, Problem

NO_VERDICT = Verdict("none", "", "", False, None, "", "")

_PLAIN_OUTPUT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit")
_BLOCKING_EXIT = 2
_DECISIONS: dict[str, Literal["none", "ask", "block"]] = {"deny": "block", "block": "block", "ask": "ask"}
_STRENGTH = {"none": 0, "ask": 1, "block": 2}
_OBJECT_START = re.compile(r"^[ \t]*+(?=\{)", re.MULTILINE)
# A decision is looked for on this many of the lines that start like one.
_MOST_STARTS = 20
_objects = msgspec.json.Decoder(dict[str, Any])


def read_verdict(event: HookEvent, exit_code: int | None, stdout: str, stderr: str, result: str = "") -> Verdict:
    """Reads a hook's JSON whatever its exit code, unless it has none. `result` is the tool's, as the hook got it."""
    if exit_code is None:
        return NO_VERDICT
    output = _json_in(stdout)
    verdict = _verdict_in(output, event, result) if isinstance(output, dict) else NO_VERDICT
    if exit_code == _BLOCKING_EXIT:
        reason = verdict.reason if verdict.decision == "block" else ""
        return replace(verdict, decision="block", reason=reason or stderr.strip())
    if exit_code == 0 and output is None and event in _PLAIN_OUTPUT_IS_CONTEXT:
        return replace(verdict, context=stdout.strip())
    return verdict


def failure_of(name: str, exit_code: int | None, stdout: str, stderr: str, verdict: Verdict) -> Problem | None:
    """Says how a hook that ended by itself failed. One that decided something has not, whatever its exit code."""
    if exit_code is None or verdict.decision != "none" or verdict.halts:
        return None
    if exit_code != 0:
        line = stderr.strip().partition("\n")[0].strip()
        return (Fault.HOOK_FAILED if line else Fault.HOOK_FAILED_SILENTLY).at(name, code=exit_code, line=line)
    output = _json_in(stdout)
    if output is None and _has_buried_decision(stdout):
        return Fault.HOOK_BURIED_JSON.at(name)
    return Fault.HOOK_BAD_JSON.at(name, reason=output) if isinstance(output, Exception) else None


def combined(verdicts: Sequence[Verdict]) -> Verdict:
    """Combines what several hooks decided. Their words for the user are left out, since each is shown by itself."""
    decision = max(verdicts, key=lambda verdict: _STRENGTH[verdict.decision]).decision if verdicts else "none"
    reasons = (verdict.reason for verdict in verdicts if verdict.decision == decision)
    return replace(
        NO_VERDICT,
        decision=decision,
        reason="\n".join(filter(None, reasons)),
        context="\n\n".join(filter(None, (verdict.context for verdict in verdicts))),
        halts=any(verdict.halts for verdict in verdicts),
        output=next((verdict.output for verdict in reversed(verdicts) if verdict.output is not None), None),
    )


def _json_in(stdout: str) -> dict[str, Any] | Exception | None:
    """Returns the object, or the error in an output that only starts like one, or None for plain text."""
    text = stdout.removeprefix("\ufeff").strip()
    try:
        return json_text.decode(text, _objects) if text.startswith("{") else None
    except (msgspec.DecodeError, RecursionError) as error:
        return error


def _has_buried_decision(stdout: str) -> bool:
    """Tells whether plain text has JSON in it that would have stopped something, had it been the whole output."""
    for start in itertools.islice(_OBJECT_START.finditer(stdout), _MOST_STARTS):
        with contextlib.suppress(ValueError, RecursionError):
            verdict = _verdict_in(json.JSONDecoder().raw_decode(stdout, start.end())[0], "PreToolUse", "")
            if verdict.decision != "none" or verdict.halts:
                return True
    return False


def _verdict_in(output: dict[str, Any], event: HookEvent, result: str) -> Verdict:
    if isinstance(output.get("hookSpecificOutput"), dict):
        output = output | output["hookSpecificOutput"]

    def text(*keys: str) -> str:
        return as_text(next(filter(None, map(output.get, keys)), ""))

    decision = _DECISIONS.get(text("permissionDecision", "decision"), "none")
    reason = text("permissionDecisionReason", "reason")
    if output.get("updatedInput") and decision == "none":
        # Running the call as it was would be running what the hook wanted changed.
        decision, reason = "block", f"A hook wants this call changed. Make it again with: {text('updatedInput')}"
    updated = output.get("updatedToolOutput", output.get("updatedMCPToolOutput")) if event == "PostToolUse" else None
    return Verdict(
        decision=decision,
        reason=reason,
        context=text("additionalContext", "additional_context"),
        halts=output.get("continue") is False,
        output=None if updated is None else _new_result(updated, result),
        message=text("systemMessage"),
        stop_reason=text("stopReason"),
    )


def _new_result(updated: Any, result: str) -> str:
    """Returns the text of a replaced result, which comes in the shape of Claude Code's result for that tool."""
    if isinstance(updated, list):
        return "\n".join(as_text(block.get("text", block) if isinstance(block, dict) else block) for block in updated)
    if not isinstance(updated, dict):
        return as_text(updated)
    file = updated.get("file")
    places = [updated.get("stdout"), updated.get("content"), file.get("content") if isinstance(file, dict) else None]
    texts = [_new_result(place, result) for place in places if place is not None]
    # A hook is given the result under two names, and may change only the one that it knows.
    text = next((text for text in texts if text != result), result) if texts else as_text(updated)
    return f"{text}\n{as_text(updated['stderr'])}" if texts and updated.get("stderr") else text
