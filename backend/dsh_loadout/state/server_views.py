"""What pages and bridges are told about a server, worked out from its entry, its memory and who is connected."""

import functools
from collections import defaultdict
from typing import Any, NamedTuple

import msgspec

from dsh_loadout.formats import schemas
from dsh_loadout.formats.estimates import instructions_tokens, tool_tokens
from dsh_loadout.formats.ids import parse_tool_key
from dsh_loadout.formats.names import digest, slug, tool_name
from dsh_loadout.formats.redaction import secrets_in
from dsh_loadout.formats.stored_state import State
from dsh_loadout.formats.variables import secret_references
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import ServerOffer
from dsh_loadout.loadout.servers import McpServer
from dsh_loadout.services.mcp.diagnosis import diagnose_log
from dsh_loadout.services.mcp.launch_variables import NEVER_SECRET
from dsh_loadout.services.mcp.model import Listing, Prompt, Tool
from dsh_loadout.state.bridges import Bridges
from dsh_loadout.state.mcp_servers import Environment, McpServers
from dsh_loadout.state.usage import UsageLog
from dsh_loadout.wire.bridge import Mounts, PromptPlan, ServerPlan, ToolPlan
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.rows import Health, Service
from dsh_loadout.wire.servers import Credential, Diagnosis, PromptView, ServerDetail, ToolView

PROMPT_PREFIX = "prompt:"


class PricedTool(NamedTuple):
    """A tool as it would be sent, and what that would cost."""

    plan: ToolPlan
    tokens: int


