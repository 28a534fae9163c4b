"""Adds, edits and removes servers. The user's own are in their `mcp.json`; a suite's is changed by an override."""

from collections.abc import Callable
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from dsh_loadout.formats.ids import USER, make_id, subject_of, tool_key
from dsh_loadout.formats.names import SERVER_KEY, digest, mount_name
from dsh_loadout.formats.redaction import redact_declaration, unredact
from dsh_loadout.formats.servers import Declaration, parse_server, refuse_unknown_fields
from dsh_loadout.formats.stored_state import OFF, ServerPolicy, State, with_switches, without
from dsh_loadout.harness.mcp_rows import portable
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.servers import STARTUP_MS, TOOL_CALL_MS, timeout_in_force
from dsh_loadout.operations.json_files import edit_json_section
from dsh_loadout.operations.writer import Change, commit
from dsh_loadout.state.console import Console
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.lookup import find_server, require_editable
from dsh_loadout.state.mcp_servers import on_behalf_of
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.servers import AddServer, ApproveServer, Json, Policy, PolicyInForce, SaveServer, ServerConfig

Parser = Callable[[Json, str], object]


def server_config(console: Console, name: str | None) -> ServerConfig:
    """With no `name`, a template for a new server."""
    state = console.state
    entry = find_server(console, name) if name else None
    config = written_config(console, entry) if entry else {"type": "stdio", "command": ""}
    policy = state.policies.get(entry.id, ServerPolicy()) if entry else ServerPolicy()
    declared = entry.server.declaration if entry and entry.server else Declaration("stdio")
    denied = console.view(entry).denied if entry and entry.server else ()
    return ServerConfig(
        kind="mcp",
        id=entry.id if entry else None,
        key=entry.name if entry else "",
        editable=not entry or entry.owner in ("user", "suite"),
        overridden=policy.override is not None,
        config=redact_declaration(config),
        policy=PolicyInForce(
            timeout_in_force(policy.tool_call_timeout_ms, declared.tool_call_timeout_ms, TOOL_CALL_MS),
            timeout_in_force(policy.startup_timeout_ms, declared.startup_timeout_ms, STARTUP_MS),
            sorted(denied),
            policy.auth,
        ),
        backend=state.chosen.mcp_backend,
        revision=digest(config),
    )


def written_config(console: Console, entry: Entry) -> Json:
    if entry.owner == "harness":
        return portable(console.foreign.rows[entry.name].config)
    return entry.resource.declaration if isinstance(entry.resource.declaration, dict) else {}


async def add_server(console: Console, request: AddServer) -> Outcome:
    operation = console.activity.begin("add-server", [request.name])

    def plan(state: State) -> Change:
        require_free_name(console, request.name)
        return with_new_server(console, state, request.name, unredact(request.config, {}), request.policy)

    with on_behalf_of(request.environment):
        return await commit(console, operation, plan)


def require_free_name(console: Console, name: str) -> None:
    mounts = {
        entry.server.mount for entry in console.shared_entries.values() if entry.server and not entry.resource.disabled
    }
    if mount_name(None, name) in mounts or console.foreign.has_mounted(mount_name(None, name)):
        raise Refusal(Fault.NAME_TAKEN.at("name", name=name), "name")


def with_new_server(console: Console, state: State, name: str, config: Json, policy: Policy) -> Change:
    insert = server_insertion(name, _typed(config), parse_server)
    key = make_id("mcp", USER, name)
    return Change(with_policy(without_server_choices(state, key), key, policy), (_editing(console, insert),))


def server_insertion(name: str, config: Json, parse: Parser) -> Callable[[Json], None]:
    """Checks a new server of either kind, and gives the change that adds it to its file."""
    if not SERVER_KEY.fullmatch(name):
        raise Refusal(Fault.BAD_NAME.at("name", name=name), "name")
    parse(config, name)

    def insert(servers: Json) -> None:
        if name in servers:
            raise Refusal(Fault.NAME_TAKEN.at("name", name=name), "name")
        servers[name] = config

    return insert


