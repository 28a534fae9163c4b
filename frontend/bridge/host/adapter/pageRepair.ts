/**
 * Makes the page of the 0.2.1rc2 wheel load. No file of the harness is changed.
 *
 * That build ships one package only nested under a sibling, so its workspace controller cannot import it and the page
 * shows nothing but "Failed to load plugins". Delete this file when that build no longer matters.
 */
import { registerHooks } from "node:module";
import type { Context } from "./types";

const BROKEN_BUILD = "0.2.1-rc.2";
const MISPLACED = "@deepseek-ai/dsh-host-directory-picker";

export async function repairPage(ctx: Context, version: string): Promise<void> {
  const entries = [...(ctx.get("loader")?.entries() ?? [])];
  const controller = entries.find((entry) => entry.options.id === "workspace-controller");
  if (version !== BROKEN_BUILD || !controller) return;
  registerHooks({
    resolve(specifier, context, next) {
      if (specifier !== MISPLACED) return next(specifier, context);
      try {
        return next(specifier, context);
      } catch {
        return next(specifier, { ...context, parentURL: next(`${MISPLACED}-browse`, context).url });
      }
    },
  });
  // The first call may only join the attempt that is already failing. On a running row it does nothing.
  await controller.refresh().catch(() => {});
  await controller.refresh();
}
