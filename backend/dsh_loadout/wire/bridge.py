"""Defines the questions and answers between the daemon and a bridge, and the unions of all their messages."""

from typing import Any, Literal

from msgspec import field

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.bridge_reports import (
    Applied,
    DefaultsApplied,
    FirstRequest,
    Mounts,
    Natives,
    SessionEnded,
    UsageReport,
    WorkspacesReport,
)
from dsh_loadout.wire.hooks import GuardsFile, HookEvent, HookOutcome
from dsh_loadout.wire.plans import Defaults, Plan, Role, SessionPlan
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.servers import Json


class InlineCommand(Wire, frozen=True):
    """Asks the bridge to run a script, whose output takes the place of `mark` in the text."""

    mark: str
    script: str
    environment: dict[str, str]


class Reference(Wire, frozen=True):
    """Says that a name as `written` in a suite's text is `meant` for that suite's persona, or its skill or command."""

    is_persona: bool
    written: str
    meant: str


class Rendered(Wire, frozen=True):
    text: str
    commands: list[InlineCommand]
    references: list[Reference] = field(default_factory=list)


class NamedDocument(Wire, frozen=True):
    """Identifies the skill or command that a name means."""

    id: str
    name: str
    directory: str
    is_skill: bool


class SessionPlanAnswer(Wire, frozen=True):
    """Answers `enter`.

    `plan` is null when the bridge has this `revision` already. `isFirst` says that this request locked the scope.
    """

    revision: str
    plan: SessionPlan | None
    defaults: Defaults | None
    is_first: bool


class Answer(Wire, frozen=True, tag="answer"):
    """Answers the other side's question with the same `call`. `value` means nothing when there is a `problem`."""

    call: int
    value: Any
    problem: Problem | None


class RunTool(Wire, frozen=True, tag="run-tool"):
    """Asks the bridge to put a call through the harness's tool pipeline, in no session."""

    call: int
    name: str
    arguments: Json


class Complete(Wire, frozen=True, tag="complete"):
    """Asks the harness's default model, in no session."""

    call: int
    system: str
    text: str


class AskSandbox(Wire, frozen=True, tag="sandbox"):
    """Asks for a session's sandbox. With no live `session`, it asks for one in which only `folder` can be written."""

    call: int
    session: str | None
    folder: str


class Cancel(Wire, frozen=True, tag="cancel"):
    """The sender no longer wants an answer to its question `call`."""

    call: int


class Heartbeat(Wire, frozen=True, tag="heartbeat"):
    """Tells a slow answer from a stalled daemon. A waiting bridge sends one, and the daemon sends it back."""


class LateOutcome(Wire, frozen=True, tag="late-outcome"):
    """Reports on a hook that its session did not wait for. Its verdict decides nothing."""

    session: str
    outcome: HookOutcome


class Bye(Wire, frozen=True, tag="bye"):
    """Either the daemon was `stopped` on purpose, or it cannot speak this bridge's `protocol`. Start no other."""

    reason: Literal["stopped", "protocol"]


class Hello(Wire, frozen=True, tag="hello"):
    """Opens a bridge's connection. `protocol` changes whenever either side would misread the other."""

    protocol: Literal[1]
    profile: str
    version: str
    pid: int
    environment: dict[str, str]


class Question(Wire, frozen=True):
    """Asks the daemon for an `Answer` with the same `call`. `session` and `cwd` are null outside a session."""

    call: int
    session: str | None
    cwd: str | None


class AskSessionPlan(Question, frozen=True, tag="enter", kw_only=True):
    """Asks for a session's plan. A `request` locks its scope, and one that is still `new` is also told its defaults.

    `parent` is the session that it was forked from, or is a subagent of. `revision` is the plan that the bridge has.
    """

    moment: Literal["new", "request", "other"]
    parent: str | None
    is_subagent: bool
    revision: str | None


class RunHooks(Question, frozen=True, tag="happened"):
    """Asks for the outcome of a session's hooks. `fields` are the event's own, with the harness's name for a tool."""

    event: HookEvent
    fields: Json


class Delegate(Question, frozen=True, tag="delegate"):
    """Asks for the `Role` of a persona, which the session `child` is about to play."""

    name: str
    child: str


