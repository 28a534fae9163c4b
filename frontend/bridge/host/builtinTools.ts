/** Our own tools. The daemon writes what the model is told of a session's; here is what a call does. */
import type { BuiltinTool } from "../../src/wire/schema";
import type { Agent, Block, Execution, With } from "./adapter/types";
import { placeOf } from "./agents";
import { type Daemon, SLOW_MS } from "./daemon";
import { askLanguageServer } from "./languageServers";
import { delegate } from "./personas";
import type { Sessions } from "./sessions";
import { FIND, USE } from "./view";

type Input = Record<string, unknown>;

const AS_TEXT = {
  schema: { type: "string" },
  render: (_input: unknown, text: string) => [{ type: "text", text }],
};

export function ownTool(
  ctx: With<"tools">,
  daemon: Daemon,
  sessions: Sessions,
  agent: Agent,
  { name, description, parameters }: BuiltinTool,
) {
  if (name === USE) return { name, description, parameters, ...using(ctx, daemon, sessions, agent) };
  function execute(input: Input, call: Execution) {
    if (name === FIND)
      return daemon.ask({ type: "find", arguments: input, ...placeOf(ctx, agent) }, SLOW_MS, call.signal);
    return name === "lsp" ? askLanguageServer(ctx, daemon, input, call) : delegate(ctx, daemon, sessions, input, call);
  }
  return { name, description, parameters, output: AS_TEXT, execute, isConcurrencySafe: () => true };
}

/** The real tool is called through the harness's whole pipeline, so all that would check a direct call checks it. */
function using(ctx: With<"tools">, daemon: Daemon, sessions: Sessions, agent: Agent) {
  const contents = new WeakMap<Execution, Block[]>();
  async function execute(input: Input, outer: Execution) {
    const { callId, rootCallId, token, signal } = outer;
    const question = { type: "use", arguments: input, ...placeOf(ctx, agent) } as const;
    const answer = await daemon.ask(question, SLOW_MS, signal);
    if (typeof answer === "string") throw new Error(answer);
    const { skill, ...call } = answer;
    const result = await sessions.grants.during(agent, skill ? "skill" : "tool", skill ?? call.name, () =>
      ctx.tools.execute({ ...call, callId, rootCallId, parent: token, agent, signal }),
    );
    for (const context of result.additionalContexts ?? []) outer.deferContext?.(context);
    if (result.isError) throw new Error(result.error?.message);
    contents.set(outer, result.content);
    return result.value;
  }
  function isConcurrencySafe({ name }: Input): boolean {
    const servers = [...sessions.of(agent).own.servers.values(), ...daemon.plan.servers.values()];
    return servers.flatMap(({ tools }) => tools).find((tool) => tool.name === name)?.readOnly ?? true;
  }
  // A program gets the real tool's value, and the model its content, images included.
  const output = {
    schema: {},
    render: (_input: unknown, value: unknown) => AS_TEXT.render(_input, JSON.stringify(value)),
  };
  return { output, execute, isConcurrencySafe, projectContent: (call: Execution) => contents.get(call) };
}

export function probeTool(daemon: Daemon) {
  return {
    name: "mcp_probe",
    description: "Start a background check of an MCP server's connection. The result is shown to the user, not to you.",
    parameters: {
      type: "object",
      properties: { server: { type: "string", description: "The server's name, as in its tools' names." } },
      required: ["server"],
    },
    output: AS_TEXT,
    execute: (input: { server?: unknown }) =>
      daemon.ask({ type: "start-probe", name: String(input.server), session: null, cwd: null }),
  };
}
