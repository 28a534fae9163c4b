"""Defines the requests and replies about servers and secrets."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, UnsetType, field

from dsh_loadout.wire.base import Request, Wire
from dsh_loadout.wire.kinds import ServerKind
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.requests import FromCaller, Text, Tracked
from dsh_loadout.wire.rows import Backend, Usage
from dsh_loadout.wire.values import Choices, ValueRow

LONGEST_TIMEOUT_MS = 2**31 - 1
# A client's whole configuration is a small part of this.
PASTED_CHARACTERS = 1_000_000

Json = dict[str, Any]
Timeout = Annotated[int, Meta(ge=1, le=LONGEST_TIMEOUT_MS)]
SecretName = Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=128)]
SecretValue = Annotated[str, Meta(min_length=1, max_length=65536)]
Browsing = Literal["resources/list", "resources/templates/list", "resources/read", "prompts/get"]


class Auth(Request, frozen=True):
    """Configures OAuth for a remote server. `scope` is space-separated."""

    enabled: bool = True
    scope: str | None = None


class Policy(Request, frozen=True):
    """Changes the user's policy for a server.

    A value sets a field, null makes it inherit again, and an absent field stays.
    """

    tool_call_timeout_ms: Timeout | UnsetType | None = UNSET
    startup_timeout_ms: Timeout | UnsetType | None = UNSET
    disabled_tools: list[str] | UnsetType | None = UNSET
    auth: Auth | UnsetType | None = UNSET


class WithValues(FromCaller, frozen=True, kw_only=True):
    """Carries what the user decided about a declaration's values. With neither field, it is taken as written.

    `values` goes by the ids that `server-config/values` gives. `secrets` has a new value for a `${NAME}` in it.
    """

    values: Choices = field(default_factory=dict)
    secrets: dict[SecretName, SecretValue] = field(default_factory=dict)


class AboutDraft(Request, frozen=True):
    """Holds a draft. `id` names the server whose values its `[redacted]` stands for."""

    kind: ServerKind
    config: Json
    id: Text | None = None


class AddServer(WithValues, frozen=True):
    name: Text
    config: Json
    policy: Policy = Policy()


class SaveServer(WithValues, frozen=True, kw_only=True):
    """Saves a server's declaration.

    `[redacted]` keeps the stored value. With a `revision`, a server that has changed since is not overwritten.
    """

    kind: ServerKind
    id: Text
    config: Json
    policy: Policy = Policy()
    revision: str | None = None


class PastedText(Request, frozen=True):
    text: Annotated[str, Meta(max_length=PASTED_CHARACTERS)]


class PastedServer(Wire, frozen=True):
    """Holds the server that pasted text declares. `config` is null for a plain word, and `name` if none is given."""

    name: str | None
    config: Json | None


class TestServer(WithValues, frozen=True):
    """Tests a draft declaration. `id` names the server whose secrets its `[redacted]` values stand for."""

    config: Json
    id: Text | None = None
    policy: Policy = Policy()


class SetTool(Request, frozen=True):
    """Switches one tool on or off. `tool` is the server's own name for it."""

    suite_id: Text
    server_key: Text
    tool: Text
    enabled: bool


class AboutServer(Tracked, frozen=True):
    """Names a server. `id` is a row's id, or a name that only one server has."""

    id: Text


class ProbeServer(AboutServer, frozen=True, kw_only=True):
    """Asks for a probe in the project of `workspace`. With none, it is where the server runs, or an empty folder."""

    workspace: Text | None = None


class ApproveServer(FromCaller, frozen=True):
    """Approves a server. `revision` is that of the declaration that the user saw."""

    id: Text
    revision: str


class TryTool(FromCaller, frozen=True, kw_only=True):
    """Calls a tool as a trial. A tool that is not marked read-only is refused unless `confirmed`."""

    id: Text
    tool: Text
    arguments: Json = field(default_factory=dict)
    confirmed: bool = False
    workspace: Text | None = None


class Browse(FromCaller, frozen=True):
    """Asks a server for its resources or a prompt. `params` are as in the MCP protocol."""

    id: Text
    method: Browsing
    params: Json = field(default_factory=dict)
    workspace: Text | None = None


class SignIn(Tracked, frozen=True):
    """Starts an OAuth sign-in.

    `redirectUri` is the route `oauth/callback`, as the user's browser reaches it. `again` drops the old grant.
    """

    id: Text
    redirect_uri: Text
    again: bool = False


