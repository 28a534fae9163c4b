"""Says what is masked in a server's declaration, and what becomes of the values in a draft of one."""

import contextlib
from typing import NamedTuple

from dsh_loadout.formats.redaction import Masking, secrets_in
from dsh_loadout.formats.secret_extraction import SecretExtractor, marked_plain, value_rows
from dsh_loadout.formats.stored_state import ServerPolicy
from dsh_loadout.formats.unmasking import unmasked
from dsh_loadout.formats.values import with_texts
from dsh_loadout.formats.variables import REFERENCE, names_in
from dsh_loadout.harness.mcp_rows import portable
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.lookup import find_resource, find_server
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import AboutDraft, Json, WithValues
from dsh_loadout.wire.values import ValueRow

# No child process inherits a variable with such a name.
_FOR_ONE_TEST = "DSH_LOADOUT_DRAFT_"


class Settled(NamedTuple):
    """Holds a declaration once the user's choices are made, the `secrets` that it needs, and its policy's `plain`."""

    config: Json
    secrets: dict[str, str]
    plain: list[str]


def written_config(inventory: Inventory, entry: Entry) -> Json:
    if entry.owner == "harness":
        return portable(inventory.harness_servers.rows[entry.name].config)
    return entry.resource.declaration if isinstance(entry.resource.declaration, dict) else {}


def masking_of(inventory: Inventory, secrets: Secrets, entry: Entry | None) -> Masking:
    """Returns what to mask in an entry's declaration. The override of a suite's is the user's own writing."""
    if entry is None:
        return Masking(secrets.known)
    policy = inventory.state.policies.get(entry.id, ServerPolicy())
    return Masking(secrets.known, policy.plain, entry.owner in ("user", "harness") or policy.override is not None)


def draft_values(inventory: Inventory, secrets: Secrets, request: AboutDraft) -> list[ValueRow]:
    entry = None
    if request.id:
        entry = (
            find_server(inventory, request.id) if request.kind == "mcp" else find_resource(inventory, "lsp", request.id)
        )
    saved, masking = written_config(inventory, entry) if entry else {}, masking_of(inventory, secrets, entry)
    config = request.config
    # A draft in the middle of an edit may have a mask too many. Test and Save refuse that, beside its field.
    with contextlib.suppress(Refusal):
        config = unmasked(config, saved, masking)
    # A value that was masked stays so, though the name that gave it away has been edited.
    known = [*masking.known, *(secrets_in(saved, masking.plain) if masking.is_own else ())]
    return value_rows(config, Masking(known, masking.plain), saved, {})


def new_extractor(inventory: Inventory, secrets: Secrets, *more: object) -> SecretExtractor:
    """Returns an extractor that avoids each name in use, also in `more` declarations. The store must be unlocked."""
    return SecretExtractor(
        secrets.values, names_in([*(item.resource.declaration for item in inventory.entries.values()), *more])
    )


async def unlock_for(secrets: Secrets, request: WithValues) -> None:
    if "secret" in request.values.values():
        await secrets.unlock()


def settled(
    inventory: Inventory, secrets: Secrets, name: str, config: Json, request: WithValues, masking: Masking
) -> Settled:
    """Carries out the choices on a declaration that has no masks. `unlock_for` must have been awaited."""
    is_storing = "secret" in request.values.values()
    extractor = new_extractor(inventory, secrets, config) if is_storing else SecretExtractor({})
    return _settled(extractor, name, config, request, masking)


def for_one_test(config: Json, request: WithValues, masking: Masking) -> Settled:
    """Settles a draft without the store. Its secrets get names of their own, to be passed as the caller's variables."""
    draft = _settled(SecretExtractor({}, names_in(config)), "draft", config, request, masking)

    def renamed(text: str) -> str:
        return REFERENCE.sub(
            lambda match: f"${{{_FOR_ONE_TEST}{match[1]}}}" if match[1] in draft.secrets else match[0], text
        )

    variables = {_FOR_ONE_TEST + name: value for name, value in draft.secrets.items()}
    return Settled(with_texts(draft.config, renamed), variables, draft.plain)


def _settled(extractor: SecretExtractor, name: str, config: Json, request: WithValues, masking: Masking) -> Settled:
    for unused in request.secrets.keys() - names_in(config):
        raise Refusal(Fault.NOT_FOUND.at(name, name=unused), "secrets")
    moved = extractor.extract(name, config, request.values)
    return Settled(moved, request.secrets | extractor.extracted, marked_plain(config, request.values, masking.plain))
