/** Gives sessions our servers' tools, instructions and resources. Each call is forwarded to the daemon. */
import type { Forward, ServerPlan, ToolPlan } from "../../src/wire/schema";
import { RESOURCE_TOOLS, type RequestFacts, type Session, type ToolCall, type ToolHost } from "./adapter";
import { addBuiltinTool, addProbeTool, PROBE_TOOL } from "./builtinTools";
import type { Daemon } from "./daemon";
import type { Handovers } from "./handover";
import { Narrowing } from "./narrowing";
import { type Registration, Registry, SessionRegistries } from "./registrations";
import { sessionFields } from "./sessionFields";
import type { Sessions } from "./sessions";
import { forModel, type ToolResult } from "./toolResults";
import { answerTrials } from "./trials";
import type { View } from "./view";

/** We wait this much longer than a server's timeouts, so that the daemon's account of a timeout arrives first. */
const MARGIN_MS = 5000;
/** A longer output schema costs every request more than a program loses by looking at one result. */
const OUTPUT_SCHEMA_CHARACTERS = 2000;

/** A tool's key is its name. Every other key has a space in it, so it cannot clash with one. */
type Entry = [key: string, Registration];

/** Returns a tool's description for a model that writes programs, which needs to know what the tool returns. */
function withOutputSchema({ description, outputSchema }: ToolPlan): string {
  const schema = outputSchema && JSON.stringify(outputSchema);
  if (!schema || schema.length > OUTPUT_SCHEMA_CHARACTERS) return description;
  return `${description}\nIts structuredContent is declared as ${schema}`.trim();
}