class HarnessChange(Request, frozen=True):
    """Changes one of the harness's own servers. `name` is the server's, and `config` is for `add` and `edit`.

    It is written only with the `fragment` that a preview of it gave, which is the user's confirmation.

    For `manage`, `values` overrules what the preview proposed. Otherwise it can only mark values plain.
    """

    change: Literal["add", "edit", "enable", "disable", "manage"]
    name: Text
    config: Json | None = None
    fragment: str | None = None
    values: Choices = field(default_factory=dict)


class HarnessPatch(Wire, frozen=True):
    """Shows what would be appended to the file at `path`. `values` are those of a server that is to be managed here.

    In place of each masked value, the `fragment` reads one of the `variables`, so that a copy of it works too.
    """

    path: str
    fragment: str
    writable: bool
    variables: list[str]
    values: list[ValueRow]


class TimeoutInForce(Wire, frozen=True):
    """Shows a timeout and where it comes from. `suite` is the value in the declaration itself."""

    user: int | None
    suite: int | None
    default: int
    effective: int
    source: Literal["user", "suite", "default"]


class PolicyInForce(Wire, frozen=True):
    tool_call_timeout_ms: TimeoutInForce
    startup_timeout_ms: TimeoutInForce
    disabled_tools: list[str]
    auth: Auth | None


class ServerConfig(Wire, frozen=True, kw_only=True):
    """Holds an MCP server's declaration for the editor.

    `config` is redacted. A template has a null `id`. An `overridden` server no longer follows its suite.
    """

    kind: Literal["mcp"]
    id: str | None
    key: str
    editable: bool
    overridden: bool
    config: Json
    policy: PolicyInForce
    backend: Backend
    revision: str


class Diagnosis(Wire, frozen=True):
    """Says why a server failed. `details` is redacted, and holds the causes and the end of its stderr."""

    problem: Problem
    details: str
    exit_code: int | None


class Probe(Wire, frozen=True):
    """Reports how one attempt to reach a server ended. `diagnosis` is null when it worked."""

    tools: int
    milliseconds: int
    diagnosis: Diagnosis | None


class ToolView(Wire, frozen=True, kw_only=True):
    """Describes a tool.

    `publicName` is the model's name for it. It is `limited` if the server's declaration excludes it, and `gone` if it
    is no longer offered.
    """

    name: str
    public_name: str
    description: str
    input_schema: Json
    read_only: bool
    denied: bool
    limited: bool
    changed: bool
    gone: bool
    tokens: int
    usage: Usage | None


class PromptView(Wire, frozen=True):
    name: str
    command: str
    description: str
    input_schema: Json


class Credential(Wire, frozen=True):
    """Describes a variable that a server needs. `source` is where its value would come from, or null if missing."""

    name: str
    places: list[str]
    source: Literal["store", "environment", "default"] | None


class ServerDetail(Wire, frozen=True, kw_only=True):
    """Describes an MCP server in full.

    `listedAt` is when its tools were last seen. `signedIn` is null when OAuth does not apply.
    """

    id: str
    software: str
    protocol: str
    instructions: str
    listed_at: float | None
    tools: list[ToolView]
    prompts: list[PromptView]
    has_resources: bool
    credentials: list[Credential]
    signed_in: bool | None
    diagnosis: Diagnosis | None
    revision: str


class Trial(Wire, frozen=True):
    """Holds a trial call's result.

    `raw` is the result as JSON text. Past the size cap it is cut short, and `result` is null.
    """

    result: Json | None
    raw: str
    is_error: bool
    milliseconds: float
    through_harness: bool


class SignInPage(Wire, frozen=True):
    url: str


class AddLanguageServer(WithValues, frozen=True):
    name: Text
    config: Json


class LanguageServerConfig(Wire, frozen=True, kw_only=True):
    """Holds a language server's declaration for the editor, like `ServerConfig` but with no policy."""

    kind: Literal["lsp"]
    id: str | None
    key: str
    editable: bool
    overridden: bool
    config: Json
    revision: str


class LanguageServerDetail(Wire, frozen=True):
    """Describes a language server in full.

    `lost` maps each of its extensions that another server has won to that server. `roots` are the projects that it runs
    in.
    """

    extensions: list[str]
    lost: dict[str, str]
    roots: list[str]
    diagnosis: Diagnosis | None
