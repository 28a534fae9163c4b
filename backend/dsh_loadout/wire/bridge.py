"""Defines what the daemon and a bridge say to each other."""

from typing import Any, Literal

from msgspec import field

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.budget import ItemKind
from dsh_loadout.wire.documents import OfferedModel, PersonaSettings
from dsh_loadout.wire.hooks import HookEvent, Verdict
from dsh_loadout.wire.live import RowKey
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.rows import Row
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.workspaces import Choice


class SkillPlan(Row, frozen=True, tag="skills", kw_only=True):
    """Offers a skill. `native` marks one that the harness may also find by itself, in the user's agents folder."""

    name: str
    description: str
    model_invocable: bool
    user_invocable: bool
    directory: str
    native: bool


class CommandPlan(Row, frozen=True, tag="commands"):
    name: str
    description: str
    hint: str


class PromptPlan(CommandPlan, frozen=True, tag="prompts"):
    """Offers a server's prompt, which is called like any other command. `mount` is the server's."""

    mount: str


class ToolPlan(Wire, frozen=True, kw_only=True):
    """Offers a tool.

    `plainSchema` is for sessions in PTC mode, and null when `inputSchema` is plain enough for them.
    """

    name: str
    raw_name: str
    description: str
    input_schema: Json
    plain_schema: Json | None
    output_schema: Json | None
    read_only: bool


class ServerPlan(Row, frozen=True, tag="servers", kw_only=True):
    """Offers a server.

    With `pending`, its tools are being listed for the first time, which is worth a short wait. `patienceMs` is the
    longest that starting it and one call may take together.

    With a `handover`, the harness's own client is to mount it, afresh whenever that text changes. That client offers
    every tool, so the bridge refuses calls to the `denied` ones, and to all but the `allowed` ones if that is not null.
    """

    mount: str
    tools: list[ToolPlan]
    instructions: str
    has_resources: bool
    pending: bool
    patience_ms: int
    handover: str | None
    denied: list[str]
    allowed: list[str] | None


class Feature(Row, frozen=True, tag="features"):
    """Switches on the optional part of the bridge that `id` names."""


class HiddenSkill(Row, frozen=True, tag="hidden"):
    """Hides a skill that the harness finds by itself and that is switched off. `id` is the skill's name."""


class Epoch(Row, frozen=True, tag="epoch"):
    """Changes whenever any session's own plan may have. This is the only row of its table."""

    number: int


PlanRow = SkillPlan | CommandPlan | PromptPlan | ServerPlan | Feature | HiddenSkill | Epoch


class NameFilter(Wire, frozen=True):
    """Admits just these `names` if `only` is set, and otherwise all but them."""

    only: bool
    names: list[str]


class Role(Wire, frozen=True):
    """Gives a child session the persona that it is to play."""

    name: str
    instructions: str
    settings: PersonaSettings = field(name="terms")


class BuiltinTool(Wire, frozen=True):
    """Offers a tool of ours.

    `guide` goes in the system prompt. With `onDemand`, the tool is there only while granted.
    """

    name: str
    description: str
    parameters: Json
    guide: str
    on_demand: bool


class InlineCommand(Wire, frozen=True):
    """Asks the bridge to run a script, whose output takes the place of `mark` in the text."""

    mark: str
    script: str
    environment: dict[str, str]


class Rendered(Wire, frozen=True):
    text: str
    commands: list[InlineCommand]


class SessionPlan(Wire, frozen=True, kw_only=True):
    """Says how one session differs. `servers` goes by mount name, and `tools` has a filter for some of those.

    `hidden` are project skills that the harness finds by itself and that are switched off. `own` are its project's
    resources, which win their names. `notice` says what is wrong with its scope. `hooks` has the events that have any,
    each with the tools that it may concern. The skills and servers on demand go by name, and are not sent.
    """

    skills: NameFilter
    commands: NameFilter
    servers: NameFilter
    tools: dict[str, NameFilter]
    hidden: list[str]
    project_rows: list[PlanRow] = field(name="own")
    notice: str | None
    hooks: dict[str, NameFilter]
    builtin_tools: list[BuiltinTool] = field(name="ownTools")
    role: Role | None
    skills_on_demand: list[str]
    servers_on_demand: list[str]


class Defaults(Wire, frozen=True):
    rule: str
    agent_preset: str | None
    permission_preset: str | None


class SessionPlanAnswer(Wire, frozen=True):
    """Answers `enter`.

    `plan` is null when the bridge has this `revision` already. `isFirst` says that this request locked the scope.
    """

    revision: str
    plan: SessionPlan | None
    defaults: Defaults | None
    is_first: bool


class Plan(Wire, frozen=True, tag="plan"):
    """Carries the difference from what this bridge last got, as `Changes` does for a page."""

    revision: int
    snapshot: bool
    put: list[PlanRow]
    drop: list[RowKey]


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
    cwd: str | None


