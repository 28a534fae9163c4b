"""Adds, edits and removes language servers. A suite's is changed by an override."""

from collections.abc import Callable

from msgspec.structs import replace

from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.names import SERVER_KEY, digest
from dsh_loadout.formats.redaction import redact_declaration, unredact
from dsh_loadout.operations.commit import Change, commit
from dsh_loadout.operations.declaring import written_config
from dsh_loadout.operations.editing import editing
from dsh_loadout.operations.lookup import editable, find_resource
from dsh_loadout.state.console import Console
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.stored import ServerPolicy, State, without
from dsh_loadout.wire.problems import Fault, Refusal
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
    operation = console.activity.begin("add-server")
    operation.concerns([request.name])
    if not SERVER_KEY.fullmatch(request.name):
        raise Refusal(Fault.BAD_NAME.at("name", name=request.name), "name")
    parse_language_server(unredact(request.config, {}), request.name)

    def insert(servers: Json) -> None:
        if request.name in servers:
            raise Refusal(Fault.NAME_TAKEN.at("name", name=request.name), "name")
        servers[request.name] = request.config

    return await commit(console, operation, lambda state: Change(state, _editing(console, insert)))


async def save_server(console: Console, request: SaveServer) -> Outcome:
    operation = console.activity.begin("edit-server")

    def checked(stored: object) -> Json:
        if request.revision not in (None, digest(stored if isinstance(stored, dict) else {})):
            raise Fault.FILE_CHANGED.refusal(request.id)
        config: Json = unredact(request.config, stored)
        parse_language_server(config, request.id)
        return config

    def plan(state: State) -> Change:
        entry = editable(find_resource(console, "lsp", request.id))
        operation.concerns([entry.name])
        if entry.owner == "user":
            return Change(
                state, _editing(console, lambda servers: servers.update({entry.name: checked(servers.get(entry.name))}))
            )
        stored = written_config(console, entry)
        config = checked(stored)
        return Change(
            state
            if config == stored
            else replace(state, policies=state.policies | {entry.id: ServerPolicy(override=config)})
        )

    return await commit(console, operation, plan)


async def remove_server(console: Console, name: str) -> Outcome:
    """Of a suite's, it is the override that goes."""
    entry = editable(find_resource(console, "lsp", name))
    operation = console.activity.begin("remove-server" if entry.owner == "user" else "reset-server")
    operation.concerns([entry.name])

    def plan(state: State) -> Change:
        if entry.owner == "suite":
            return Change(without(state, ["policies"], entry.id.__eq__))
        return Change(
            without(state, ["switches"], entry.id.__eq__),
            _editing(console, lambda servers: servers.pop(entry.name, None)),
        )

    return await commit(console, operation, plan)


def _editing(console: Console, change: Callable[[Json], object]) -> tuple[FileEdit]:
    return (editing(console.home.agents / "lsp.json", "lspServers", change),)
