/** Gives sessions our servers' tools, instructions and resources. Each call is forwarded to the daemon. */
import { randomUUID } from "node:crypto";
import type { Forward, ServerPlan, ToolPlan } from "../../src/wire/schema";
import { type Daemon, placeOf } from "./daemon";
import type { Handovers } from "./handover";
import type { Agent, Execution, McpClient, ToolDefinition, With } from "./harness";
import { Registry, type Wanted } from "./registry";
import { reasonOf } from "./safely";

/** Beyond a server's own timeouts, so that the daemon's account of a timeout arrives before ours. */
const MARGIN_MS = 5000;

type Context = With<"tools" | "systemPrompt" | "loader">;

/** Returns what is registered for every session, keyed by tool name among other things. */
export function provideTools(ctx: Context, daemon: Daemon, handovers: Handovers): Registry {
  const shared = new Registry();
  const definitions = new Map<string, ToolDefinition>();
  const owners = new Map<string, string>();
  /** For each PTC session, the tools whose schemas it needs in a plainer form. */
  const plainer = new Map<Agent, Registry>();
  const trialFolders = new Map<string, string | null>();
  let client: McpClient | undefined;
  let changes = 0;
  /** For each session, how many changes there had been when we last had its request assembled again. */
  const assembledAt = new WeakMap<object, number>();

  function forward(id: string, method: Forward["method"], params: Forward["params"], call: Execution) {
    const place = call.agent ? placeOf(ctx, call.agent) : { session: null, cwd: trialFolders.get(call.callId) ?? null };
    const patience = (daemon.plan.servers.get(id)?.patienceMs ?? 0) + MARGIN_MS;
    return daemon.ask({ type: "forward", id, method, params, ...place }, patience, call.signal);
  }

  function define(mcp: McpClient, tool: ToolPlan, inputSchema: object): ToolDefinition {
    const { name, rawName, description, outputSchema } = tool;
    // Looked up at each call, since another server can take over a name with the very same tool.
    const call = (input: object, execution: Execution) =>
      forward(owners.get(name) ?? "", "tools/call", { name: rawName, arguments: input }, execution);
    const options = { name, rawName, description, inputSchema, outputSchema: outputSchema ?? undefined, call };
    return { ...mcp.createMcpToolDefinition(ctx, options), isConcurrencySafe: () => tool.readOnly };
  }

  function* partsOf(
    mcp: McpClient,
    { id, mount, tools, instructions, hasResources }: ServerPlan,
  ): Generator<[string, Wanted]> {
    for (const tool of tools) {
      owners.set(tool.name, id);
      const register = () => {
        const definition = define(mcp, tool, tool.inputSchema);
        definitions.set(tool.name, definition);
        return ctx.tools.register(definition);
      };
      yield [tool.name, { terms: tool, register }];
    }
    if (instructions) {
      const order = ctx.systemPrompt.getSectionOrder("MCP_SERVERS");
      const text = `### MCP server: ${mount}\n\n${instructions}`;
      const register = () => ctx.systemPrompt.section({ name: `mcp:${mount}`, order, interpolate: false, text });
      yield [`the instructions of ${mount}`, { terms: text, register }];
    }
    if (hasResources) {
      const request = ({ method, ...params }: { method: string }, execution: Execution) =>
        forward(id, method as Forward["method"], params, execution);
      yield [
        `the resources of ${mount}`,
        { terms: id, register: () => ctx.get("mcpResources")?.register(mount, { request }) },
      ];
    }
  }

  function update(): void {
    const mcp = client;
    const wanted = new Map(mcp ? [...daemon.plan.servers.values()].flatMap((server) => [...partsOf(mcp, server)]) : []);
    if (daemon.plan.features.has("probe-tool")) {
      wanted.set("mcp_probe", { terms: "", register: () => ctx.tools.register(probeTool(daemon)) });
    }
    if (shared.update(wanted)) changes++;
    for (const agent of plainer.keys()) simplifyFor(agent);
  }

  /** One keyword that PTC does not know would turn all of a tool's arguments into `unknown`. */
  function simplifyFor(agent: Agent): void {
    const wanted = new Map<string, Wanted>();
    const registry = plainer.get(agent) ?? new Registry();
    for (const { tools } of ctx.tools.modeFor(agent) === "native" ? [] : daemon.plan.servers.values()) {
      for (const tool of tools) {
        // A session's own registration would get round whatever hides the shared one from it.
        const isVisible = () => ctx.tools.get(tool.name, agent) === definitions.get(tool.name);
        const register = () =>
          client && isVisible()
            ? agent.ctx.get("tools")?.register(define(client, tool, tool.plainSchema ?? {}))
            : undefined;
        if (tool.plainSchema && shared.has(tool.name)) wanted.set(tool.name, { terms: tool, register });
      }
    }
    if (wanted.size > 0) plainer.set(agent, registry);
    if (registry.update(wanted)) changes++;
  }

  ctx.effect(() =>
    daemon.follow(async (changed) => {
      if (!changed.has("servers") && !changed.has("features")) return;
      if (daemon.plan.servers.size > 0) client ??= await ctx.loader.import("@deepseek-ai/dsh-mcp-client");
      update();
    }),
  );
  ctx.on(
    "system-prompt/assemble",
    async (_assembly, context, next) => {
      await daemon.ready();
      const hasWaited = await handovers.ready();
      // A service that loaded after us, or a name that has come free, gets its turn here.
      update();
      if (context.agent) simplifyFor(context.agent);
      // The assembly that we were given may be older than a change: listeners before this one wait for things too.
      if (!hasWaited && changes === (assembledAt.get(context.agent ?? ctx) ?? 0)) return next();
      assembledAt.set(context.agent ?? ctx, changes);
      return ctx.systemPrompt.assemble(context);
    },
    { prepend: true },
  );
  ctx.on("agent/disposed", ({ agent }) => {
    plainer.delete(agent);
    daemon.send({ type: "release", session: agent.id });
  });
  // What is registered through an agent's context would outlive the bridge.
  ctx.effect(() => () => {
    for (const registry of plainer.values()) registry.update(new Map());
  });

  daemon.runTool = async ({ name, arguments: input, cwd }, signal) => {
    const callId = `trial-${randomUUID()}`;
    trialFolders.set(callId, cwd);
    try {
      const { isError, content, value } = await ctx.tools.execute({ callId, name, arguments: input, signal });
      return { isError, content, value };
    } catch (error) {
      return { isError: true, content: [{ type: "text", text: reasonOf(error) }] };
    } finally {
      trialFolders.delete(callId);
    }
  };
  return shared;
}

function probeTool(daemon: Daemon) {
  return {
    name: "mcp_probe",
    description: "Start a background check of an MCP server's connection. The result is shown to the user, not to you.",
    parameters: {
      type: "object",
      properties: { server: { type: "string", description: "The server's name, as in its tools' names." } },
      required: ["server"],
    },
    output: { schema: { type: "string" }, render: (_input: unknown, text: string) => [{ type: "text", text }] },
    execute: (input: { server?: unknown }) =>
      daemon.text({ type: "start-probe", name: String(input.server), session: null, cwd: null }),
  };
}
