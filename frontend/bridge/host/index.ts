/**
 * The bridge: our plugin inside the harness. It applies what the daemon decides and must never take the harness down.
 *
 * It exports no `inject`, because the repair must run before the services that need it can exist.
 */

import { repairPage } from "./adapter/pageRepair";
import type { Context } from "./adapter/types";
import { provideCommands } from "./commands";
import { offerModel } from "./completion";
import { Daemon } from "./daemon";
import { handOver } from "./handover";
import { Home } from "./home";
import { forwardEvents } from "./hooks";
import { joinLogins } from "./login";
import { reportMounts } from "./mounts";
import { reportNatives } from "./nativeResources";
import { proxyPage } from "./proxy";
import { reasonOf, warn } from "./safely";
import { Sessions } from "./sessions";
import { provideSkills } from "./skills";
import { provideTools } from "./tools";
import { reportUsage } from "./usage";
import { reportPlaces } from "./workspaceDefaults";

declare const HARNESS_RELEASE: string;

export const name = "dsh-loadout";

/** `config.daemon` is the command line that starts the daemon. */
export async function apply(ctx: Context, config?: { daemon?: string[] }): Promise<void> {
  try {
    const boot = await ctx.get("loader")?.import("@deepseek-ai/dsh-app-boot");
    const version = boot?.getDshRuntimeVersion?.() ?? "0";
    // Older harnesses do not read the range in our package.json.
    if (version.split("-")[0] !== HARNESS_RELEASE) {
      return warn(`doing nothing: it needs dsh ${HARNESS_RELEASE}, and this is ${version}.`);
    }
    const profile = ctx.get("profileContext");
    // It is gone when the harness gave up booting while we loaded.
    if (!profile) return;
    const home = new Home(profile.home);
    const environment = process.env as Record<string, string>;
    const hello = {
      type: "hello",
      protocol: 1,
      profile: profile.name,
      version,
      pid: process.pid,
      environment,
    } as const;
    const daemon = new Daemon(home, config?.daemon ?? [], hello);
    ctx.effect(() => daemon.start());
    ctx.effect(() => joinLogins(home));
    const { scopeParentOf } = (await ctx.get("loader")?.import("@deepseek-ai/dsh-scope")) ?? {};
    ctx.inject(["agents"], (withAgents) => {
      const sessions = new Sessions(withAgents, daemon, home, (agent) => scopeParentOf?.(agent));
      forwardEvents(withAgents, daemon, sessions);
      reportUsage(withAgents, daemon);
      withAgents.inject(["skills", "commands", "loader"], (ready) => {
        reportNatives(ready, daemon, provideCommands(ready, daemon, sessions));
        provideSkills(ready, daemon, sessions);
      });
      withAgents.inject(["tools", "systemPrompt", "loader"], (ready) => {
        const handovers = handOver(ready, daemon);
        reportMounts(ready, daemon, provideTools(ready, daemon, handovers, sessions), handovers);
      });
    });
    ctx.inject(["llm", "agentDefaultModel"], (ready) => offerModel(ready, daemon));
    ctx.inject(["workspaceRegistry", "loader"], (ready) => reportPlaces(ready, daemon));
    ctx.inject(["webServer", "connection"], (ready) => proxyPage(ready, daemon, home));
    await repairPage(ctx, version);
  } catch (error) {
    warn(`could not start: ${reasonOf(error)}`);
  }
}