class ServerView:
    def __init__(self, entry: Entry, denied: frozenset[str], views: "ServerViews") -> None:
        assert entry.server
        self.entry = entry
        self.server: McpServer = entry.server
        self.denied = denied
        self.cache = views.servers.caches[entry.id]
        self.listing = self.cache.known.listing
        self._servers, self._links = views.servers, views.bridges.links.values()
        self._usage = views.usage
        self.is_handed_over = self.server.is_handed_over
        self.is_ours = entry.is_connected_by_us
        self._report = None if self.is_ours else views.bridges.report_on(self.server.mount, self.is_handed_over)
        self.has_resources = bool(self.listing and self.listing.has_resources) if self.is_ours else bool(self._report)
        self.offers = _observed(self._report, self.server.mount) or views.offers(
            entry.id, self.listing, self.server.mount
        )

    def allows(self, tool: str) -> bool:
        return tool not in self.denied and not self.server.is_limited(tool)

    def sent(self) -> list[PricedTool]:
        return [offer for offer in self.offers if not self.is_ours or self.allows(offer.plan.raw_name)]

    def offered(self) -> ServerOffer:
        sent = {offer.plan.name: offer.tokens for offer in self.sent()}
        withheld = {
            offer.plan.name: "You denied it." if offer.plan.raw_name in self.denied else "Its declaration excludes it."
            for offer in self.offers
            if offer.plan.name not in sent
        }
        failure = diagnosis.problem if not self.offers and (diagnosis := self.diagnosis()) else None
        commands = [prompt.name for prompt in self.prompts()]
        return ServerOffer(sent, commands, withheld, self._instructions(), self.has_resources, failure)

    def tokens(self) -> int:
        return sum(offer.tokens for offer in self.sent()) + self._instructions()

    def diagnosis(self) -> Diagnosis | None:
        """For a server that the harness connects, a probe of ours says more than its log."""
        own = self.cache.known.diagnosis
        log = self._report.log.get(self.server.mount) if self._report else None
        if own is None and log:
            return diagnose_log(self.entry.name, self.server.declaration, log, self.known_secrets(None))
        return own if log or not self._report else None

    def known_secrets(self, environment: Environment | None) -> list[str]:
        """Every value that this server could have been given, by any caller, and so could repeat."""
        names = secret_references(self.server.declaration).keys() - NEVER_SECRET
        environments = [self._servers.environment(environment), *(link.hello.environment for link in self._links)]
        configs = [self.server.config, *(row.config for row in (self._report.rows if self._report else []))]
        return [
            *self._servers.secrets.values.values(),
            *(variables[name] for variables in environments for name in names if name in variables),
            *(secret for config in configs for secret in secrets_in(config)),
            *(secret for slot in self._servers.pool.slots(self.entry.id) for secret in slot.secrets()),
        ]

    def problems(self) -> list[Problem]:
        diagnosis = self.diagnosis()
        return ([diagnosis.problem] if diagnosis else []) + (self.listing.warnings if self.listing else [])

    def service(self) -> Service:
        slots = self._servers.pool.slots(self.entry.id)
        return Service(
            mount=self.server.mount,
            transport=self.server.declaration.transport,
            health=self._health({slot.phase for slot in slots}),
            tools=len(self.sent()),
            changed_tools=len(self.cache.changed_tools),
            checked_at=self.cache.known.checked_at,
            attempt=max((slot.retries for slot in slots if slot.phase == "reconnecting"), default=0),
            version=self.cache.version,
        )

    def plan(self) -> ServerPlan:
        server, listing = self.server, self.listing if self.is_ours else None
        handover, denied, allowed = None, [], None
        if self.is_handed_over:
            secrets = [self._servers.secrets.values.get(name) for name in secret_references(server.declaration)]
            handover = digest([server.revision, server.call_timeout, secrets])
            public = functools.partial(tool_name, server.mount)
            denied = sorted(map(public, self.denied.union(server.declaration.disabled_tools)))
            allowed = server.declaration.enabled_tools and list(map(public, server.declaration.enabled_tools))
        return ServerPlan(
            id=self.entry.id,
            mount=server.mount,
            tools=[offer.plan for offer in self.sent()] if self.is_ours else [],
            instructions=listing.instructions if listing else "",
            has_resources=bool(listing and listing.has_resources),
            pending=self._servers.is_awaited(self.entry.id),
            patience_ms=server.patience_ms,
            handover=handover,
            denied=denied,
            allowed=allowed,
        )

    def prompts(self) -> list[PromptPlan]:
        return [
            PromptPlan(
                f"{PROMPT_PREFIX}{self.entry.id}#{index}",
                self._command(prompt),
                prompt.description.strip() or prompt.name,
                " ".join(
                    f"<{item['name']}>" if item.get("required") else f"[{item['name']}]" for item in prompt.arguments
                ),
                self.server.mount,
            )
            for index, prompt in enumerate(self.listing.prompts if self.listing and self.is_ours else [])
        ]

    def detail(self, signed_in: bool | None) -> ServerDetail:
        listing, server = self.listing, self.server
        tools = [self._tool_view(offer) for offer in self.offers]
        dropped = sorted(self.denied - {tool.name for tool in tools})
        tools += [
            ToolView(name, tool_name(server.mount, name), "", {}, False, True, False, False, True, 0, None)
            for name in dropped
        ]
        sources: dict[str, Any] = self._servers.sources_of_secrets(self.entry)
        uses = secret_references(server.declaration)
        return ServerDetail(
            id=self.entry.id,
            software=listing.software if listing else "",
            protocol=listing.protocol if listing else "",
            instructions=listing.instructions if listing else "",
            listed_at=self.cache.known.listed_at,
            tools=tools,
            prompts=[
                PromptView(prompt.name, self._command(prompt), prompt.description, _schema_of(prompt))
                for prompt in (listing.prompts if listing else [])
            ],
            has_resources=listing.has_resources if listing else self._report is not None,
            credentials=[Credential(name, use.places, sources[name]) for name, use in uses.items()],
            signed_in=signed_in,
            diagnosis=self.diagnosis(),
            revision=self.entry.approval_hash or digest(server.config),
        )

    def _instructions(self) -> int:
        return instructions_tokens(self.server.mount, self.listing.instructions) if self.listing else 0

    def _health(self, phases: set[str]) -> Health:
        if self._report:
            return "failed" if self.diagnosis() else "connected"
        for phase in ("connected", "reconnecting", "connecting") if self.is_ours else ():
            if phase in phases:
                return phase
        if phases or self._servers.is_checking(self.entry.id):
            return "connecting"
        if self.diagnosis():
            return "failed"
        return "unloaded" if not self.is_ours else "ready" if self.listing else "unchecked"

    def _tool_view(self, offer: PricedTool) -> ToolView:
        tool, raw = offer.plan, offer.plan.raw_name
        return ToolView(
            name=raw,
            public_name=tool.name,
            description=tool.description,
            input_schema=tool.input_schema,
            read_only=tool.read_only,
            denied=raw in self.denied,
            limited=self.server.is_limited(raw),
            changed=raw in self.cache.changed_tools,
            gone=False,
            tokens=offer.tokens,
            usage=self._usage.of(self.entry.id, tool.name),
        )

    def _command(self, prompt: Prompt) -> str:
        return f"mcp__{slug(self.server.mount)}__{slug(prompt.name) or digest(prompt.name)[:8]}"


