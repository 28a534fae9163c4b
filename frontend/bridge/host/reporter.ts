/** Tells the daemon one kind of fact: soon after it may have changed, only if it has, and again on each connection. */
import type { Mounts, Natives, WorkspacesReport } from "../../src/wire/schema";
import type { Context } from "./adapter/types";
import type { Daemon } from "./daemon";
import { safely } from "./safely";

const SETTLE_MS = 100;

/** Returns the function to call when the fact may have changed. `survey` gives nothing while it cannot be sure. */
export function reporter(
  ctx: Context,
  daemon: Daemon,
  survey: () => Promise<Natives | Mounts | WorkspacesReport | undefined>,
): () => void {
  let isDue = false;
  let reported = "";
  let isDisposed = false;

  async function report(): Promise<void> {
    isDue = false;
    const message = await survey();
    if (!message || isDisposed || JSON.stringify(message) === reported) return;
    reported = JSON.stringify(message);
    daemon.send(message);
  }

  function reportSoon(): void {
    if (isDisposed || isDue) return;
    isDue = true;
    setTimeout(() => isDisposed || safely("report to the daemon", report), SETTLE_MS).unref();
  }

  ctx.effect(() =>
    daemon.follow((changed) => {
      if (!changed.has("connection")) return;
      reported = "";
      reportSoon();
    }),
  );
  ctx.effect(() => () => {
    isDisposed = true;
  });
  reportSoon();
  return reportSoon;
}
