/** Counts work under way, and says when it has lasted long enough to be worth showing. */
import { signal } from "@preact/signals";

export const FEEDBACK_MS = 200;
const OVERDUE_MS = 20_000;

export class Waiting {
  readonly stage = signal<"quiet" | "shown" | "overdue">("quiet");
  private readonly underWay = new Set<Promise<unknown>>();
  private timers: ReturnType<typeof setTimeout>[] = [];

  /** Counts `work` as under way. Overlapping and nested work is one wait, which ends when the last of it settles. */
  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.underWay.size === 0) {
      this.timers = [
        setTimeout(() => this.reach("shown"), FEEDBACK_MS),
        setTimeout(() => this.reach("overdue"), OVERDUE_MS),
      ];
    }
    const result = Promise.resolve().then(work);
    this.underWay.add(result);
    try {
      return await result;
    } finally {
      this.underWay.delete(result);
      if (this.underWay.size === 0) {
        this.timers.forEach(clearTimeout);
        this.reach("quiet");
      }
    }
  }

  /** Returns a way to wait for the work that begins from now on. */
  mark(): () => Promise<void> {
    const earlier = new Set(this.underWay);
    return async () => {
      const later = () => [...this.underWay].filter((work) => !earlier.has(work));
      while (later().length > 0) await Promise.allSettled(later());
    };
  }

  private reach(stage: typeof this.stage.value): void {
    this.stage.value = stage;
  }
}

/** Raises the overlay. */
export const changing = new Waiting();
/** Shows a small card, and blocks nothing. */
export const reading = new Waiting();
