/** Checks that the harness is one that we support, and starts each part of the bridge once its services exist. */
import { warn } from "../safely";
import { Handles } from "./handles";
import {
  type ModelHost,
  modelHost,
  type SessionHost,
  sessionHost,
  type WebHost,
  type WorkspaceHost,
  webHost,
  workspaceHost,
} from "./hosts";
import { type Lifetime, lifetimeOf } from "./lifetime";
import { repairPage } from "./pageRepair";
import type { Context } from "./types";

declare const HARNESS_RELEASE: string;

/** Each `with` method calls `start` whenever the services for it appear. Some profiles never have them. */
export interface Harness extends Lifetime {
  readonly version: string;
  readonly profile: string;
  readonly home: string;
  withSessions(start: (host: SessionHost) => void): Promise<void>;
  withDefaultModel(start: (host: ModelHost) => void): void;
  withWorkspaces(start: (host: WorkspaceHost) => void): void;
  withWebServer(start: (host: WebHost) => void): void;
  /** Works around the known faults of this build of the harness. */
  repair(): Promise<void>;
}

/** Takes the context that the harness passes to a plugin. Resolves with nothing if the bridge is to stay idle. */
export async function openHarness(pluginContext: unknown): Promise<Harness | undefined> {
  const ctx = pluginContext as Context;
  const boot = await ctx.get("loader")?.import("@deepseek-ai/dsh-app-boot");
  const version = boot?.getDshRuntimeVersion?.() ?? "0";
  // Older harnesses do not read the range in our package.json.
  if (version.split("-")[0] !== HARNESS_RELEASE) {
    warn(`doing nothing: it needs dsh ${HARNESS_RELEASE}, and this is ${version}.`);
    return undefined;
  }
  const profile = ctx.get("profileContext");
  // The profile is gone when the harness gave up booting while we loaded.
  if (!profile) return undefined;
  return {
    ...lifetimeOf(ctx),
    version,
    profile: profile.name,
    home: profile.home,
    async withSessions(start) {
      const { scopeParentOf } = (await ctx.get("loader")?.import("@deepseek-ai/dsh-scope")) ?? {};
      ctx.inject(["agents"], (ready) =>
        start(sessionHost(ready, new Handles(ready, (agent) => scopeParentOf?.(agent)))),
      );
    },
    withDefaultModel: (start) => void ctx.inject(["llm", "agentDefaultModel"], (ready) => start(modelHost(ready))),
    withWorkspaces: (start) => void ctx.inject(["workspaceRegistry", "loader"], (ready) => start(workspaceHost(ready))),
    withWebServer: (start) => void ctx.inject(["webServer", "connection"], (ready) => start(webHost(ready))),
    repair: () => repairPage(ctx, version),
  };
}
