"""Works out what pages and bridges are told about a server, from its entry, its cache and who is connected."""

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import msgspec

from dsh_loadout.formats import schemas
from dsh_loadout.formats.estimates import instructions_tokens, tool_tokens
from dsh_loadout.formats.ids import parse_tool_key
from dsh_loadout.formats.names import digest, slug, tool_name
from dsh_loadout.formats.redaction import secrets_in
from dsh_loadout.formats.variables import Reference, secret_references
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.servers import McpServer, PricedTool, ServerOffer
from dsh_loadout.services.mcp.diagnosis import diagnose_log
from dsh_loadout.services.mcp.launch_variables import credentials_taken
from dsh_loadout.services.mcp.model import Listing, Prompt, Tool
from dsh_loadout.state.bridges import Bridges, Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.mcp_servers import McpServers
from dsh_loadout.state.sandboxes import is_trusted
from dsh_loadout.state.secret_owners import addresses_of, is_for
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.server_cache import Finding
from dsh_loadout.state.usage import UsageLog
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.bridge_reports import Mounts
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.plans import PromptPlan, ServerPlan, ToolPlan
from dsh_loadout.wire.problems import Fault, Problem
from dsh_loadout.wire.rows import Health, Service
from dsh_loadout.wire.servers import Credential, Diagnosis, PromptView, ServerDetail, ToolView

PROMPT_PREFIX = "prompt:"


