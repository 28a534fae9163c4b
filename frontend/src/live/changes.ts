/** Makes the page's changes: once at a time, under the overlay if one is slow, and with a word on how it ended. */
import { effect } from "@preact/signals";
import type { Outcome } from "../wire/schema";
import { type Body, type PostReply, type Posts, post, Refused } from "./api";
import { notify } from "./notices";
import { connection } from "./socket";
import { tables } from "./tables";
import { changing, reading } from "./waiting";

/** These routes show their progress in place, and the page stays usable meanwhile. */
const IN_BACKGROUND: ReadonlySet<keyof Posts> = new Set([
  "sources/add",
  "sources/edit",
  "sources/refresh",
  "suites/fetch",
  "operations/cancel",
]);

const underWay = new Set<string>();

/** Makes a change, and resolves to whether it was made. `refused` is told why not, in place of a toast. */
export async function change<Route extends keyof Posts>(
  route: Route,
  body: Body<Route>,
  refused?: (error: Refused) => void,
): Promise<boolean> {
  return (await outcomeOf(route, body, refused)) !== undefined;
}

/** Makes a change as `change` does, and resolves to the daemon's answer. */
export async function outcomeOf<Route extends keyof Posts>(
  route: Route,
  body: Body<Route>,
  refused: (error: Refused) => void = announce,
): Promise<PostReply<Route> | undefined> {
  const key = route + JSON.stringify(body);
  if (underWay.has(key)) return undefined;
  underWay.add(key);
  try {
    const reply = await (IN_BACKGROUND.has(route) ? post(route, body) : covered(() => post(route, body)));
    if ("effect" in reply) notify(reply);
    return reply;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    refused(error);
    return undefined;
  } finally {
    underWay.delete(key);
  }
}

/** Runs work under the overlay, which stays until stale rows have been read again, so it never uncovers old ones. */
function covered<Result extends object>(work: () => Promise<Result>): Promise<Result> {
  return changing.during(async () => {
    const refreshed = reading.mark();
    const result = await work();
    if (changing.stage.value === "quiet") return result;
    await pushed((result as Partial<Outcome>).operation);
    await refreshed();
    return result;
  });
}

/** Waits for an operation's rows, which its answer can overtake. The operation's own row is the last of them. */
async function pushed(operation: Outcome["operation"] | undefined): Promise<void> {
  let stop = () => {};
  await new Promise<void>((resolve) => {
    stop = effect(() => {
      const phase = operation && tables.operations.value.get(operation.id)?.phase;
      const isThere = !operation || phase === operation.phase || phase === "undone";
      if (isThere || connection.value !== "live") resolve();
    });
  });
  stop();
}

export function announce(error: Refused): void {
  if (!error.is("cancelled")) notify(error);
}
