/** Keeps a set of registrations in step with what is wanted, touching only those that differ. */
import type { Agent, Context, Dispose } from "./adapter/types";
import { safely } from "./safely";

/** `terms` is all that the registration depends on, as JSON. `register` may decline by returning nothing. */
export interface Wanted {
  terms: unknown;
  register(): Dispose | undefined;
}

function isSame(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

export class Registry {
  private readonly held = new Map<string, { terms: unknown; dispose: Dispose }>();

  has(key: string): boolean {
    return this.held.has(key);
  }

  /** Returns whether anything changed. One that cannot be registered is tried again next time. */
  update(wanted: Map<string, Wanted>): boolean {
    let hasChanged = false;
    for (const [key, { terms, dispose }] of this.held) {
      const next = wanted.get(key);
      if (next && isSame(next.terms, terms)) continue;
      this.held.delete(key);
      safely(`withdraw ${key}`, dispose);
      hasChanged = true;
    }
    for (const [key, { terms, register }] of wanted) {
      if (this.held.has(key)) continue;
      safely(`register ${key}`, () => {
        const dispose = register();
        if (dispose) this.held.set(key, { terms, dispose });
        hasChanged ||= dispose !== undefined;
      });
    }
    return hasChanged;
  }
}

/** A registry for each session. What is registered through an agent's context would otherwise outlive the bridge. */
export class Registries {
  private readonly held = new Map<Agent, Registry>();

  constructor(ctx: Context) {
    ctx.on("agent/disposed", ({ agent }) => void this.held.delete(agent));
    ctx.effect(() => () => {
      for (const registry of this.held.values()) registry.update(new Map());
    });
  }

  of(agent: Agent): Registry {
    const registry = this.held.get(agent) ?? new Registry();
    this.held.set(agent, registry);
    return registry;
  }
}