class ServerView:
    """Describes a server by one finding. `refusal` says why it will not be started where that finding applies."""

    def __init__(
        self, entry: Entry, found: Finding, denied: frozenset[str], views: "ServerViews", refusal: Problem | None = None
    ) -> None:
        assert entry.server
        self.entry = entry
        self.server: McpServer = entry.server
        self.denied = denied
        self.cache = views.servers.caches[entry.id]
        self.found, self.listing, self.refusal = found, found.listing, refusal
        self._servers, self._bridges = views.servers, views.bridges
        self._secrets, self._usage, self._state = views.secrets, views.usage, views.inventory.state
        self.is_handed_over = self.server.is_handed_over
        self.is_ours = entry.is_connected_by_us
        self._report = None if self.is_ours else views.bridges.report_on(self.server.mount, self.is_handed_over)
        self.has_resources = bool(self.listing and self.listing.has_resources) if self.is_ours else bool(self._report)
        self.tools = _observed(self._report, self.server.mount) or views.priced_tools(
            entry.id, self.listing, self.server.mount
        )

    def allows(self, tool: str) -> bool:
        return tool not in self.denied and not self.server.is_limited(tool)

    def sent(self) -> list[PricedTool]:
        return [priced for priced in self.tools if not self.is_ours or self.allows(priced.plan.raw_name)]

    def offer(self) -> ServerOffer:
        sent = {priced.plan.name: priced for priced in self.sent()}
        withheld = {
            priced.plan.name: Phrase.TOOL_DENIED if priced.plan.raw_name in self.denied else Phrase.TOOL_EXCLUDED
            for priced in self.tools
            if priced.plan.name not in sent
        }
        failure = diagnosis.problem if not self.tools and (diagnosis := self.diagnosis()) else self.refusal
        commands = [prompt.name for prompt in self.prompts()]
        return ServerOffer(
            sent=sent,
            commands=commands,
            withheld=withheld,
            instructions_tokens=self._instructions(),
            has_resources=self.has_resources,
            failure=failure,
        )

    def tokens(self) -> int:
        return sum(priced.tokens for priced in self.sent()) + self._instructions()

    def diagnosis(self) -> Diagnosis | None:
        """Says why the server is failing. For a server that the harness connects, our probe says more than its log."""
        probed = self.found.diagnosis
        log = self._report.log.get(self.server.mount) if self._report else None
        if probed is None and log:
            return diagnose_log(self.entry.name, self.server.declaration, log, self.known_secrets(None))
        return probed if log or not self._report else None

    def known_secrets(self, environment: Environment | None) -> list[str]:
        """Returns every secret that any caller could have given this server, which it could then repeat."""
        wanted = secret_references(self.server.declaration)
        environments = [self._bridges.environment(environment)]
        environments += (bridge.hello.environment for bridge in self._bridges.connections.values())
        configs = [self.server.config, *(row.config for row in (self._report.rows if self._report else []))]
        return [
            *self._secrets.known,
            *(secret for variables in environments for secret in credentials_taken(wanted, variables)),
            *(secret for config in configs for secret in secrets_in(config, self.server.policy.plain)),
            *(secret for slot in self._servers.pool.slots(self.entry.id) for secret in slot.secrets()),
        ]

    def problems(self) -> list[Problem]:
        diagnosis = self.diagnosis()
        if self.server.runs_project_code and not (diagnosis or self.listing):
            return [Fault.NEEDS_WORKSPACE.at(self.entry.name)]
        return ([diagnosis.problem] if diagnosis else []) + (self.listing.warnings if self.listing else [])

    def service(self) -> Service:
        slots = self._servers.pool.slots(self.entry.id)
        return Service(
            mount=self.server.mount,
            transport=self.server.declaration.transport,
            health=self._health({slot.phase for slot in slots}),
            tools=len(self.sent()),
            changed_tools=len(self.cache.changed_tools),
            checked_at=self.found.checked_at,
            attempt=max((slot.retries for slot in slots if slot.phase == "reconnecting"), default=0),
            version=self.cache.version,
        )

    def plan(self) -> ServerPlan:
        server, listing = self.server, self.listing if self.is_ours else None
        handover, denied, allowed = None, [], None
        if self.is_handed_over:
            secrets = [self._secrets.version_of(name) for name in secret_references(server.declaration)]
            handover = digest([server.revision, server.call_timeout, secrets])
            public = functools.partial(tool_name, server.mount)
            denied = sorted(map(public, self.denied.union(server.declaration.disabled_tools)))
            allowed = server.declaration.enabled_tools and list(map(public, server.declaration.enabled_tools))
        return ServerPlan(
            id=self.entry.id,
            mount=server.mount,
            tools=[priced.plan for priced in self.sent()] if self.is_ours else [],
            instructions=listing.instructions if listing else "",
            has_resources=bool(listing and listing.has_resources),
            pending=self._servers.checks.is_awaited(self.entry.id),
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
        tools = [self._tool_view(priced) for priced in self.tools]
        dropped = sorted(self.denied - {tool.name for tool in tools})
        tools += [
            ToolView(
                name=name,
                public_name=tool_name(server.mount, name),
                description="",
                input_schema={},
                read_only=False,
                denied=True,
                limited=False,
                changed=False,
                gone=True,
                tokens=0,
                usage=None,
            )
            for name in dropped
        ]
        uses = secret_references(server.declaration)
        return ServerDetail(
            id=self.entry.id,
            software=listing.software if listing else "",
            protocol=listing.protocol if listing else "",
            instructions=listing.instructions if listing else "",
            listed_at=self.found.listed_at,
            tools=tools,
            prompts=[
                PromptView(prompt.name, self._command(prompt), prompt.description, _schema_of(prompt))
                for prompt in (listing.prompts if listing else [])
            ],
            has_resources=listing.has_resources if listing else self._report is not None,
            credentials=[self._credential(name, use) for name, use in uses.items()],
            signed_in=signed_in,
            diagnosis=self.diagnosis(),
            revision=self.entry.approval_hash or digest(server.config),
        )

    def _credential(self, name: str, use: Reference) -> Credential:
        if is_for(self._secrets, name, addresses_of(self._state, self.entry)):
            return Credential(name, use.places, "store")
        if self._bridges.environment(None).get(name):
            return Credential(name, use.places, "environment")
        return Credential(name, use.places, "default" if use.optional else None)

    def _instructions(self) -> int:
        return instructions_tokens(self.server.mount, self.listing.instructions) if self.listing else 0

    def _health(self, phases: set[str]) -> Health:
        if self._report:
            return "failed" if self.diagnosis() else "connected"
        for phase in ("connected", "reconnecting", "connecting") if self.is_ours else ():
            if phase in phases:
                return phase
        if phases or self._servers.checks.is_running(self.entry.id):
            return "connecting"
        if self.diagnosis():
            return "failed"
        return "unloaded" if not self.is_ours else "ready" if self.listing else "unchecked"

    def _tool_view(self, priced: PricedTool) -> ToolView:
        tool, raw = priced.plan, priced.plan.raw_name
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
            tokens=priced.tokens,
            usage=self._usage.of(self.entry.id, tool.name),
        )

    def _command(self, prompt: Prompt) -> str:
        return f"mcp__{slug(self.server.mount)}__{slug(prompt.name) or digest(prompt.name)[:8]}"


