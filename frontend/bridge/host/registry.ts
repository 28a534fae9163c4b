/** Keeps a set of registrations in step with what is wanted, touching only those that differ. */
import type { Dispose } from "./harness";
import { safely } from "./safely";

/** `terms` is all that the registration depends on, as JSON. `register` may decline by returning nothing. */
export interface Wanted {
  terms: unknown;
  register(): Dispose | undefined;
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
      if (next && (next.terms === terms || JSON.stringify(next.terms) === JSON.stringify(terms))) continue;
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
