"""Writes the user's servers out for others, with a `${NAME}` in place of each value that is not plainly harmless."""

import json

from dsh_loadout.formats.stored_state import OFF
from dsh_loadout.queries.sharing import Draft, needed_names, variables_for, with_timeouts
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.wire.sharing import ShareChoices, SharePreview


async def draft_export(views: ServerViews, secrets: Secrets, choices: ShareChoices) -> tuple[Draft, SharePreview]:
    state, fields, names = views.inventory.state, {}, {}
    for entry in views.inventory.shared.values():
        if entry.owner == "user" and entry.server:
            denied = sorted(views.of(entry).denied.union(entry.server.declaration.disabled_tools))
            more = {"disabledTools": denied, "disabled": state.switches.get(entry.id) == OFF}
            fields[entry.id] = with_timeouts(state, entry) | {key: value for key, value in more.items() if value}
            names[entry.id] = entry.name
    draft = Draft(state, await variables_for(secrets, fields), fields, fields, choices)
    servers = {names[key]: config for key, config in draft.written.items()}
    text = json.dumps({"mcpServers": servers}, indent=2, ensure_ascii=False)
    return draft, draft.preview(text, sorted(needed_names(*servers.values())))
