"""Makes the steps for MCP servers. Two that would start or reach the same thing are one, whatever their names."""

from collections.abc import Iterator
from functools import partial

import msgspec
from msgspec.structs import replace

from dsh_loadout.formats.clients import Imported
from dsh_loadout.formats.ids import USER, make_id
from dsh_loadout.formats.names import digest, mount_name
from dsh_loadout.formats.redaction import Masking, mask_known
from dsh_loadout.formats.secret_extraction import SecretExtractor, marked_plain, proposed, value_rows
from dsh_loadout.formats.servers import Declaration, parse_server
from dsh_loadout.formats.stored_state import OFF, with_switches
from dsh_loadout.formats.variables import REFERENCE
from dsh_loadout.operations.imports.steps import Step, Work, clash_choices, free_name, item_of
from dsh_loadout.operations.mcp_servers import with_policy, without_server_choices
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.wire.servers import Policy
from dsh_loadout.wire.sharing import Decision
from dsh_loadout.wire.values import Choices

_POLICY_FIELDS = ("toolCallTimeoutMs", "startupTimeoutMs", "disabledTools")


def server_steps(
    inventory: Inventory, secrets: Secrets, found: list[tuple[str, Imported]], values: dict[str, Choices]
) -> Iterator[Step]:
    def identity(declaration: Declaration) -> str:
        stored = secrets.values
        filled = declaration.with_texts(
            lambda text, _: REFERENCE.sub(lambda match: stored.get(match[1], match[0]), text)
        )
        return digest(
            [filled.transport, filled.command, filled.args, filled.env, filled.cwd, filled.url, filled.headers]
        )

    present = [entry for entry in inventory.shared.values() if entry.resource.kind == "mcp" and entry.owner != "suite"]
    have = {identity(entry.server.declaration) for entry in present if entry.server}
    owners = {entry.name: entry.owner for entry in present if entry.owner == "user" or not entry.resource.disabled}
    merged: dict[str, tuple[list[str], Imported]] = {}
    for origin, server in found:
        origins, first = merged.setdefault(key := identity(parse_server(server.config, origin)), ([], server))
        merged[key] = list(dict.fromkeys([*origins, origin])), _merged(first, server)
    taken = {*owners, *(server.name for _, server in merged.values())}
    for key, (origins, server) in merged.items():
        choices, alias = list[Decision](), ""
        if key not in have and (
            server.name in owners or inventory.harness_servers.has_mounted(mount_name(None, server.name))
        ):
            choices = clash_choices(is_replaceable=owners.get(server.name) == "user")
            taken.add(alias := free_name(server.name, taken))
        if key not in have:
            owners.setdefault(server.name, "user")
        given = {} if key in have else values.get(f"mcp:{alias or server.name}", {})
        moved = SecretExtractor({}).extract(server.name, server.config, proposed(server.config) | given)
        shown = parse_server(moved, server.name).endpoint(marked_plain(server.config, given))
        item = item_of(
            "mcp",
            server.name,
            "",
            mask_known(shown, secrets.known),
            is_same=key in have,
            choices=choices,
            alias=alias,
            values=[] if key in have else value_rows(server.config, Masking(secrets.known), {}, given),
            notes=server.notes,
        )
        yield Step(
            replace(item, origins=origins, id=f"same:{key[:8]}" if key in have else item.id),
            partial(_take, server, alias, given),
        )


def _merged(first: Imported, second: Imported) -> Imported:
    """Merges two servers under the first one's name and timeouts. A tool that either keeps out stays out."""
    config = second.config | first.config
    if denied := [*first.config.get("disabledTools", ()), *second.config.get("disabledTools", ())]:
        config["disabledTools"] = list(dict.fromkeys(denied))
    if "enabledTools" in second.config:
        config["enabledTools"] = [tool for tool in config["enabledTools"] if tool in second.config["enabledTools"]]
    notes = first.notes + [note for note in second.notes if note not in first.notes]
    return Imported(first.name, config, first.is_off and second.is_off, notes)


def _take(server: Imported, alias: str, given: Choices, work: Work, decision: Decision | None) -> None:
    name = alias if decision == "rename" else server.name
    key, config = make_id("mcp", USER, name), dict(server.config)
    policy = msgspec.convert({field: config.pop(field) for field in _POLICY_FIELDS if field in config}, Policy)
    work.servers["mcp"][name], plain = work.settle(name, config, given)
    state = with_policy(without_server_choices(work.state, key), key, policy, plain=plain)
    work.state = with_switches(state, [key], OFF) if server.is_off else state
