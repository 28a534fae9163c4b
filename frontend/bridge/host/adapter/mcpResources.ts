/** Offers servers' resources through the harness's three resource tools, which all servers share. */
import type { Forward } from "../../../src/wire/schema";
import type { Handles, Session, ToolCall } from "./handles";
import type { Dispose } from "./lifetime";
import type { Context } from "./types";

export const RESOURCE_TOOLS = ["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"];

/** Returns the server that a call of a resource tool is for, and nothing for a call of any other tool. */
export function resourceServerOf({ name, input }: ToolCall): string | undefined {
  return RESOURCE_TOOLS.includes(name) ? String((input as { server?: unknown } | undefined)?.server) : undefined;
}

export class McpResources {
  constructor(
    private readonly ctx: Context,
    private readonly handles: Handles,
  ) {}

  isAvailable(): boolean {
    return this.ctx.get("mcpResources") !== undefined;
  }

  /** Adds a server for one session or, given no session, for all. Adds nothing if the harness lacks the tools. */
  addServer(
    session: Session | undefined,
    server: string,
    send: (method: Forward["method"], params: Forward["params"], call: ToolCall) => Promise<unknown>,
  ): Dispose | undefined {
    const resources = this.handles.contextFor(session, this.ctx).get("mcpResources");
    return resources?.register(server, {
      request: ({ method, ...params }, execution) => send(method, params, this.handles.call(execution)),
    });
  }
}
