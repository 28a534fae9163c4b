/** Tells the daemon what a workspace's defaults can be chosen from, and gives a new session what its rule says. */
import type { Defaults } from "../../src/wire/schema";
import type { Session, SessionHost, WorkspaceHost } from "./adapter";
import type { Daemon } from "./daemon";
import { createReporter } from "./reporter";
import { reasonOf } from "./safely";

export function reportWorkspaces(host: WorkspaceHost, daemon: Daemon): void {
  const reportSoon = createReporter(host, daemon, async () => ({
    type: "places",
    ...(await host.workspaces.list()),
    models: await host.models.list(),
  }));
  host.workspaces.onChange(reportSoon);
}

/** Returns the reason for each preset that could not be applied. A failure of one does not stop the other. */
export async function applyDefaults(
  { presets }: SessionHost,
  session: Session,
  defaults: Defaults,
): Promise<Record<string, string>> {
  const failures: Record<string, string> = {};
  async function attempt(name: string | null, apply: (name: string) => Promise<void>): Promise<void> {
    try {
      if (name !== null) await apply(name);
    } catch (error) {
      failures[String(name)] = reasonOf(error);
    }
  }
  await attempt(defaults.agentPreset, (id) => presets.replaceDefaultAgentPreset(session, id));
  await attempt(defaults.permissionPreset, (name) => presets.setPermissionPreset(session, name));
  return failures;
}
