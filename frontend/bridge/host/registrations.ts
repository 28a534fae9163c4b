/** Keeps a set of registrations in step with what is wanted, touching only those that differ. */
import type { CatalogHost, Dispose, Session, ToolHost } from "./adapter";
import { safely } from "./safely";

export interface Registration {
  /** Holds all that the registration depends on, as JSON. It is made again when this changes. */
  inputs: unknown;
  /** Makes the registration, or declines by returning nothing. */
  register(): Dispose | undefined;
}

function isSame(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

export class Registry {
  private readonly active = new Map<string, { inputs: unknown; dispose: Dispose }>();

  has(key: string): boolean {
    return this.active.has(key);
  }

  /** Returns whether anything changed. A registration that fails or declines is tried again next time. */
  update(wanted: Map<string, Registration>): boolean {
    let hasChanged = false;
    for (const [key, { inputs, dispose }] of this.active) {
      const next = wanted.get(key);
      if (next && isSame(next.inputs, inputs)) continue;
      this.active.delete(key);
      safely(`withdraw ${key}`, dispose);
      hasChanged = true;
    }
    for (const [key, { inputs, register }] of wanted) {
      if (this.active.has(key)) continue;
      safely(`register ${key}`, () => {
        const dispose = register();
        if (dispose) this.active.set(key, { inputs, dispose });
        hasChanged ||= dispose !== undefined;
      });
    }
    return hasChanged;
  }
}

/** Keeps a registry for each session, and empties them on unload. Their entries would otherwise outlive the bridge. */
export class SessionRegistries {
  private readonly registries = new Map<Session, Registry>();

  constructor(host: CatalogHost | ToolHost) {
    host.sessionEvents.onEnd((session) => this.registries.delete(session));
    host.onUnload(() => {
      for (const registry of this.registries.values()) registry.update(new Map());
    });
  }

  of(session: Session): Registry {
    const registry = this.registries.get(session) ?? new Registry();
    this.registries.set(session, registry);
    return registry;
  }
}
