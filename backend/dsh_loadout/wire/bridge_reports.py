"""Defines what a bridge tells the daemon without expecting an answer."""

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.budget import ItemKind
from dsh_loadout.wire.documents import OfferedModel
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.workspaces import Choice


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
    `folder` is the harness's working folder, from which its rows' relative paths start.
    """

    rows: list[LoadedRow]
    tools: list[MountedTool]
    log: dict[str, list[str]]
    handed_over: list[str]
    shares_resources: bool
    folder: str = ""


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
    """A rule was applied to a blank session. `failures` has the reason for each preset that could not be."""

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
