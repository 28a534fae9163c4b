"""Defines the plan that all sessions share, and how one session differs from it."""

from msgspec import field

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.documents import PersonaSettings
from dsh_loadout.wire.live import RowKey
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.rows import Row
from dsh_loadout.wire.servers import Json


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


class SessionPlan(Wire, frozen=True, kw_only=True):
    """Says how one session differs. `servers` goes by mount name, and `tools` has a filter for some of those.

    `hidden` are project skills that the harness finds by itself and that are switched off. `own` are its project's
    resources, which win their names. `notices` tell the user what the session is missing. `hooks` has the events that
    have any, each with the tools that it may concern. The skills and servers on demand go by name, and are not sent.
    """

    skills: NameFilter
    commands: NameFilter
    servers: NameFilter
    tools: dict[str, NameFilter]
    hidden: list[str]
    project_rows: list[PlanRow] = field(name="own")
    notices: list[Problem]
    hooks: dict[str, NameFilter]
    builtin_tools: list[BuiltinTool] = field(name="ownTools")
    role: Role | None
    skills_on_demand: list[str]
    servers_on_demand: list[str]


class Defaults(Wire, frozen=True):
    rule: str
    agent_preset: str | None
    permission_preset: str | None


class Plan(Wire, frozen=True, tag="plan"):
    """Carries the difference from what this bridge last got, as `Changes` does for a page."""

    revision: int
    snapshot: bool
    put: list[PlanRow]
    drop: list[RowKey]
