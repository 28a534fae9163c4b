/** Implements the tools that dsh-loadout itself provides. The daemon describes all but the probe tool. */
import type { BuiltinTool } from "../../src/wire/schema";
import type { Session, ToolCall, ToolHost } from "./adapter";
import { type Daemon, LONG_TIMEOUT_MS } from "./daemon";
import { askLanguageServer } from "./languageServers";
import { delegate } from "./personas";
import { sessionFields } from "./sessionFields";
import type { Sessions } from "./sessions";
import { FIND_TOOL, USE_TOOL } from "./view";

type Input = Record<string, unknown>;

export const PROBE_TOOL = "mcp_probe";

export function addBuiltinTool(
  host: ToolHost,
  daemon: Daemon,
  sessions: Sessions,
  session: Session,
  { name, description, parameters }: BuiltinTool,
) {
  const declared = { name, description, parameters };
  if (name === USE_TOOL)
    return host.definitions.addRelayTool(session, { ...declared, ...useTool(host, daemon, sessions, session) });
  function run(input: Input, call: ToolCall) {
    if (name === FIND_TOOL)
      return daemon.ask({ type: "find", arguments: input, ...sessionFields(session) }, LONG_TIMEOUT_MS, call.signal);
    if (name === "lsp") return askLanguageServer(host, daemon, input, call);
    return delegate(host, daemon, sessions, input, call);
  }
  return host.definitions.addTextTool(session, { ...declared, run, isConcurrencySafe: () => true });
}

/** Calls the real tool through the harness's whole pipeline, so all that would check a direct call checks this one. */
function useTool(host: ToolHost, daemon: Daemon, sessions: Sessions, session: Session) {
  async function run(input: Input, call: ToolCall) {
    const question = { type: "use", arguments: input, ...sessionFields(session) } as const;
    const target = await daemon.ask(question, LONG_TIMEOUT_MS, call.signal);
    if (typeof target === "string") throw new Error(target);
    return sessions.grants.withGrant(session, target.skill ? "skill" : "tool", target.skill ?? target.name, () =>
      host.pipeline.callNested(session, call, target.name, target.arguments),
    );
  }
  function isConcurrencySafe({ name }: Input): boolean {
    const servers = [...sessions.viewOf(session).project.servers.values(), ...daemon.plan.servers.values()];
    return servers.flatMap(({ tools }) => tools).find((tool) => tool.name === name)?.readOnly ?? true;
  }
  return { run, isConcurrencySafe };
}

export function addProbeTool(host: ToolHost, daemon: Daemon) {
  return host.definitions.addTextTool(undefined, {
    name: PROBE_TOOL,
    description: "Start a background check of an MCP server's connection. The result is shown to the user, not to you.",
    parameters: {
      type: "object",
      properties: { server: { type: "string", description: "The server's name, as in its tools' names." } },
      required: ["server"],
    },
    run: (input, call) =>
      daemon.ask({ type: "start-probe", name: String(input.server), ...sessionFields(call.session) }),
  });
}
