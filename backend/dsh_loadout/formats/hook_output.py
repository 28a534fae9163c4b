"""Interprets a hook's exit code and output, as Claude Code's protocol defines them."""

import contextlib
from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from dsh_loadout.formats.redaction import as_text
from dsh_loadout.wire.hooks import HookEvent, Verdict

_PLAIN_OUTPUT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit")
_BLOCKING_EXIT = 2
_DECISIONS: dict[str, Literal["none", "ask", "block"]] = {"deny": "block", "block": "block", "ask": "ask"}
_STRENGTH = {"none": 0, "ask": 1, "block": 2}


def read_verdict(event: HookEvent, exit_code: int | None, stdout: str, stderr: str) -> Verdict:
    if exit_code == _BLOCKING_EXIT:
        return Verdict("block", stderr.strip(), "", False)
    if exit_code != 0:
        return Verdict("none", "", "", False)
    output: Any = None
    with contextlib.suppress(msgspec.DecodeError, RecursionError):
        output = msgspec.json.decode(stdout)
    if not isinstance(output, dict):
        return Verdict("none", "", stdout.strip() if event in _PLAIN_OUTPUT_IS_CONTEXT else "", False)
    if isinstance(output.get("hookSpecificOutput"), dict):
        output = output | output["hookSpecificOutput"]
    requested = as_text(output.get("permissionDecision") or output.get("decision") or "")
    reason = as_text(output.get("permissionDecisionReason") or output.get("reason") or output.get("stopReason") or "")
    decision = _DECISIONS.get(requested, "none")
    if output.get("updatedInput") and decision == "none":
        # Running the call as it was would be running what the hook wanted changed.
        decision = "block"
        reason = f"A hook wants this call changed. Make it again with: {as_text(output['updatedInput'])}"
    context = as_text(output.get("additionalContext") or output.get("additional_context") or "")
    return Verdict(decision, reason, context, output.get("continue") is False)


def combined(verdicts: Sequence[Verdict]) -> Verdict:
    decision = max(verdicts, key=lambda verdict: _STRENGTH[verdict.decision]).decision if verdicts else "none"
    reasons = (verdict.reason for verdict in verdicts if verdict.decision == decision or verdict.halts)
    contexts = (verdict.context for verdict in verdicts)
    return Verdict(
        decision,
        "\n".join(filter(None, reasons)),
        "\n\n".join(filter(None, contexts)),
        any(verdict.halts for verdict in verdicts),
    )
