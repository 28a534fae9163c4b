"""What the daemon and a bridge say to each other."""

from typing import Any, Literal

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.budget import ItemKind
from dsh_loadout.wire.documents import OfferedModel, PersonaSettings
from dsh_loadout.wire.hooks import HookEvent, Verdict
from dsh_loadout.wire.live import RowKey
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.rows import Row
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.workspaces import Choice


class SkillPlan(Row, frozen=True, tag="skills"):
    """`native` marks a skill that the harness may also find by itself, in the user's agents folder."""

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
    """A server's prompt, which is called like any other command. `mount` is its server's."""

    mount: str


class ToolPlan(Wire, frozen=True):
    """`plainSchema` is for sessions in PTC mode, and null when `inputSchema` is plain enough for them."""

    name: str
    raw_name: str
    description: str
    input_schema: Json
    plain_schema: Json | None
    output_schema: Json | None
    read_only: bool


class ServerPlan(Row, frozen=True, tag="servers"):
    """With `pending`, its tools are being listed for the first time, which is worth a short wait.
    `patienceMs` is the longest that starting it and one call may take together.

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
    """`id` names an optional part of the bridge that is switched on."""


class HiddenSkill(Row, frozen=True, tag="hidden"):
    """`id` is the name of a skill that the harness finds by itself and that is switched off."""


class Epoch(Row, frozen=True, tag="epoch"):
    """The only row of its table. When it changes, each session's own plan may have."""

    number: int


PlanRow = SkillPlan | CommandPlan | PromptPlan | ServerPlan | Feature | HiddenSkill | Epoch


class NameFilter(Wire, frozen=True):
    """With `only`, it admits just these `names`. Without, it admits all but them."""

    only: bool
    names: list[str]


class Role(Wire, frozen=True):
    """A persona, as the child that plays it needs it."""

    name: str
    instructions: str
    terms: PersonaSettings


class BuiltinTool(Wire, frozen=True):
    """One of our own tools. `guide` goes in the system prompt. One `onDemand` is there only while it is lent."""

    name: str
    description: str
    parameters: Json
    guide: str
    on_demand: bool


class InlineCommand(Wire, frozen=True):
    """Its output takes the place of `mark` in the text."""

    mark: str
    script: str
    environment: dict[str, str]


class Rendered(Wire, frozen=True):
    text: str
    commands: list[InlineCommand]


class SessionPlan(Wire, frozen=True):
    """How one session differs. `servers` goes by mount name, and `tools` has a gate for some of those.

    `hidden` are project skills that the harness finds by itself and that are switched off. `own` are its project's
    resources, which win their names. `notice` says what is wrong with its scope. `hooks` has the events that
    have any, each with the tools that it may concern. The skills and servers on demand go by name, and are not sent.
    """

    skills: NameFilter
    commands: NameFilter
    servers: NameFilter
    tools: dict[str, NameFilter]
    hidden: list[str]
    own: list[PlanRow]
    notice: str | None
    hooks: dict[str, NameFilter]
    own_tools: list[BuiltinTool]
    role: Role | None
    skills_on_demand: list[str]
    servers_on_demand: list[str]


class Defaults(Wire, frozen=True):
    rule: str
    agent_preset: str | None
    permission_preset: str | None


class SessionPlanAnswer(Wire, frozen=True):
    """`plan` is null when the bridge has this `revision` already. `isFirst` says that this request locked the scope."""

    revision: str
    plan: SessionPlan | None
    defaults: Defaults | None
    is_first: bool


class Plan(Wire, frozen=True, tag="plan"):
    """The difference from what this bridge last got, as `Changes` is for a page."""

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
    """A bridge's first message. `protocol` changes whenever either side would misread the other."""

    protocol: Literal[1]
    profile: str
    version: str
    pid: int
    environment: dict[str, str]


class Applied(Wire, frozen=True, tag="applied"):
    """Sessions see the plan of this revision from their next request."""

    revision: int


class NativeSkill(Wire, frozen=True):
    """`source` is the harness's word for where it found the skill. `path` is null when it has no file."""

    name: str
    description: str
    source: str
    path: str | None
    model_invocable: bool
    user_invocable: bool


class Natives(Wire, frozen=True, tag="natives"):
    """All that the harness has without us, outside any project. It replaces the profile's earlier report."""

    skills: list[NativeSkill]
    commands: list[str]


class LoadedRow(Wire, frozen=True):
    """A row of the harness's own MCP client, with its expressions evaluated. `config` may hold secrets."""

    id: str
    disabled: bool
    config: Json


class MountedTool(Wire, frozen=True):
    name: str
    description: str
    input_schema: Json


class Mounts(Wire, frozen=True, tag="mounts"):
    """The MCP servers that anything but the daemon connects. `log` has each one's last lines, by its name.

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
    """The harness's workspaces, the presets that a session in one can start with, and its models."""

    workspaces: list[ReportedWorkspace]
    agent_presets: list[Choice]
    permission_presets: list[Choice]
    models: list[OfferedModel]


class DefaultsApplied(Wire, frozen=True, tag="defaulted"):
    """A rule was applied to a new session. `failures` has the reason for each preset that could not be."""

    rule: str
    failures: dict[str, str]


class FirstRequest(Wire, frozen=True, tag="first-request"):
    """The skills and the servers' tools that a session's first request had."""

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
    """`session` and `cwd` are null outside a session."""

    call: int
    session: str | None
    cwd: str | None


class AskSessionPlan(Question, frozen=True, tag="enter"):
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
    """`sandbox` is the command line that confines what the session runs, and empty if nothing does."""

    arguments: Json
    sandbox: list[str]


class Find(Question, frozen=True, tag="find"):
    """The model's call of `loadout_find`. The answer is text for it."""

    arguments: Json


class Use(Question, frozen=True, tag="use"):
    """The model's call of `loadout_use`. The answer is the `DirectCall` that it stands for, or else an error's text."""

    arguments: Json


class DirectCall(Wire, frozen=True):
    """`skill` names the skill that this call loads, if it does."""

    name: str
    arguments: Json
    skill: str | None


class Render(Question, frozen=True, tag="render"):
    """Asks for a skill's or a command's text. `input` is what followed the command's name, and null for a skill."""

    id: str
    input: str | None


class Forward(Question, frozen=True, tag="forward"):
    """A request for the server with this `id`, in the protocol's own terms."""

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
    """A call's result from the harness's pipeline. `content` is for the model, and a failed call has no `value`."""

    is_error: bool
    content: list[Json]
    value: Any = None


class Completion(Wire, frozen=True):
    """The default model's answer. It has either `text` or `error`, and the other is absent."""

    text: str = ""
    error: str = ""


class DaemonAnswers(Wire, frozen=True, rename="kebab"):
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
