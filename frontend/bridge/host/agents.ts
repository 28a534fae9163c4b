/** What several parts of the bridge need to know of a session. */

import type { Agent, Context } from "./adapter/types";

export const isSubagent = (agent: Agent) => agent.session.header.origin === "subagent";

/** Which session a question is for, and where that session works. */
export function placeOf(ctx: Context, agent: Agent | undefined): { session: string | null; cwd: string | null } {
  const cwd = agent && (ctx.get("workingDirectory")?.get(agent.session) ?? agent.session.header.cwd);
  return { session: agent?.id ?? null, cwd: cwd ?? null };
}
