/** Tells the daemon one kind of fact: soon after it may have changed, only if it has, and again on each connection. */
import type { Mounts, Natives, WorkspacesReport } from "../../src/wire/schema";
import type { Lifetime } from "./adapter";
import type { Daemon } from "./daemon";
import { safely } from "./safely";

const SETTLE_MS = 100;

/** Returns the function to call when the fact may have changed. `collect` gives nothing while it cannot be sure. */
export function createReporter(
  lifetime: Lifetime,
  daemon: Daemon,
  collect: () => Promise<Natives | Mounts | WorkspacesReport | undefined>,
): () => void {
  let isScheduled = false;
  let lastReport = "";
  let isUnloaded = false;

  async function report(): Promise<void> {
    isScheduled = false;
    const message = await collect();
    if (!message || isUnloaded || JSON.stringify(message) === lastReport) return;
    lastReport = JSON.stringify(message);
    daemon.send(message);
  }

  function reportSoon(): void {
    if (isUnloaded || isScheduled) return;
    isScheduled = true;
    setTimeout(() => isUnloaded || safely("report to the daemon", report), SETTLE_MS).unref();
  }

  lifetime.whileLoaded(() =>
    daemon.follow((changed) => {
      if (!changed.has("connection")) return;
      lastReport = "";
      reportSoon();
    }),
  );
  lifetime.onUnload(() => {
    isUnloaded = true;
  });
  reportSoon();
  return reportSoon;
}