class Complete(Wire, frozen=True, tag="complete"):
    """Asks the harness's default model, in no session."""

    call: int
    system: str
    text: str


class Cancel(Wire, frozen=True, tag="cancel"):
    """The sender no longer wants an answer to its question `call`."""

    call: int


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


class Applied(Wire, frozen=True, tag="applied"):
    """Sessions see the plan of this revision from their next request."""

    revision: int


class NativeSkill(Wire, frozen=True, kw_only=True):
    """Reports a skill. `source` is the harness's word for where it was found. `path` is null when it has no file."""

    name: str
    description: str
    source: str
    path: str | None
    model_invocable: bool
    user_invocable: bool


class Natives(Wire, frozen=True, tag="natives"):
    """Reports all that the harness has without us, outside any project, in place of the profile's earlier report."""

    skills: list[NativeSkill]
    commands: list[str]


class LoadedRow(Wire, frozen=True):
    """Reports a row of the harness's own MCP client, with its expressions evaluated. `config` may hold secrets."""

    id: str
    disabled: bool
    config: Json


class MountedTool(Wire, frozen=True):
    name: str
    description: str
    input_schema: Json


class Mounts(Wire, frozen=True, tag="mounts"):
    """Reports the MCP servers that anything but the daemon connects. `log` has each one's last lines, by its name.

    `handedOver` names those that we asked for. `sharesResources` says that the harness has its three resource tools.
    """

    rows: list[LoadedRow]
    tools: list[MountedTool]
    log: dict[str, list[str]]
    handed_over: list[str]
    shares_resources: bool


class ReportedWorkspace(Wire, frozen=True):
    id: str
    path: str
    title: str


class WorkspacesReport(Wire, frozen=True, tag="places"):
    """Reports the harness's workspaces, the presets that a session in one can start with, and its models."""

    workspaces: list[ReportedWorkspace]
    agent_presets: list[Choice]
    permission_presets: list[Choice]
    models: list[OfferedModel]


class DefaultsApplied(Wire, frozen=True, tag="defaulted"):
    """A rule was applied to a new session. `failures` has the reason for each preset that could not be."""

    rule: str
    failures: dict[str, str]


class FirstRequest(Wire, frozen=True, tag="first-request"):
    """Reports the skills and the servers' tools that a session's first request had."""

    session: str
    skills: list[str]
    tools: list[str]


class UsageReport(Wire, frozen=True, tag="used"):
    """A session has loaded a skill, delegated to a persona or called a server's tool."""

    session: str
    kind: ItemKind
    name: str
    milliseconds: float
    failed: bool


class SessionEnded(Wire, frozen=True, tag="release"):
    """A session has ended, so the servers that it used may stop."""

    session: str


class Question(Wire, frozen=True):
    """Asks the daemon for an `Answer` with the same `call`. `session` and `cwd` are null outside a session."""

    call: int
    session: str | None
    cwd: str | None


class AskSessionPlan(Question, frozen=True, tag="enter", kw_only=True):
    """Asks for a session's plan. A `request` locks its scope, and a `new` root session is also told its defaults.

    `parent` is the session that it was forked from, or is a subagent of. `revision` is the plan that the bridge has.
    """

    moment: Literal["new", "request", "other"]
    parent: str | None
    is_subagent: bool
    revision: str | None


class RunHooks(Question, frozen=True, tag="happened"):
    """Asks for the verdict of a session's hooks. `fields` are the event's own, with the harness's name for a tool."""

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
    """Asks for a skill's or a command's text. `input` is what followed the command's name, and null for a skill."""

    id: str
    input: str | None


class Forward(Question, frozen=True, tag="forward", kw_only=True):
    """Forwards an MCP request to the server with this `id`."""

    id: str
    method: Literal["tools/call", "resources/list", "resources/templates/list", "resources/read"]
    params: Json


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
    | Forward
    | Handover
    | McpCommand
    | StartProbe
)
ToBridge = Plan | Answer | RunTool | Complete | Cancel | Bye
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


class DaemonAnswers(Wire, frozen=True, rename="kebab", kw_only=True):
    """Gives the type of `Answer.value` for each of a bridge's questions, by the question's tag. It is never sent."""

    enter: SessionPlanAnswer
    happened: Verdict
    delegate: Role
    lsp: str
    find: str
    use: DirectCall | str
    render: Rendered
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


class BridgeProtocol(Wire, frozen=True):
    """Names the unions and the answers above for the generated TypeScript. It is never sent."""

    to_bridge: ToBridge
    from_bridge: FromBridge
    question: AnyQuestion
    daemon_answers: DaemonAnswers
    bridge_answers: BridgeAnswers