class ServerViews:
    """Makes views, and keeps the parts that are costly to work out for as long as they stay true."""

    def __init__(self, servers: McpServers, bridges: Bridges, usage: UsageLog) -> None:
        self.servers, self.bridges, self.usage = servers, bridges, usage
        self._offers: dict[str, tuple[Listing, str, list[PricedTool]]] = {}
        self._denials: tuple[object, dict[str, set[str]]] = (None, {})

    def of(self, entry: Entry, state: State) -> ServerView:
        if self._denials[0] is not state.switches:
            by_server = defaultdict(set)
            for server_id, tool in filter(None, map(parse_tool_key, state.switches)):
                by_server[server_id].add(tool)
            self._denials = state.switches, by_server
        return ServerView(entry, frozenset(self._denials[1].get(entry.id, ())), self)

    def offers(self, key: str, listing: Listing | None, mount: str) -> list[PricedTool]:
        if listing is None:
            return []
        if (kept := self._offers.get(key)) is None or kept[0] is not listing or kept[1] != mount:
            kept = self._offers[key] = (
                listing,
                mount,
                [_offer(tool, tool_name(mount, tool.name)) for tool in listing.tools],
            )
        return kept[2]


def _offer(tool: Tool, name: str) -> PricedTool:
    plain = schemas.plain(tool.input_schema)
    plan = ToolPlan(
        name=name,
        raw_name=tool.name,
        description=tool.description,
        input_schema=tool.input_schema,
        plain_schema=None if plain == tool.input_schema else plain,
        output_schema=tool.output_schema,
        read_only=tool.read_only,
    )
    return PricedTool(plan, tool_tokens(name, tool.description, msgspec.json.encode(tool.input_schema)))


def _observed(report: Mounts | None, mount: str) -> list[PricedTool]:
    if report is None:
        return []
    prefix = f"mcp__{mount}__"
    # Of `a` and `a__b`, the tool `mcp__a__b__c` is taken to be the latter's.
    names = [str(row.config.get("serverName")) for row in report.rows] + report.handed_over
    longer = tuple(f"mcp__{name}__" for name in names if name.startswith(f"{mount}__"))
    return [
        _offer(Tool(tool.name.removeprefix(prefix), tool.description, tool.input_schema, None, False), tool.name)
        for tool in report.tools
        if tool.name.startswith(prefix) and not tool.name.startswith(longer)
    ]


def _schema_of(prompt: Prompt) -> dict[str, Any]:
    properties = {
        item["name"]: {"type": "string", "description": str(item.get("description") or "")} for item in prompt.arguments
    }
    required = [item["name"] for item in prompt.arguments if item.get("required")]
    return {"type": "object", "properties": properties, "required": required}