def edited_declaration(request: SaveServer, stored: object, parse: Parser) -> Json:
    """The edited declaration of either kind of server, with its secrets back in it."""
    if request.revision not in (None, digest(stored if isinstance(stored, dict) else {})):
        raise Fault.FILE_CHANGED.refusal(request.id)
    config: Json = unredact(request.config, stored)
    parse(config, request.id)
    return config


async def save_server(console: Console, request: SaveServer) -> Outcome:
    operation = console.activity.begin("edit-server")
    key = require_editable(find_server(console, request.id)).id

    def plan(state: State) -> Change:
        entry = find_server(console, key)
        operation.concerns([entry.name])
        if entry.owner == "suite":
            stored = written_config(console, entry)
            config = edited_declaration(request, stored, parse_server)
            refuse_unknown_fields(config, key, also_known=stored)
            return Change(with_policy(state, key, request.policy, **({} if config == stored else {"override": config})))

        def put(servers: Json) -> None:
            # The file, not our last reading of it, says what the masks stand for and whether it has changed.
            servers[entry.name] = edited_declaration(request, servers.get(entry.name), parse_server)

        return Change(with_policy(state, key, request.policy), (_editing(console, put),))

    with on_behalf_of(request.environment):
        outcome = await commit(console, operation, plan)
    if not console.servers.is_checking(key):
        console.servers.recheck(key, request.environment)
    return outcome


async def remove_server(console: Console, request: Named) -> Outcome:
    operation = console.activity.begin("remove-server")

    def plan(state: State) -> Change:
        entry = require_editable(find_server(console, request.id))
        if entry.owner == "suite":
            raise Fault.SUITE_OWNED.refusal(entry.name)
        operation.concerns([entry.name])
        return Change(
            without_server_choices(state, entry.id), (_editing(console, lambda servers: servers.pop(entry.name, None)),)
        )

    return await commit(console, operation, plan)


async def reset_server(console: Console, request: Named) -> Outcome:
    """Drops the override of a suite's server."""
    operation = console.activity.begin("reset-server")

    def plan(state: State) -> Change:
        entry = require_editable(find_server(console, request.id))
        operation.concerns([entry.name])
        return Change(with_policy(state, entry.id, Policy(), override=None))

    return await commit(console, operation, plan)


async def approve_server(console: Console, request: ApproveServer) -> Outcome:
    operation = console.activity.begin("approve-server")

    def plan(state: State) -> Change:
        entry = find_server(console, request.id)
        if request.revision != entry.approval_hash and not entry.approved:
            raise Fault.SOURCE_CHANGED.refusal(entry.name)
        operation.concerns([entry.name])
        return Change(
            state if entry.approved else replace(state, approvals=state.approvals | {entry.id: request.revision})
        )

    with on_behalf_of(request.environment):
        return await commit(console, operation, plan)


def merged_policy(policy: ServerPolicy, change: Policy, **more: Any) -> ServerPolicy:
    fields = {name: getattr(change, name) for name in ("tool_call_timeout_ms", "startup_timeout_ms", "auth")}
    return replace(policy, **{name: value for name, value in fields.items() if value is not UNSET}, **more)


def with_policy(state: State, key: str, change: Policy, **more: Any) -> State:
    policy = merged_policy(state.policies.get(key, ServerPolicy()), change, **more)
    policies = {name: item for name, item in (state.policies | {key: policy}).items() if item != ServerPolicy()}
    state = replace(state, policies=policies)
    if change.disabled_tools is UNSET:
        return state
    state = without(state, ["switches"], lambda switch: switch != key and subject_of(switch) == key)
    return with_switches(state, (tool_key(key, tool) for tool in change.disabled_tools or ()), OFF)


def without_server_choices(state: State, key: str) -> State:
    return without(state, ["switches", "policies"], lambda switch: subject_of(switch) == key)


def _typed(config: Json) -> Json:
    """Other tools that read the same file need a remote server's type spelt out."""
    return {"type": "http"} | config if "url" in config and "command" not in config else config


def _editing(console: Console, change: Callable[[Json], object]) -> FileEdit:
    return edit_json_section(console.home.agents / "mcp.json", "mcpServers", change)
