"""Changes one of the harness's own servers, by appending one operation to the patch file that all profiles read.

The user sees the fragment first. The file is backed up, and the change counts only once a harness has loaded it.
"""

import time
from collections.abc import Callable

from msgspec.structs import replace

from dsh_loadout.formats.ids import HARNESS, make_id
from dsh_loadout.formats.patch_values import fragment
from dsh_loadout.formats.patchfile import PatchFile
from dsh_loadout.formats.redaction import Masking
from dsh_loadout.formats.secret_extraction import marked_plain, value_rows
from dsh_loadout.formats.servers import KNOWN_FIELDS, parse_server
from dsh_loadout.formats.stored_state import ServerPolicy, State
from dsh_loadout.formats.unmasking import unmasked
from dsh_loadout.harness import mcp_rows, patches
from dsh_loadout.harness.mcp_rows import McpRow
from dsh_loadout.harness.relative_paths import anchored
from dsh_loadout.operations.mcp_servers import require_free_name, with_new_server, with_policy
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.values import settled, unlock_for
from dsh_loadout.state.bridges import RELOADING_PROFILE
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.system.home import Home, shorten
from dsh_loadout.system.reading import read_if_present
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.bridge_reports import LoadedRow
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.servers import HarnessChange, HarnessPatch, Json, Policy, WithValues
from dsh_loadout.wire.values import ValueRow

BACKUPS_KEPT = 5


def preview_patch(inventory: Inventory, secrets: Secrets, home: Home, request: HarnessChange) -> HarnessPatch:
    masking = _masking(inventory, secrets, request)
    operation, variables = _operation(inventory, request, masking), list[str]()
    row = operation["insert"][0] if "insert" in operation else operation
    if "config" in row:
        shown = masking._replace(plain=_plain(inventory, request, masking))
        row["config"], variables = mcp_rows.with_stand_ins(row["config"], shown)
    return HarnessPatch(
        shorten(home.patch_file),
        fragment(operation),
        inventory.state.chosen.profile_writes,
        variables,
        _rows_to_manage(inventory, request, masking) if request.change == "manage" else [],
    )


async def write_patch(writer: Writer, request: HarnessChange) -> Outcome:
    operation = writer.activity.begin(
        "manage-server" if request.change == "manage" else "patch-harness", [request.name]
    )
    path = writer.home.patch_file
    patch: Json = {}

    def plan(state: State) -> Change:
        if not state.chosen.profile_writes:
            raise Fault.WRITES_FORBIDDEN.refusal(path)
        if request.fragment is None:
            raise Refusal(Fault.UNCONFIRMED.at(path, name=request.name), "fragment")
        writer.reloader.reread_patches()
        if request.fragment != preview_patch(writer.inventory, writer.secrets, writer.home, request).fragment:
            raise Fault.FILE_CHANGED.refusal(path)
        masking = _masking(writer.inventory, writer.secrets, request)
        patch.update(_operation(writer.inventory, request, masking))
        change = Change(with_policy(state, _id(request), Policy(), plain=_plain(writer.inventory, request, masking)))
        if request.change == "manage":
            config = mcp_rows.portable(_row(writer.inventory, request.name).config)
            config = anchored(config, request.name, writer.bridges.working_folders())
            choices = _to_manage(writer.inventory, request, masking)
            new = settled(writer.inventory, writer.secrets, request.name, config, choices, masking)
            change = with_new_server(writer.home, state, request.name, new, Policy())
        before = read_if_present(path)
        # An earlier override of the same field says nothing any more, and would only make the file grow.
        edits: list[Callable[[PatchFile], str]] = [lambda file: file.with_operation(patch)]
        if "id" in patch:
            edits.insert(0, lambda file: file.without_override(patch["id"], next(iter(patch.keys() - {"id"}))))
        after = patches.edited(before, path, *edits)
        back_up(writer.home, before)
        return Change(change.state, (*change.files, FileEdit(str(path), before, after)), change.secrets)

    if request.change == "manage":
        masking = _masking(writer.inventory, writer.secrets, request)
        await unlock_for(writer.secrets, _to_manage(writer.inventory, request, masking))
    outcome = await writer.commit(operation, plan)
    seconds = writer.inventory.state.chosen.load_timeout_ms / 1000
    reloading = [item for item in writer.bridges.connections.values() if item.hello.profile == RELOADING_PROFILE]
    if outcome.operation is None:
        return outcome
    if not reloading or not seconds:
        return replace(outcome, effect="pending" if reloading else "saved")
    wanted = patch["insert"][0] if "insert" in patch else patch
    if not await writer.bridges.wait(lambda: all(_has(item.mounts.rows, wanted) for item in reloading), seconds):
        raise Fault.NOT_LOADED.refusal(path, seconds=f"{seconds:g}")
    return replace(outcome, effect=await writer.bridges.confirm())


