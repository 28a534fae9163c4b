/** Tells the daemon what sessions use: a name, a duration, and whether it failed. */
import type { UsageReport } from "../../src/wire/schema";
import { type SessionHost, SKILL_TOOL, type ToolCall } from "./adapter";
import type { Daemon } from "./daemon";
import { safely } from "./safely";

export function reportUsage(host: SessionHost, daemon: Daemon): void {
  host.toolEvents.onCallFinished((call, outcome) => {
    // A trial has no session.
    if (!call.session || call.signal.aborted) return;
    const item = itemUsedBy(call);
    if (item) daemon.send({ type: "used", session: call.session.id, ...item, ...outcome });
  });
  host.sessionEvents.onSkillInvoked((session, name) =>
    safely("count a use", () =>
      daemon.send({ type: "used", session, kind: "skills", name, milliseconds: 0, failed: false }),
    ),
  );
}

function itemUsedBy({ name, input }: ToolCall): Pick<UsageReport, "kind" | "name"> | undefined {
  const argument = (key: string) => String((input as Record<string, unknown>)[key]);
  if (name === SKILL_TOOL) return { kind: "skills", name: argument("name") };
  if (name === "persona") return { kind: "personas", name: argument("persona") };
  return name.startsWith("mcp__") ? { kind: "tools", name } : undefined;
}
