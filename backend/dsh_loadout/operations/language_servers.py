"""Adds, edits and removes language servers. A suite's is changed by an override."""

from collections.abc import Callable

from msgspec.structs import replace

from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import redact_declaration, unredact
from dsh_loadout.formats.stored_state import ServerPolicy, State, without
from dsh_loadout.operations.json_files import edit_json_section
from dsh_loadout.operations.mcp_servers import edited_declaration, server_insertion, written_config
from dsh_loadout.operations.writer import Change, commit
from dsh_loadout.state.console import Console
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.lookup import find_resource, require_editable
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.servers import AddLanguageServer, Json, LanguageServerConfig, SaveServer


def server_config(console: Console, name: str | None) -> LanguageServerConfig:
    entry = find_resource(console, "lsp", name) if name else None
    config = written_config(console, entry) if entry else {"command": "", "extensionToLanguage": {}}
    key, is_editable = entry.id if entry else None, not (entry and entry.project)
    return LanguageServerConfig(
        "lsp",
        key,
        entry.name if entry else "",
        is_editable,
        key in console.state.policies,
        redact_declaration(config),
        digest(config),
    )


async def add_server(console: Console, request: AddLanguageServer) -> Outcome:
    operation = console.activity.begin("add-server", [request.name])
    insert = server_insertion(request.name, unredact(request.config, {}), parse_language_server)
    return await commit(console, operation, lambda state: Change(state, _editing(console, insert)))


async def save_server(console: Console, request: SaveServer) -> Outcome:
    operation = console.activity.begin("edit-server")

    def plan(state: State) -> Change:
        entry = require_editable(find_resource(console, "lsp", request.id))
        operation.concerns([entry.name])
        if entry.owner == "user":

            def put(servers: Json) -> None:
                servers[entry.name] = edited_declaration(request, servers.get(entry.name), parse_language_server)

            return Change(state, _editing(console, put))
        stored = written_config(console, entry)
        config = edited_declaration(request, stored, parse_language_server)
        return Change(
            state
            if config == stored
            else replace(state, policies=state.policies | {entry.id: ServerPolicy(override=config)})
        )

    return await commit(console, operation, plan)


async def remove_server(console: Console, name: str) -> Outcome:
    """Of a suite's, it is the override that goes."""
    entry = require_editable(find_resource(console, "lsp", name))
    operation = console.activity.begin("remove-server" if entry.owner == "user" else "reset-server", [entry.name])

    def plan(state: State) -> Change:
        if entry.owner == "suite":
            return Change(without(state, ["policies"], entry.id.__eq__))
        return Change(
            without(state, ["switches"], entry.id.__eq__),
            _editing(console, lambda servers: servers.pop(entry.name, None)),
        )

    return await commit(console, operation, plan)


def _editing(console: Console, change: Callable[[Json], object]) -> tuple[FileEdit]:
    return (edit_json_section(console.home.agents / "lsp.json", "lspServers", change),)
