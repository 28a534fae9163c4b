"""What a loadout adds to every request, from the very text that is sent."""

from collections import Counter
from collections.abc import Callable

import msgspec

from dsh_loadout.formats.selection import Sieve
from dsh_loadout.harness.conventions import RESOURCE_TOOLS_TOKENS, SKILL_CATALOG_TOKENS, text_tokens, tool_tokens
from dsh_loadout.state.acting import LSP, PERSONA, own_tools
from dsh_loadout.state.demand import FIND, USE, demand_tools, items_of
from dsh_loadout.state.entries import Entry
from dsh_loadout.state.resolver import USABLE, sent_tools
from dsh_loadout.state.server_views import ServerView
from dsh_loadout.wire.bridge import OwnTool
from dsh_loadout.wire.budget import Cost
from dsh_loadout.wire.rows import Standing

Verdicts = list[tuple[Entry, Standing]]


def tools_sent(verdicts: Verdicts, sieve: Sieve, view_of: Callable[[Entry], ServerView]) -> list[OwnTool]:
    """Those of our own that a root session's model sees."""
    usable = [verdict for verdict in verdicts if verdict[1] in USABLE]
    deferred = [entry for entry, standing in usable if standing == "on-demand"]
    tools = own_tools(usable) + demand_tools(list(items_of(deferred, sieve, view_of)), readable(deferred, view_of))
    return [tool for tool in tools if not tool.on_demand]


def readable(entries: list[Entry], view_of: Callable[[Entry], ServerView]) -> list[str]:
    return [entry.called for entry in entries if entry.server and view_of(entry).has_resources]


def cost_of(verdicts: Verdicts, sieve: Sieve, view_of: Callable[[Entry], ServerView]) -> Cost:
    sent = [entry for entry, standing in verdicts if standing == "on"]
    skills = sum(entry.tokens for entry in sent if entry.resource.kind == "skills")
    servers = sum(server_tokens(entry, sieve, view_of) for entry in sent if entry.server)
    own = Counter({tool.name: _tokens(tool) for tool in tools_sent(verdicts, sieve, view_of)})
    return Cost(
        mcp=servers + RESOURCE_TOOLS_TOKENS * bool(readable(sent, view_of)),
        skills=skills and skills + SKILL_CATALOG_TOKENS,
        personas=own[PERSONA],
        lsp=own[LSP],
        on_demand=own[FIND] + own[USE],
    )


def server_tokens(entry: Entry, sieve: Sieve, view_of: Callable[[Entry], ServerView]) -> int:
    offered = view_of(entry).offered()
    return sum(sent_tools(entry, offered, sieve).values()) + offered.instructions


def _tokens(tool: OwnTool) -> int:
    return tool_tokens(tool.name, tool.description, msgspec.json.encode(tool.parameters)) + text_tokens(tool.guide)
