"""Fills in the variables in the options of a language server that the user declared, as a lock file leaves them."""

from msgspec.structs import replace

from dsh_loadout.formats.language_servers import LanguageServer
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.formats.values import with_texts
from dsh_loadout.formats.variables import REFERENCE, names_in
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.state.launcher import Caller, Launcher


def with_filled_options(
    launcher: Launcher, entry: Entry, server: LanguageServer, caller: Caller, project: str
) -> tuple[LanguageServer, list[str]]:
    """Returns the server, and the secrets that went into it. An unset variable may be the server's, and stays."""
    options = [server.initialization_options, server.configuration]
    names = sorted(names_in(options))
    if not names:
        return server, []
    asked = Declaration(transport="stdio", args=[f"${{{name}:-}}" for name in names])
    launch = launcher.launch_process(entry, asked, {}, caller, project)
    values = dict(zip(names, launch.declaration.args, strict=True))
    first, second = with_texts(options, lambda text: REFERENCE.sub(lambda at: values[at[1]] or at[2] or at[0], text))
    return replace(server, initialization_options=first, configuration=second), launch.secrets