/** Returns a test for whether a shared tool is one of ours. */
export function provideTools(
  host: ToolHost,
  daemon: Daemon,
  handovers: Handovers,
  sessions: Sessions,
): (name: string) => boolean {
  const shared = new Registry();
  const perSession = new SessionRegistries(host);
  const narrowing = new Narrowing(host, daemon, sessions);
  const trials = answerTrials(host, daemon);

  function forward(server: ServerPlan, method: Forward["method"], params: Forward["params"], call: ToolCall) {
    const { id, patienceMs } = server;
    const caller = { ...sessionFields(call.session), trial: trials.get(call.id) ?? null };
    return daemon.ask({ type: "forward", id, method, params, ...caller }, patienceMs + MARGIN_MS, call.signal);
  }

  /** Gives a program the result as it came. An error is only ever read as text. */
  async function callTool(server: ServerPlan, tool: ToolPlan, input: object, call: ToolCall, isFromProgram = false) {
    const params = { name: tool.rawName, arguments: input };
    const result = (await forward(server, "tools/call", params, call)) as unknown as ToolResult;
    return isFromProgram && !result.isError ? result : forModel(result);
  }

  function serverTool(session: Session | undefined, server: ServerPlan, tool: ToolPlan, isPtc = false): Entry {
    const inputSchema = (isPtc && tool.plainSchema) || tool.inputSchema;
    const description = isPtc ? withOutputSchema(tool) : tool.description;
    // Given an output schema, the harness throws away each result that strays from it.
    const declared = { ...tool, description, inputSchema, outputSchema: null };
    const register = () =>
      host.definitions.addServerTool(session, declared, (...call) => callTool(server, tool, ...call));
    return [tool.name, { inputs: [server.id, server.patienceMs, tool, inputSchema, description], register }];
  }

  function* instructionsAndResources(session: Session | undefined, server: ServerPlan): Generator<Entry> {
    const { id, mount, instructions, hasResources, patienceMs } = server;
    // A project's server adds even empty instructions, to cover those of a shared server with the same name.
    if (instructions || session) {
      const register = () => host.prompt.addServerInstructions(session, mount, instructions);
      yield [`the instructions of ${mount}`, { inputs: instructions, register }];
    }
    if (hasResources) {
      const register = () =>
        host.mcpResources.addServer(session, mount, (method, params, call) => forward(server, method, params, call));
      yield [`the resources of ${mount}`, { inputs: [id, patienceMs], register }];
    }
  }

  function note(session: Session, name: string, text: string): Entry {
    return [`the note ${name}`, { inputs: text, register: () => host.prompt.addNote(session, name, text) }];
  }

  function* builtinTools(session: Session, view: View): Generator<Entry> {
    for (const tool of view.builtinTools) {
      const { name, guide, onDemand } = tool;
      const isWithheld = onDemand && !sessions.grants.has(session, "tool", name);
      if (!view.roleAllows(name) || host.tools.inherits(session, name) || isWithheld) continue;
      yield [name, { inputs: tool.description, register: () => addBuiltinTool(host, daemon, sessions, session, tool) }];
      if (guide) yield note(session, name, guide);
    }
  }

  /** Replaces shared tools with plain-schema copies. One keyword that PTC lacks makes all arguments `unknown`. */
  function* plainSchemaTools(session: Session, view: View): Generator<Entry> {
    for (const server of daemon.plan.servers.values()) {
      if (!view.getsSharedServer(server.mount) || view.serversOnDemand.has(server.mount)) continue;
      for (const tool of server.tools) {
        const isGiven = shared.has(tool.name) && view.admitsTool(server.mount, tool.name) && view.roleAllows(tool.name);
        if (!(tool.plainSchema || tool.outputSchema) || !isGiven) continue;
        const [name, { inputs, register }] = serverTool(session, server, tool, true);
        // A copy for this session would get round whatever else hides the shared tool from it.
        yield [name, { inputs, register: () => (host.tools.seesShared(session, name) ? register() : undefined) }];
      }
    }
  }

  function* projectServers(session: Session, view: View, isPtc: boolean): Generator<Entry> {
    const isReading = RESOURCE_TOOLS.some((name) => sessions.grants.has(session, "tool", name));
    for (const server of view.project.servers.values()) {
      for (const tool of server.tools) {
        if (narrowing.hasTool(session, view, server.mount, tool.name) && view.roleAllows(tool.name))
          yield serverTool(session, server, tool, isPtc);
      }
      const hasResources = server.hasResources && (isReading || !view.serversOnDemand.has(server.mount));
      yield* instructionsAndResources(session, { ...server, hasResources });
    }
  }

  function* sharedEntries(): Generator<Entry> {
    for (const server of daemon.plan.servers.values()) {
      for (const tool of server.tools) yield serverTool(undefined, server, tool);
      yield* instructionsAndResources(undefined, server);
    }
    if (daemon.plan.features.has("probe-tool"))
      yield [PROBE_TOOL, { inputs: "", register: () => addProbeTool(host, daemon) }];
  }

  function* sessionEntries(session: Session, facts: RequestFacts): Generator<Entry> {
    const view = sessions.viewOf(session);
    const hidden = narrowing.toolsToHide(session, view, facts);
    if (hidden.length > 0)
      yield ["a restriction", { inputs: hidden, register: () => host.tools.hide(session, hidden) }];
    if (view.role) {
      const { instructions } = view.role;
      yield ["a persona", { inputs: instructions, register: () => host.prompt.addPersona(session, instructions) }];
    }
    yield* builtinTools(session, view);
    if (facts.isPtc) yield* plainSchemaTools(session, view);
    yield* projectServers(session, view, facts.isPtc);
  }

  /** Skips the slow load while there are no servers, since many harnesses never have any. */
  async function loadSupportFor(servers: Map<string, ServerPlan>): Promise<void> {
    if (servers.size > 0) await host.definitions.loadServerSupport();
  }

  const updates = host.requests.prepareEach({
    async wait(session) {
      await sessions.waitForView(session);
      await loadSupportFor(sessions.viewOf(session).project.servers);
      return handovers.waitForFirstMounts();
    },
    updateShared: () => shared.update(new Map(sharedEntries())),
    updateSession: (session, facts) => perSession.of(session).update(new Map(sessionEntries(session, facts))),
    promptFilter: (session) => narrowing.promptFilter(session, sessions.viewOf(session)),
  });
  host.whileLoaded(() =>
    daemon.follow(async (changed) => {
      if (!changed.has("servers") && !changed.has("features")) return;
      await loadSupportFor(daemon.plan.servers);
      updates.sharedChanged();
    }),
  );
  host.whileLoaded(() => sessions.onViewChange((session) => updates.planChanged(session)));
  host.whileLoaded(() =>
    sessions.grants.onChange((session, kind) => {
      if (kind === "tool" && sessions.live().includes(session)) updates.updateNow(session);
    }),
  );
  host.sessionEvents.onEnd((session) => daemon.send({ type: "release", session: session.id }));

  return (name) => shared.has(name);
}
