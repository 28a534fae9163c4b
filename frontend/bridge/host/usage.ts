/** Tells the daemon what sessions use: a name, a duration, and whether it failed. */

import type { Context } from "./adapter/types";
import type { Daemon } from "./daemon";
import { safely } from "./safely";

export function reportUsage(ctx: Context, daemon: Daemon): void {
  ctx.on("tools/execute", async ({ agent, name, arguments: input, signal }, next) => {
    const start = performance.now();
    const result = await next();
    safely("count a use", () => {
      const kind = name === "skill" ? "skills" : name === "persona" ? "personas" : name.startsWith("mcp__") && "tools";
      // A trial has no session, and a call of a tool that the session lacks reaches no server.
      if (!agent || !kind || signal.aborted || (result.isError && !ctx.get("tools")?.get(name, agent))) return;
      const { name: skill, persona } = input as Record<string, unknown>;
      const used = String({ skills: skill, personas: persona, tools: name }[kind]);
      const milliseconds = performance.now() - start;
      daemon.send({ type: "used", session: agent.id, kind, name: used, milliseconds, failed: result.isError });
    });
    return result;
  });
  ctx.on("session/event", ({ id }, { type, data }) => {
    const source = type === "user/message" ? data?.source : undefined;
    if (source?.kind !== "skill-invocation") return;
    safely("count a use", () =>
      daemon.send({
        type: "used",
        session: id,
        kind: "skills",
        name: String(source.name),
        milliseconds: 0,
        failed: false,
      }),
    );
  });
}
