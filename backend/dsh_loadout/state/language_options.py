"""Fills in the variables in the options of a language server that the user declared, as a lock file leaves them."""

from msgspec.structs import replace

from dsh_loadout.formats.language_servers import LanguageServer
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.formats.values import with_texts
from dsh_loadout.formats.variables import REFERENCE, names_in
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.state.launcher import Caller, Launcher


async def with_filled_options(
    launcher: Launcher, entry: Entry, server: LanguageServer, launch: Launch, caller: Caller, project: str
) -> tuple[LanguageServer, Launch]:
    """Returns the server, and its launch with their secrets. An unset variable may be the server's, and stays."""
    options = [server.initialization_options, server.configuration]
    names = sorted(names_in(options))
    if not names:
        return server, launch
    asked = Declaration(transport="stdio", args=[f"${{{name}:-}}" for name in names])
    filled = await launcher.launch_process(entry, asked, {}, caller, project)
    values = dict(zip(names, filled.declaration.args, strict=True))
    first, second = with_texts(options, lambda text: REFERENCE.sub(lambda at: values[at[1]] or at[2] or at[0], text))
    launch = replace(launch, secrets=[*launch.secrets, *filled.secrets], given=(*launch.given, *filled.given))
    return replace(server, initialization_options=first, configuration=second), launch
