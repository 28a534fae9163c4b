/** Forwards a call of the `lsp` tool, with the sandbox that its server is to run in. */

import type { Agent, Context, Execution } from "./adapter/types";
import { placeOf } from "./agents";
import { type Daemon, SLOW_MS } from "./daemon";

export async function askLanguageServer(
  ctx: Context,
  daemon: Daemon,
  input: Record<string, unknown>,
  { agent, signal }: Execution,
) {
  const sandbox = await sandboxOf(ctx, agent);
  return daemon.ask({ type: "lsp", arguments: input, sandbox, ...placeOf(ctx, agent) }, SLOW_MS, signal);
}

/** Where the session's own commands could not be confined, it rejects, as they do. */
async function sandboxOf(ctx: Context, agent: Agent | undefined): Promise<string[]> {
  const [sandbox, policy] = [ctx.get("sandbox"), ctx.get("sandboxPolicy")?.resolve({ session: agent?.session })];
  return sandbox && policy && policy.mode !== "danger-full-access" ? (await sandbox.confine([], policy)).argv : [];
}
