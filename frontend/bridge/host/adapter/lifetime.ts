/** Ties work to the time for which a part of the bridge is loaded. */
import type { Context } from "./types";

export type Dispose = () => unknown;

/** A part is unloaded with the bridge, or earlier if a service that it needs goes away. */
export interface Lifetime {
  /** Calls `start` now, and the function that it returns when this part is unloaded. */
  whileLoaded(start: () => Dispose): void;
  onUnload(cleanUp: Dispose): void;
}

export function lifetimeOf(ctx: Context): Lifetime {
  return {
    whileLoaded: (start) => void ctx.effect(start),
    onUnload: (cleanUp) => void ctx.effect(() => cleanUp),
  };
}
