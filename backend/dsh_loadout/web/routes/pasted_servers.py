from litestar.params import JSONBody

from dsh_loadout.formats.pasted_servers import read_pasted_server
from dsh_loadout.web.routing import post
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.servers import PastedServer, PastedText


@post("servers/parse", sync_to_thread=True)
def parse_pasted_server(data: JSONBody[PastedText]) -> PastedServer:
    """Reads the MCP or language server in pasted text. The text may hold secrets, so nothing is stored or logged."""
    try:
        return read_pasted_server(data.text, "text")
    except Refusal as refusal:
        raise Refusal(refusal.problem, "text") from None
