/** Workspace defaults: tells the daemon what can be chosen, and gives a new session what its rule says. */
import type { Choice, Defaults } from "../../src/wire/schema";
import type { Agent, Context, With } from "./adapter/types";
import type { Daemon } from "./daemon";
import { offeredModels } from "./personas";
import { reporter } from "./reporter";
import { reasonOf } from "./safely";

export function reportPlaces(ctx: With<"workspaceRegistry" | "loader">, daemon: Daemon): void {
  const reportSoon = reporter(ctx, daemon, async () => {
    await ctx.loader.await();
    const agents = (await ctx.get("agentPresets")?.list()) ?? [];
    const permissions = ctx.get("permissionPresets")?.catalog().options ?? [];
    const choice = (id: string, name: string | undefined): Choice => ({ id, name: name ?? id });
    return {
      type: "places",
      models: await offeredModels(ctx),
      workspaces: ctx.workspaceRegistry.list().map(({ id, path, title }) => ({ id, path, title })),
      agentPresets: agents.filter(({ broken }) => !broken).map(({ id, name }) => choice(id, name)),
      permissionPresets: permissions.map(({ value, name }) => choice(value, name)),
    };
  });
  ctx.on("domain/changed", ({ domain }) => domain === "workspace" && reportSoon());
  ctx.on("permission-presets/catalog-changed", reportSoon);
  ctx.on("internal/status", reportSoon, { global: true });
}

/** Returns the reason for each preset that could not be applied. The other still is. */
export async function applyDefaults(ctx: Context, agent: Agent, defaults: Defaults): Promise<Record<string, string>> {
  const failures: Record<string, string> = {};
  async function attempt(name: string | null, apply: (name: string) => unknown): Promise<void> {
    try {
      if (name !== null) await apply(name);
    } catch (error) {
      failures[String(name)] = reasonOf(error);
    }
  }
  const agents = ctx.get("agentPresets");
  // Any other preset than the default is one that whoever made the session asked for.
  const isUnchosen = agents && (agent.session.header.agentPreset ?? agents.defaultId) === agents.defaultId;
  if (isUnchosen) await attempt(defaults.agentPreset, (id) => agents.select(agent, id));
  await attempt(defaults.permissionPreset, (name) => ctx.get("permissionPresets")?.set(agent.session, name));
  return failures;
}
