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
# A hook for one of these is a guard: what it cannot check does not go ahead unasked.
GUARD_EVENTS: tuple[HookEvent, ...] = ("PreToolUse", "UserPromptSubmit")


class Verdict(Wire, frozen=True):
    """Holds what a hook decided. With `halts`, the turn is to end.

    `context` is for the model, and so is `output`, which replaces a tool's result unless it is null. `message` and
    `stopReason` are for the user alone.
    """

    decision: Literal["none", "ask", "block"]
    reason: str
    context: str
    halts: bool
    output: str | None
    message: str
    stop_reason: str


class Remark(Wire, frozen=True):
    """Holds a hook's own words for the user, redacted: its message, or why it ended the turn or blocked a prompt."""

    hook: str
    kind: Literal["message", "stop", "block"]
    text: str


class HookOutcome(Verdict, frozen=True):
    """Holds the combined verdict of an event's hooks, and what the user is to be told of them.

    `failures` are about the hooks that ran and failed, and `unasked` about those that could not be run.
    """

    remarks: list[Remark]
    failures: list[Problem]
    unasked: list[Problem]


class Guards(Wire, frozen=True):
    """Says what guards check: `prompts`, and just the tools with these `names` if `only` is set, or else the others."""

    only: bool
    names: list[str]
    prompts: bool


class GuardsFile(Guards, frozen=True):
    """Has the guards of every session, and those of each project that has its own, by the project's folder."""

    projects: dict[str, Guards]


class HookRun(Wire, frozen=True, kw_only=True):
    """Records one run of a hook, with its texts redacted.

    `problem` says how it failed. `exitCode` is null if it never started, or did not end by itself.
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