def _id(request: HarnessChange) -> str:
    return make_id("mcp", HARNESS, request.name)


def _masking(inventory: Inventory, secrets: Secrets, request: HarnessChange) -> Masking:
    return Masking(secrets.known, inventory.state.policies.get(_id(request), ServerPolicy()).plain)


def _plain(inventory: Inventory, request: HarnessChange, masking: Masking) -> list[str]:
    """Returns the digests of a row's plain values. The harness's client cannot read our store, so none moves there."""
    if request.change not in ("add", "edit"):
        return list(masking.plain)
    for key in (key for key, choice in request.values.items() if choice == "secret"):
        raise Refusal(Fault.BAD_ENTRY.at(request.name, field="values", name=key), "values")
    earlier = mcp_rows.portable(_row(inventory, request.name).config) if request.change == "edit" else {}
    return marked_plain(unmasked(request.config or {}, earlier, masking), request.values, masking.plain)


def _rows_to_manage(inventory: Inventory, request: HarnessChange, masking: Masking) -> list[ValueRow]:
    config = mcp_rows.portable(_row(inventory, request.name).config)
    return value_rows(config, masking, {}, request.values)


def _to_manage(inventory: Inventory, request: HarnessChange, masking: Masking) -> WithValues:
    rows = _rows_to_manage(inventory, request, masking)
    return WithValues(values={row.id: row.choice for row in rows if row.choice} | request.values)


def _operation(inventory: Inventory, request: HarnessChange, masking: Masking) -> Json:
    if request.change == "add":
        if not mcp_rows.SERVER_NAME.fullmatch(request.name):
            raise Refusal(Fault.BAD_NAME.at("name", name=request.name), "name")
        if request.name in inventory.harness_servers.rows:
            raise Refusal(Fault.NAME_TAKEN.at("name", name=request.name), "name")
        require_free_name(inventory, request.name)
        return {
            "insert": [{"id": f"mcp-{request.name}", "name": mcp_rows.CLIENT, "config": _config(request, {}, masking)}]
        }
    row = _row(inventory, request.name)
    # A row that only a running harness knows has its expressions evaluated, so writing it out could store a secret.
    if request.change in ("edit", "manage") and row.path is None:
        raise Fault.ROW_UNSEEN.refusal(row.id)
    if request.change == "edit":
        return {"id": row.id, "config": _config(request, row.config, masking)}
    if request.change == "manage" and (fields := mcp_rows.opaque_fields(row.config)):
        raise Fault.HAS_EXPRESSION.refusal(row.id, field=fields[0])
    return {"id": row.id, "disabled": request.change != "enable"}


def _row(inventory: Inventory, name: str) -> McpRow:
    if name not in inventory.harness_servers.rows:
        raise Fault.NOT_FOUND.refusal(name, name=name)
    return inventory.harness_servers.rows[name]


def _config(request: HarnessChange, earlier: Json, masking: Masking) -> Json:
    config = unmasked(request.config or {}, mcp_rows.portable(earlier), masking)
    declaration = parse_server(config, request.name)
    if declaration.transport == "sse":
        raise Refusal(Fault.BACKEND_LACKS.at(request.name, feature=Phrase.SSE_TRANSPORT), "type")
    harness_fields = {key: value for key, value in config.items() if key not in KNOWN_FIELDS}
    return mcp_rows.with_expressions(mcp_rows.native(request.name, declaration) | harness_fields, earlier)


def _has(rows: list[LoadedRow], wanted: Json) -> bool:
    return any(
        row.id == wanted["id"]
        and row.disabled == wanted.get("disabled", row.disabled)
        and mcp_rows.is_loaded_as(wanted.get("config", row.config), row.config)
        for row in rows
    )


def back_up(home: Home, content: bytes | None) -> None:
    if content is not None:
        write_atomically(home.backups / f"{home.patch_file.name}.{time.time_ns()}", content)
        for old in sorted(home.backups.iterdir())[:-BACKUPS_KEPT]:
            old.unlink()
