"""Adds, edits and removes servers. The user's own are in their `mcp.json`; a suite's is changed by an override."""

from collections.abc import Callable
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from dsh_loadout.formats.ids import USER, make_id, subject_of, tool_key
from dsh_loadout.formats.language_servers import parse_declaration
from dsh_loadout.formats.names import SERVER_KEY, digest, mount_name
from dsh_loadout.formats.redaction import Masking
from dsh_loadout.formats.servers import parse_server, refuse_unknown_fields
from dsh_loadout.formats.stored_state import OFF, ServerPolicy, State, with_switches, without
from dsh_loadout.formats.unmasking import unmasked
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.servers import merged_policy
from dsh_loadout.operations.json_files import edit_json_section
from dsh_loadout.operations.outcomes import confirmed
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.values import Settled, masking_of, settled, unlock_for, written_config
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import on_behalf_of
from dsh_loadout.state.lookup import find_server, require_editable
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.servers import AddLanguageServer, AddServer, ApproveServer, Json, Policy, SaveServer, WithValues

Edit = Callable[[Json], object]
Parser = Callable[[Json, str], object]


async def add_server(writer: Writer, request: AddServer) -> Outcome:
    operation = writer.activity.begin("add-server", [request.name])

    def plan(state: State) -> Change:
        require_free_name(writer.inventory, request.name)
        return with_new_server(writer.home, state, request.name, new_declaration(writer, request), request.policy)

    return await commit_with_values(writer, operation, plan, request)


def new_declaration(writer: Writer, request: AddServer | AddLanguageServer) -> Settled:
    config = unmasked(request.config, {}, Masking())
    return settled(writer.inventory, writer.secrets, request.name, config, request, Masking())


async def commit_with_values(
    writer: Writer, operation: Operation, plan: Callable[[State], Change], request: WithValues
) -> Outcome:
    """Commits a change to either kind of server. A new value for a secret is a change, though no file differs."""
    await unlock_for(writer.secrets, request)
    with on_behalf_of(request.environment):
        outcome = await writer.commit(operation, plan)
    if request.secrets and not outcome.operation:
        return await confirmed(writer.bridges, writer.activity.record(operation))
    return outcome


def require_free_name(inventory: Inventory, name: str) -> None:
    mounts = {entry.server.mount for entry in inventory.shared.values() if entry.server and not entry.resource.disabled}
    if mount_name(None, name) in mounts or inventory.harness_servers.has_mounted(mount_name(None, name)):
        raise Refusal(Fault.NAME_TAKEN.at("name", name=name), "name")


def with_new_server(home: Home, state: State, name: str, new: Settled, policy: Policy) -> Change:
    insert = server_insertion(name, _typed(new.config), parse_server)
    key = make_id("mcp", USER, name)
    state = with_policy(without_server_choices(state, key), key, policy, plain=new.plain)
    return Change(state, (_edit_user_file(home, insert),), new.secrets)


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


def edited_server(
    writer: Writer, state: State, entry: Entry, request: SaveServer, edit_file: Callable[[Home, Edit], FileEdit]
) -> Change:
    """Plans the edit of either kind of server: in the user's file, or as the override of a suite's."""
    masking = masking_of(writer.inventory, writer.secrets, entry)

    def edited(stored: object) -> Settled:
        if request.revision not in (None, digest(stored if isinstance(stored, dict) else {})):
            raise Fault.FILE_CHANGED.refusal(request.id)
        config = unmasked(request.config, stored, masking)
        parse_declaration(request.kind, config, request.id)
        return settled(writer.inventory, writer.secrets, entry.name, config, request, masking)

    policy = request.policy if request.kind == "mcp" else Policy()
    if entry.owner == "suite":
        new = edited(stored := written_config(writer.inventory, entry))
        if request.kind == "mcp":
            refuse_unknown_fields(new.config, entry.id, also_known=stored)
        override = {} if new.config == stored else {"override": new.config}
        return Change(with_policy(state, entry.id, policy, plain=new.plain, **override), secrets=new.secrets)
    results: list[Settled] = []

    def put(servers: Json) -> None:
        # The file, not our last reading of it, says what the masks stand for and whether it has changed.
        results.append(edited(servers.get(entry.name)))
        servers[entry.name] = results[-1].config

    edit = edit_file(writer.home, put)
    return Change(with_policy(state, entry.id, policy, plain=results[-1].plain), (edit,), results[-1].secrets)


async def save_server(writer: Writer, servers: McpServers, request: SaveServer) -> Outcome:
    operation = writer.activity.begin("edit-server")
    key = require_editable(find_server(writer.inventory, request.id)).id

    def plan(state: State) -> Change:
        entry = find_server(writer.inventory, key)
        operation.set_subjects([entry.name])
        return edited_server(writer, state, entry, request, _edit_user_file)

    outcome = await commit_with_values(writer, operation, plan, request)
    if not servers.checks.is_running(key):
        servers.recheck(key, request.environment)
    return outcome


async def remove_server(writer: Writer, request: Named) -> Outcome:
    operation = writer.activity.begin("remove-server")

    def plan(state: State) -> Change:
        entry = require_editable(find_server(writer.inventory, request.id))
        if entry.owner == "suite":
            raise Fault.SUITE_OWNED.refusal(entry.name)
        operation.set_subjects([entry.name])
        return Change(
            without_server_choices(state, entry.id),
            (_edit_user_file(writer.home, lambda servers: servers.pop(entry.name, None)),),
        )

    return await writer.commit(operation, plan)


async def reset_server(writer: Writer, request: Named) -> Outcome:
    """Drops the override of a suite's server."""
    operation = writer.activity.begin("reset-server")

    def plan(state: State) -> Change:
        entry = require_editable(find_server(writer.inventory, request.id))
        operation.set_subjects([entry.name])
        return Change(with_policy(state, entry.id, Policy(), override=None))

    return await writer.commit(operation, plan)


async def approve_server(writer: Writer, request: ApproveServer) -> Outcome:
    operation = writer.activity.begin("approve-server")

    def plan(state: State) -> Change:
        entry = find_server(writer.inventory, request.id)
        if request.revision != entry.approval_hash and not entry.approved:
            raise Fault.SOURCE_CHANGED.refusal(entry.name)
        operation.set_subjects([entry.name])
        return Change(
            state if entry.approved else replace(state, approvals=state.approvals | {entry.id: request.revision})
        )

    with on_behalf_of(request.environment):
        return await writer.commit(operation, plan)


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
    """Spells out a remote server's type, which other tools that read the same file need."""
    return {"type": "http"} | config if "url" in config and "command" not in config else config


def _edit_user_file(home: Home, change: Edit) -> FileEdit:
    return edit_json_section(home.agents / "mcp.json", "mcpServers", change)
