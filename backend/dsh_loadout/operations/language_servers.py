"""Adds, edits and removes language servers. A suite's is changed by an override."""

from collections.abc import Callable

from msgspec.structs import replace

from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.redaction import unredact
from dsh_loadout.formats.stored_state import ServerPolicy, State, without
from dsh_loadout.operations.json_files import edit_json_section
from dsh_loadout.operations.mcp_servers import edited_declaration, server_insertion
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.mcp_servers import written_config
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.lookup import find_resource, require_editable
from dsh_loadout.system.home import Home
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.servers import AddLanguageServer, Json, SaveServer


async def add_language_server(writer: Writer, request: AddLanguageServer) -> Outcome:
    operation = writer.activity.begin("add-server", [request.name])
    insert = server_insertion(request.name, unredact(request.config, {}), parse_language_server)
    return await writer.commit(operation, lambda state: Change(state, _edit_user_file(writer.home, insert)))


async def save_language_server(writer: Writer, request: SaveServer) -> Outcome:
    operation = writer.activity.begin("edit-server")

    def plan(state: State) -> Change:
        entry = require_editable(find_resource(writer.inventory, "lsp", request.id))
        operation.set_subjects([entry.name])
        if entry.owner == "user":

            def put(servers: Json) -> None:
                servers[entry.name] = edited_declaration(request, servers.get(entry.name), parse_language_server)

            return Change(state, _edit_user_file(writer.home, put))
        stored = written_config(writer.inventory, entry)
        config = edited_declaration(request, stored, parse_language_server)
        return Change(
            state
            if config == stored
            else replace(state, policies=state.policies | {entry.id: ServerPolicy(override=config)})
        )

    return await writer.commit(operation, plan)


async def remove_language_server(writer: Writer, name: str) -> Outcome:
    """Removes one of the user's language servers, or the user's override of a suite's."""
    entry = require_editable(find_resource(writer.inventory, "lsp", name))
    operation = writer.activity.begin("remove-server" if entry.owner == "user" else "reset-server", [entry.name])

    def plan(state: State) -> Change:
        if entry.owner == "suite":
            return Change(without(state, ["policies"], entry.id.__eq__))
        return Change(
            without(state, ["switches", "policies"], entry.id.__eq__),
            _edit_user_file(writer.home, lambda servers: servers.pop(entry.name, None)),
        )

    return await writer.commit(operation, plan)


def _edit_user_file(home: Home, change: Callable[[Json], object]) -> tuple[FileEdit]:
    return (edit_json_section(home.agents / "lsp.json", "lspServers", change),)