class ServerViews:
    """Makes views, and keeps the parts that are costly to work out for as long as they stay true."""

    def __init__(
        self, inventory: Inventory, servers: McpServers, bridges: Bridges, secrets: Secrets, usage: UsageLog
    ) -> None:
        self.inventory, self.servers, self.bridges = inventory, servers, bridges
        self.secrets, self.usage = secrets, usage
        self._priced: dict[str, list[tuple[Listing, str, list[PricedTool]]]] = {}
        self._denials: tuple[object, dict[str, set[str]]] = (None, {})
        inventory.entries_replaced.connect(self._prune)

    def of(self, entry: Entry) -> ServerView:
        """Returns the user's view, which has the latest finding from anywhere. No session may be given this one."""
        return ServerView(entry, self.servers.caches[entry.id].latest(), self._denied(entry), self)

    def at(self, entry: Entry, project: str | None) -> ServerView:
        """Returns what a project's sessions get of a server. With no project, it is what all sessions start from."""
        if entry.server and entry.server.runs_project_code and project and not is_trusted(self.inventory, project):
            refusal = Fault.NEEDS_TRUST.at(entry.name, workspace=shorten(project))
            return ServerView(entry, Finding(), self._denied(entry), self, refusal)
        return ServerView(entry, self.servers.caches[entry.id].at(project), self._denied(entry), self)

    def offers_at(self, project: str | None) -> Callable[[Entry], ServerOffer]:
        return lambda entry: self.at(entry, project).offer()

    def varying_at(self, project: str | None) -> list[Entry]:
        """Returns the shared servers of which a project's sessions do not get what all sessions start from."""
        caches = self.servers.caches
        return [
            entry
            for entry in (self.inventory.servers if project else ())
            if entry.server and not entry.project
            if entry.server.runs_project_code or caches[entry.id].varies_at(project or "")
        ]

    def every_tool(self, entry: Entry) -> list[PricedTool]:
        """Returns the tools that a server has anywhere, each name once."""
        view = self.of(entry)
        others = (self.priced_tools(entry.id, listing, view.server.mount) for listing in view.cache.listings())
        return list({priced.plan.name: priced for tools in (*others, view.tools) for priced in tools}.values())

    def priced_tools(self, key: str, listing: Listing | None, mount: str) -> list[PricedTool]:
        if listing is None:
            return []
        kept = self._priced.get(key, [])
        for other, other_mount, tools in kept:
            if other is listing and other_mount == mount:
                return tools
        tools = [_priced_tool(tool.flattened(), tool_name(mount, tool.name)) for tool in listing.tools]
        current = set(map(id, self.servers.caches[key].listings()))
        self._priced[key] = [*(each for each in kept if id(each[0]) in current), (listing, mount, tools)]
        return tools

    def _denied(self, entry: Entry) -> frozenset[str]:
        state = self.inventory.state
        if self._denials[0] is not state.switches:
            by_server = defaultdict(set)
            for server_id, tool in filter(None, map(parse_tool_key, state.switches)):
                by_server[server_id].add(tool)
            self._denials = state.switches, by_server
        return frozenset(self._denials[1].get(entry.id, ()))

    def _prune(self) -> None:
        self._priced = {key: kept for key, kept in self._priced.items() if key in self.inventory.entries}


def _priced_tool(tool: Tool, name: str) -> PricedTool:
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
        _priced_tool(Tool(tool.name.removeprefix(prefix), tool.description, tool.input_schema, None, False), tool.name)
        for tool in report.tools
        if tool.name.startswith(prefix) and not tool.name.startswith(longer)
    ]


def _schema_of(prompt: Prompt) -> dict[str, Any]:
    properties = {
        item["name"]: {"type": "string", "description": str(item.get("description") or "")} for item in prompt.arguments
    }
    required = [item["name"] for item in prompt.arguments if item.get("required")]
    return {"type": "object", "properties": properties, "required": required}
