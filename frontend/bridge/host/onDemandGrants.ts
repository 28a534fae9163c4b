/** What is on demand is hidden from a session, and lent to it for the length of one call. */
import type { Agent } from "./adapter/types";

type Kind = "tool" | "skill";

export class OnDemandGrants {
  private readonly open = new Set<{ agent: Agent; kind: Kind; name: string }>();
  private readonly listeners = new Set<(agent: Agent, kind: Kind) => void>();

  has(agent: Agent, kind: Kind, name: string): boolean {
    return [...this.open].some((loan) => loan.agent === agent && loan.kind === kind && loan.name === name);
  }

  /** A listener must have applied the change by the time that it returns. */
  onChange(listener: (agent: Agent, kind: Kind) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async during<Result>(agent: Agent, kind: Kind, name: string, work: () => Promise<Result>): Promise<Result> {
    const loan = { agent, kind, name };
    const tell = () => {
      for (const listener of this.listeners) listener(agent, kind);
    };
    this.open.add(loan);
    try {
      tell();
      return await work();
    } finally {
      this.open.delete(loan);
      tell();
    }
  }
}
