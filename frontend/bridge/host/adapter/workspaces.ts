/** Lists the harness's workspaces, and the presets that a session in one can start with. */
import type { WorkspacesReport } from "../../../src/wire/schema";
import type { With } from "./types";

export class Workspaces {
  constructor(private readonly ctx: With<"workspaceRegistry" | "loader">) {}

  /** Waits for the harness to finish loading, so that nothing is missing from the lists. */
  async list(): Promise<Pick<WorkspacesReport, "workspaces" | "agentPresets" | "permissionPresets">> {
    const { ctx } = this;
    await ctx.loader.await();
    const agents = (await ctx.get("agentPresets")?.list()) ?? [];
    const permissions = ctx.get("permissionPresets")?.catalog().options ?? [];
    const choice = (id: string, name: string | undefined) => ({ id, name: name ?? id });
    return {
      workspaces: ctx.workspaceRegistry.list().map(({ id, path, title }) => ({ id, path, title })),
      agentPresets: agents.filter(({ broken }) => !broken).map(({ id, name }) => choice(id, name)),
      permissionPresets: permissions.map(({ value, name }) => choice(value, name)),
    };
  }

  /** Calls `listener` whenever the lists may have changed, which includes any plugin loading or unloading. */
  onChange(listener: () => void): void {
    this.ctx.on("domain/changed", ({ domain }) => domain === "workspace" && listener());
    this.ctx.on("permission-presets/catalog-changed", listener);
    this.ctx.on("internal/status", listener, { global: true });
  }
}
