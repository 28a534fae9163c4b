"""Defines the shapes for hooks' verdicts and runs, and for editing the user's own hooks."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from dsh_loadout.wire.base import Request, Wire
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.requests import FromCaller, Text

# The editor offers them in this order.
HookEvent = Literal[
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "UserPromptSubmit",
    "SessionStart",
    "SessionEnd",
    "Stop",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
]
HOOK_EVENTS: tuple[HookEvent, ...] = get_args(HookEvent)


class Verdict(Wire, frozen=True):
    """Holds what a hook decided. `context` is text for the model. With `halts`, the turn is to end."""

    decision: Literal["none", "ask", "block"]
    reason: str
    context: str
    halts: bool


class HookRun(Wire, frozen=True, kw_only=True):
    """Records one run of a hook, with its texts redacted.

    `exitCode` is null when a `problem` kept it from ending by itself.
    """

    at: float
    milliseconds: float
    exit_code: int | None
    stdout: str
    stderr: str
    verdict: Verdict
    problem: Problem | None


class HookDetail(Wire, frozen=True, kw_only=True):
    """Describes a hook. `command` is redacted. `sample` is an input to try it with. `runs` has the latest first."""

    event: str
    matcher: str
    command: str
    timeout: float | None
    is_async: bool
    revision: str
    sample: dict[str, Any]
    runs: list[HookRun]


class TryHook(FromCaller, frozen=True):
    id: Text
    input: dict[str, Any]


class SaveHook(Request, frozen=True, kw_only=True):
    """Saves one of the user's hooks.

    A null `id` adds one. With a `revision`, a hook that has changed since is not overwritten.
    """

    event: HookEvent
    command: str
    matcher: str = ""
    timeout: Annotated[float, Meta(gt=0)] | None = None
    is_async: bool = False
    id: Text | None = None
    revision: str | None = None
