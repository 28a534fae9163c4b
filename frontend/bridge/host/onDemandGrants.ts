/** Grants a session an on-demand tool or skill for the length of one call. At other times it is hidden. */
import type { Session } from "./adapter";

type Kind = "tool" | "skill";
type GrantListener = (session: Session, kind: Kind) => void;

export class OnDemandGrants {
  private readonly active = new Set<{ session: Session; kind: Kind; name: string }>();
  private readonly listeners = new Set<GrantListener>();

  has(session: Session, kind: Kind, name: string): boolean {
    return [...this.active].some((grant) => grant.session === session && grant.kind === kind && grant.name === name);
  }

  /** Calls `listener` as a grant begins and ends. It must have applied the change by the time that it returns. */
  onChange(listener: GrantListener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async withGrant<Result>(session: Session, kind: Kind, name: string, work: () => Promise<Result>): Promise<Result> {
    const grant = { session, kind, name };
    const notify = () => {
      for (const listener of this.listeners) listener(session, kind);
    };
    this.active.add(grant);
    try {
      notify();
      return await work();
    } finally {
      this.active.delete(grant);
      notify();
    }
  }
}
