/** Tells a stalled daemon from a slow answer, by asking for a sign of life for as long as anyone waits on it. */

const BEAT_MS = 1000;
/** Beats are counted in place of time, so a harness that was itself held up does not blame the daemon. */
const MISSED_BEATS = 8;

export class Heartbeat {
  private readonly waiters = new Set<() => void>();
  private timer: NodeJS.Timeout | undefined;
  private unanswered = 0;

  constructor(private readonly sendBeat: () => void) {}

  /** Stays true until the daemon next says anything, as it does when it goes on and finds our beats. */
  get isStalled(): boolean {
    return this.unanswered >= MISSED_BEATS;
  }

  /** Calls `onStall` if the daemon stalls before the returned function is called. */
  watch(onStall: () => void): () => void {
    this.waiters.add(onStall);
    this.timer ??= setInterval(() => this.beat(), BEAT_MS).unref();
    return () => this.waiters.delete(onStall);
  }

  /** Notes a sign of life, or the end of the connection. */
  reset(): void {
    this.unanswered = 0;
  }

  private beat(): void {
    // A beat that is still unanswered is followed up, so that short waits add up to finding a stall.
    if (this.isStalled || (this.waiters.size === 0 && this.unanswered === 0)) {
      clearInterval(this.timer);
      this.timer = undefined;
    } else {
      this.unanswered++;
      this.sendBeat();
    }
    if (this.isStalled) for (const onStall of [...this.waiters]) onStall();
  }
}
