"""Adds, edits and removes language servers. A suite's is changed by an override."""

from dsh_loadout.formats.ids import USER, make_id
from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.stored_state import State, without
from dsh_loadout.operations.json_files import edit_json_section
from dsh_loadout.operations.mcp_servers import (
    Edit,
    commit_with_values,
    edited_server,
    new_declaration,
    server_insertion,
    with_policy,
)
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.lookup import find_resource, require_editable
from dsh_loadout.system.home import Home
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.servers import AddLanguageServer, Policy, SaveServer


async def add_language_server(writer: Writer, request: AddLanguageServer) -> Outcome:
    operation = writer.activity.begin("add-server", [request.name])

    def plan(state: State) -> Change:
        new = new_declaration(writer, request)
        insert = server_insertion(request.name, new.config, parse_language_server)
        state = with_policy(state, make_id("lsp", USER, request.name), Policy(), plain=new.plain)
        return Change(state, (_edit_user_file(writer.home, insert),), new.secrets)

    return await commit_with_values(writer, operation, plan, request)


async def save_language_server(writer: Writer, request: SaveServer) -> Outcome:
    operation = writer.activity.begin("edit-server")

    def plan(state: State) -> Change:
        entry = require_editable(find_resource(writer.inventory, "lsp", request.id))
        operation.set_subjects([entry.name])
        return edited_server(writer, state, entry, request, _edit_user_file)

    return await commit_with_values(writer, operation, plan, request)


async def remove_language_server(writer: Writer, name: str) -> Outcome:
    """Removes one of the user's language servers, or the user's override of a suite's."""
    entry = require_editable(find_resource(writer.inventory, "lsp", name))
    operation = writer.activity.begin("remove-server" if entry.owner == "user" else "reset-server", [entry.name])

    def plan(state: State) -> Change:
        if entry.owner == "suite":
            return Change(without(state, ["policies"], entry.id.__eq__))
        return Change(
            without(state, ["switches", "policies"], entry.id.__eq__),
            (_edit_user_file(writer.home, lambda servers: servers.pop(entry.name, None)),),
        )

    return await writer.commit(operation, plan)


def _edit_user_file(home: Home, change: Edit) -> FileEdit:
    return edit_json_section(home.agents / "lsp.json", "lspServers", change)