class AskLanguageServer(Question, frozen=True, tag="lsp"):
    """Forwards a call of the `lsp` tool. `sandbox` is the command line that confines the session, or empty."""

    arguments: Json
    sandbox: list[str]


class Find(Question, frozen=True, tag="find"):
    """Forwards the model's call of `loadout_find`. The answer is text for the model."""

    arguments: Json


class Use(Question, frozen=True, tag="use"):
    """Forwards the model's call of `loadout_use`. The answer is the `DirectCall` that it means, or an error's text."""

    arguments: Json


class DirectCall(Wire, frozen=True):
    """Names the call that a use stands for. `skill` is the skill that this call loads, if it loads one."""

    name: str
    arguments: Json
    skill: str | None


class Render(Question, frozen=True, tag="render"):
    """Asks for a skill's or a command's text.

    `input` is what followed its name, or null. With `isFromModel`, the model wrote it, and not the user.
    """

    id: str
    input: str | None
    is_from_model: bool = False


class ResolveName(Question, frozen=True, tag="resolve-name"):
    """Asks what a name means, typed by the user or called by the model. The answer is null if it is none of ours."""

    name: str
    is_typed: bool


class Forward(Question, frozen=True, tag="forward", kw_only=True):
    """Forwards an MCP request to the server with this `id`. `trial` is the `call` of the `RunTool` that led to it."""

    id: str
    method: Literal["tools/call", "resources/list", "resources/templates/list", "resources/read"]
    params: Json
    trial: int | None = None


class Handover(Question, frozen=True, tag="handover"):
    """Asks for a server's configuration as the harness's own client takes it, secrets filled in."""

    id: str


class McpCommand(Question, frozen=True, tag="slash"):
    """The user typed `/mcp` and then `input`. The answer is text for them."""

    input: str


class StartProbe(Question, frozen=True, tag="start-probe"):
    """The model asks for a probe. How it ends is for the page alone."""

    name: str


AnyQuestion = (
    AskSessionPlan
    | RunHooks
    | Delegate
    | AskLanguageServer
    | Find
    | Use
    | Render
    | ResolveName
    | Forward
    | Handover
    | McpCommand
    | StartProbe
)
ToBridge = Plan | Answer | RunTool | Complete | AskSandbox | Cancel | Heartbeat | LateOutcome | Bye
FromBridge = (
    Hello
    | Applied
    | Natives
    | Mounts
    | WorkspacesReport
    | DefaultsApplied
    | FirstRequest
    | UsageReport
    | SessionEnded
    | Answer
    | Cancel
    | Heartbeat
    | AnyQuestion
)


class ToolOutcome(Wire, frozen=True):
    """Holds a result from the harness's pipeline. `content` is for the model, and a failed call has no `value`."""

    is_error: bool
    content: list[Json]
    value: Any = None


class Completion(Wire, frozen=True):
    """Holds the default model's answer: either `text` or `error`, with the other absent."""

    text: str = ""
    error: str = ""


class Sandbox(Wire, frozen=True):
    """Holds the command line that confines a program which is appended to it, or else the `error` in making one.

    The command line is empty for a session with full access.
    """

    command: list[str] = field(default_factory=list)
    error: str = ""


class DaemonAnswers(Wire, frozen=True, rename="kebab", kw_only=True):
    """Gives the type of `Answer.value` for each of a bridge's questions, by the question's tag. It is never sent."""

    enter: SessionPlanAnswer
    happened: HookOutcome
    delegate: Role
    lsp: str
    find: str
    use: DirectCall | str
    render: Rendered
    resolve_name: NamedDocument | None
    forward: Json
    handover: Json
    slash: str
    start_probe: str


class BridgeAnswers(Wire, frozen=True, rename="kebab"):
    """Gives the type of `Answer.value` for each of the daemon's questions, by the question's tag. It is never sent.

    A bridge whose harness has no tool pipeline answers `run-tool` with null.
    """

    run_tool: ToolOutcome | None
    complete: Completion
    sandbox: Sandbox


class BridgeProtocol(Wire, frozen=True):
    """Names the unions, the answers and the guards' file for the generated TypeScript. It is never sent."""

    to_bridge: ToBridge
    from_bridge: FromBridge
    question: AnyQuestion
    daemon_answers: DaemonAnswers
    bridge_answers: BridgeAnswers
    guards_file: GuardsFile
