"""Lays the user's override and policy over an MCP server's declaration, and describes what the server offers."""

from typing import Any, NamedTuple

from msgspec import UNSET, Struct
from msgspec.structs import replace

from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.ids import without_source
from dsh_loadout.formats.names import digest, mount_name
from dsh_loadout.formats.servers import Declaration, parse_server
from dsh_loadout.formats.stored_state import ServerPolicy, State
from dsh_loadout.formats.variables import references
from dsh_loadout.loadout.placement import PROJECT_VARIABLES, place
from dsh_loadout.wire.base import Owner
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.plans import ToolPlan
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.servers import Json, Policy, TimeoutInForce

TOOL_CALL_MS = 60_000
STARTUP_MS = 30_000


class McpServer(Struct, frozen=True, kw_only=True):
    """Describes a valid server.

    `revision` changes with anything that could change what it offers. `config` may hold secrets.

    One that `needs_project` names the project's folder, and one that `runs_project_code` is meant to run files there.
    One that `is_handed_over` is connected by the harness's own client, at our request.
    """

    mount: str
    config: Json
    declaration: Declaration
    policy: ServerPolicy
    revision: str
    needs_project: bool
    runs_project_code: bool
    is_handed_over: bool = False

    @property
    def call_timeout(self) -> TimeoutInForce:
        return timeout_in_force(self.policy.tool_call_timeout_ms, self.declaration.tool_call_timeout_ms, TOOL_CALL_MS)

    @property
    def startup_timeout(self) -> TimeoutInForce:
        return timeout_in_force(self.policy.startup_timeout_ms, self.declaration.startup_timeout_ms, STARTUP_MS)

    @property
    def patience_ms(self) -> int:
        return self.startup_timeout.effective + self.call_timeout.effective

    def is_limited(self, tool: str) -> bool:
        """Tells whether the declaration itself excludes a tool, which the user cannot overrule."""
        allowed = self.declaration.enabled_tools
        return tool in self.declaration.disabled_tools or (allowed is not None and tool not in allowed)


def timeout_in_force(user: int | None, declared: int | None, default: int) -> TimeoutInForce:
    return TimeoutInForce(
        user, declared, default, user or declared or default, "user" if user else "suite" if declared else "default"
    )


def make_server(
    mount: str, config: Json, policy: ServerPolicy, root: str | None, origin: str, *, starts_in_suite: bool = False
) -> McpServer:
    declaration = parse_server(config, origin)
    if starts_in_suite and declaration.command and not declaration.cwd:
        declaration = replace(declaration, cwd="${PLUGIN_ROOT}")
    if policy.auth:
        oauth = replace(
            declaration.oauth, enabled=policy.auth.enabled, scope=policy.auth.scope or declaration.oauth.scope
        )
        declaration = replace(declaration, oauth=oauth)
    needs_project = not PROJECT_VARIABLES.isdisjoint(references(declaration))
    runs_project_code = bool(declaration.command) and place(declaration, root, {}, is_projects=False).runs_project_code
    return McpServer(
        mount=mount,
        config=config,
        declaration=declaration,
        policy=policy,
        # The tools that a server listed in one project used to be cached for all, under the shorter digest.
        revision=digest(
            [declaration, root, "by project"] if needs_project or runs_project_code else [declaration, root]
        ),
        needs_project=needs_project,
        runs_project_code=runs_project_code,
    )


def server_of(
    key: str, resource: Resource, owner: Owner, holder: str, root: str | None, state: State
) -> tuple[Resource, McpServer | None]:
    """Returns the resource as its override leaves it, and the server if that is valid."""
    policy = state.policies.get(key, ServerPolicy())
    is_overridden = owner == "suite" and policy.override is not None
    if resource.problems and not is_overridden:
        return resource, None
    suite = without_source(holder) if owner == "suite" else None
    mount = resource.name if owner == "harness" else mount_name(suite, resource.name)
    config = policy.override if is_overridden else resource.declaration
    try:
        server = make_server(
            mount, config or {}, policy, root, resource.path or key, starts_in_suite=resource.starts_in_suite
        )
    except Refusal as refusal:
        return replace(resource, problems=[refusal.problem]), None
    if owner in ("project", "harness"):
        # The first has its own approval and only one project, and the second is not ours to start.
        server = replace(server, needs_project=False, runs_project_code=False)
    problems = []
    # That client would give a project's server to every session.
    if owner in ("user", "suite") and state.chosen.mcp_backend == "harness":
        server = replace(server, is_handed_over=True)
        lacking = {
            Phrase.SSE_TRANSPORT: server.declaration.transport == "sse",
            Phrase.PROCESS_PER_WORKSPACE: server.needs_project or server.runs_project_code,
        }
        problems = [Fault.BACKEND_LACKS.at(key, feature=feature) for feature, applies in lacking.items() if applies]
    return replace(
        resource, description=server.declaration.endpoint(policy.plain), problems=problems, declaration=config
    ), server


class PricedTool(NamedTuple):
    """Holds a tool as it would be sent to the model, with its cost."""

    plan: ToolPlan
    tokens: int


class ServerOffer(NamedTuple):
    """Holds what a server that is on gives a session. `sent` and `withheld` go by the model's name for each tool.

    `withheld` has the reason for each tool that is not sent, and `failure` the reason why there are no tools at all.
    """

    sent: dict[str, PricedTool]
    commands: list[str]
    withheld: dict[str, Phrase]
    instructions_tokens: int
    has_resources: bool
    failure: Problem | None


def merged_policy(policy: ServerPolicy, change: Policy, **more: Any) -> ServerPolicy:
    fields = {name: getattr(change, name) for name in ("tool_call_timeout_ms", "startup_timeout_ms", "auth")}
    return replace(policy, **{name: value for name, value in fields.items() if value is not UNSET}, **more)
