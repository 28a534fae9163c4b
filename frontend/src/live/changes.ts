/** How the page changes anything: once at a time, under the overlay if it is slow, and with a word on how it ended. */
import { effect } from "@preact/signals";
import type { Outcome } from "../wire/schema";
import { type Body, type PostReply, type Posts, post, Refused } from "./api";
import { notify } from "./notices";
import { connection } from "./socket";
import { tables } from "./tables";
import { changing, reading } from "./waiting";

/** Their progress shows in place, and the page stays usable meanwhile. */
const IN_BACKGROUND: ReadonlySet<keyof Posts> = new Set([
  "sources/add",
  "sources/edit",
  "sources/refresh",
  "suites/fetch",
  "operations/cancel",
]);

const underWay = new Set<string>();

/** Resolves to whether the change was made. `refused` is told why not, in place of a toast. */
export async function change<Route extends keyof Posts>(
  route: Route,
  body: Body<Route>,
  refused?: (error: Refused) => void,
): Promise<boolean> {
  return (await outcomeOf(route, body, refused)) !== undefined;
}

/** As `change`, for a caller that wants the answer. */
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

/** An overlay that is up stays until what the change made stale has been read again, so it never uncovers old rows. */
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

/** An answer can overtake the rows that it changed. Its own row is the last of those. */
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
