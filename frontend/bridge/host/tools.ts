/** Gives sessions our servers' tools, instructions and resources. Each call is forwarded to the daemon. */
import type { Forward, ServerPlan, ToolPlan } from "../../src/wire/schema";
import type { Agent, Assembly, Execution, McpClient, With } from "./adapter/types";
import { placeOf } from "./agents";
import { ownTool, probeTool } from "./builtinTools";
import type { Daemon } from "./daemon";
import type { Handovers } from "./handover";
import { Narrowing, RESOURCE_TOOLS } from "./narrowing";
import { Registries, Registry, type Wanted } from "./registrations";
import type { Sessions } from "./sessions";
import { runTrials } from "./trials";
import type { View } from "./view";

/** Beyond a server's own timeouts, so that the daemon's account of a timeout arrives before ours. */
const MARGIN_MS = 5000;

type Scope = Agent["ctx"];
type Context = With<"tools" | "systemPrompt" | "loader">;

/** Returns what is registered for every session, keyed by tool name among other things. */
export function provideTools(ctx: Context, daemon: Daemon, handovers: Handovers, sessions: Sessions): Registry {
  const shared = new Registry();
  const perSession = new Registries(ctx);
  const narrowing = new Narrowing(ctx, daemon, sessions);
  const trialFolders = runTrials(ctx, daemon);
  let client: McpClient | undefined;
  let changes = 0;
  /** For each session, how many changes there had been when we last had its request assembled again. */
  const assembledAt = new WeakMap<object, number>();
  const assemblies = new WeakMap<Agent, Assembly>();

  function forward(
    { id, patienceMs }: ServerPlan,
    method: Forward["method"],
    params: Forward["params"],
    call: Execution,
  ) {
    const place = call.agent ? placeOf(ctx, call.agent) : { session: null, cwd: trialFolders.get(call.callId) ?? null };
    return daemon.ask({ type: "forward", id, method, params, ...place }, patienceMs + MARGIN_MS, call.signal);
  }

  function toolIn(scope: Scope, server: ServerPlan, tool: ToolPlan, inputSchema: object): [string, Wanted] {
    const { name, rawName, description, outputSchema } = tool;
    const call = (input: object, execution: Execution) =>
      forward(server, "tools/call", { name: rawName, arguments: input }, execution);
    const options = { name, rawName, description, inputSchema, outputSchema: outputSchema ?? undefined, call };
    const register = () =>
      client &&
      scope
        .get("tools")
        ?.register({ ...client.createMcpToolDefinition(ctx, options), isConcurrencySafe: () => tool.readOnly });
    return [name, { terms: [server.id, server.patienceMs, tool, inputSchema], register }];
  }

  function sectionIn(
    scope: Scope,
    name: string,
    text: string,
    order = ctx.systemPrompt.getSectionOrder("MCP_SERVERS"),
  ): [string, Wanted] {
    return [
      `the section ${name}`,
      { terms: text, register: () => scope.get("systemPrompt")?.section({ name, order, interpolate: false, text }) },
    ];
  }

  /** An empty section, in a session's scope, covers that of a shared server with the same name. */
  function* besideTools(scope: Scope, server: ServerPlan): Generator<[string, Wanted]> {
    const { id, mount, instructions, hasResources, patienceMs } = server;
    if (instructions || scope !== ctx)
      yield sectionIn(scope, `mcp:${mount}`, instructions && `### MCP server: ${mount}\n\n${instructions}`);
    if (!hasResources) return;
    const request = ({ method, ...params }: { method: string }, execution: Execution) =>
      forward(server, method as Forward["method"], params, execution);
    yield [
      `the resources of ${mount}`,
      { terms: [id, patienceMs], register: () => scope.get("mcpResources")?.register(mount, { request }) },
    ];
  }

  function updateShared(): void {
    const wanted = new Map(
      [...daemon.plan.servers.values()].flatMap((server) => [
        ...server.tools.map((tool) => toolIn(ctx, server, tool, tool.inputSchema)),
        ...besideTools(ctx, server),
      ]),
    );
    if (daemon.plan.features.has("probe-tool")) {
      wanted.set("mcp_probe", { terms: "", register: () => ctx.tools.register(probeTool(daemon)) });
    }
    if (shared.update(wanted)) changes++;
  }

  function* ownTools(agent: Agent, view: View): Generator<[string, Wanted]> {
    for (const tool of view.ownTools) {
      const { name, guide, onDemand } = tool;
      const isTaken = ctx.tools.get(name, sessions.presetOf(agent));
      if (!view.roleAllows(name) || isTaken || (onDemand && !sessions.grants.has(agent, "tool", name))) continue;
      const register = () => agent.ctx.get("tools")?.register(ownTool(ctx, daemon, sessions, agent, tool));
      yield [name, { terms: tool.description, register }];
      if (guide) yield sectionIn(agent.ctx, `dsh-loadout:${name}`, guide);
    }
  }

  /** One keyword that PTC does not know would turn all of a tool's arguments into `unknown`. */
  function* plainerTools(agent: Agent, view: View): Generator<[string, Wanted]> {
    for (const server of daemon.plan.servers.values()) {
      if (!view.shares(server.mount) || view.serversOnDemand.has(server.mount)) continue;
      for (const tool of server.tools) {
        const isGiven = shared.has(tool.name) && view.admitsTool(server.mount, tool.name) && view.roleAllows(tool.name);
        if (!tool.plainSchema || !isGiven) continue;
        const [name, { terms, register }] = toolIn(agent.ctx, server, tool, tool.plainSchema);
        // A session's own registration would get round whatever else hides the shared one from it.
        const isVisible = () => ctx.tools.get(name, agent) === ctx.tools.get(name, undefined);
        yield [name, { terms, register: () => (isVisible() ? register() : undefined) }];
      }
    }
  }

  function* projectServers(agent: Agent, view: View, isPtc: boolean): Generator<[string, Wanted]> {
    const isReading = RESOURCE_TOOLS.some((name) => sessions.grants.has(agent, "tool", name));
    for (const server of view.own.servers.values()) {
      for (const tool of server.tools) {
        if (narrowing.gives(agent, view, server.mount, tool.name) && view.roleAllows(tool.name))
          yield toolIn(agent.ctx, server, tool, (isPtc && tool.plainSchema) || tool.inputSchema);
      }
      const hasResources = server.hasResources && (isReading || !view.serversOnDemand.has(server.mount));
      yield* besideTools(agent.ctx, { ...server, hasResources });
    }
  }

  /** Returns whether anything changed. */
  function updateSession(agent: Agent, assembly: Assembly): boolean {
    assemblies.set(agent, assembly);
    const view = sessions.of(agent);
    const deny = narrowing.denied(agent, view, assembly);
    const isPtc = ctx.tools.modeFor(agent) !== "native";
    const wanted: [string, Wanted][] = [];
    if (deny.length > 0)
      wanted.push(["a restriction", { terms: deny, register: () => agent.ctx.get("tools")?.restrict({ deny }) }]);
    if (view.notice) wanted.push(sectionIn(agent.ctx, "dsh-loadout:notice", `Tell the user, once: ${view.notice}`));
    if (view.role) wanted.push(sectionIn(agent.ctx, "deployment:persona-prefix", view.role.instructions, 0));
    const tools = [
      ...ownTools(agent, view),
      ...(isPtc ? plainerTools(agent, view) : []),
      ...projectServers(agent, view, isPtc),
    ];
    return perSession.of(agent).update(new Map([...wanted, ...tools]));
  }

  /** It is slow to load, and a harness with no servers never needs it. */
  async function loadClientFor(servers: Map<string, ServerPlan>): Promise<void> {
    if (servers.size > 0) client ??= await ctx.loader.import("@deepseek-ai/dsh-mcp-client");
  }

  ctx.effect(() =>
    daemon.follow(async (changed) => {
      if (!changed.has("servers") && !changed.has("features")) return;
      await loadClientFor(daemon.plan.servers);
      updateShared();
    }),
  );
  ctx.effect(() =>
    sessions.grants.onChange((agent, kind) => {
      const assembly = assemblies.get(agent);
      if (assembly && kind === "tool" && sessions.agents().includes(agent)) updateSession(agent, assembly);
    }),
  );
  ctx.on(
    "system-prompt/assemble",
    async (assembly, context, next) => {
      const { agent } = context;
      await sessions.ready(agent);
      await loadClientFor(sessions.of(agent).own.servers);
      const hasWaited = await handovers.ready();
      // A service that loaded after us, or a name that has come free, gets its turn here.
      updateShared();
      const hasChanged = agent && updateSession(agent, assembly);
      // The assembly that we were given may be older than a change: listeners before this one wait for things too.
      if (hasWaited || hasChanged || changes !== (assembledAt.get(agent ?? ctx) ?? 0)) {
        assembledAt.set(agent ?? ctx, changes);
        return ctx.systemPrompt.assemble(context);
      }
      return agent ? narrowing.prompt(agent, sessions.of(agent), await next()) : next();
    },
    { prepend: true },
  );
  ctx.on("agent/disposed", ({ agent }) => daemon.send({ type: "release", session: agent.id }));

  return shared;
}
