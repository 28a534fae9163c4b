/** The daemon as the rest of the bridge sees it: a plan that changes, and texts on request. */
import type { Applied, Bye, Hello, Natives, Plan, Render, Rendered } from "../../src/wire/schema";
import { Dialer, type Line } from "./dialer";
import type { Home } from "./home";
import { Tables } from "./plan";
import { safely, warn } from "./safely";

/** The most that a session waits for a daemon that is starting, restarting or hung. */
const PATIENCE_MS = 5000;
const UNREACHABLE = "dsh-loadout is not running. Start it with `dsh-loadout serve`.";

export class Daemon implements Line {
  readonly plan: Tables;
  private link: { socket: WebSocket; url: string } | undefined;
  private readonly dialer: Dialer;
  private readonly listeners = new Set<(changed: Set<string>) => void>();
  private readonly calls = new Map<number, (reply: Rendered | undefined) => void>();
  private lastCall = 0;
  /** Resolves with the first plan of a connection, or when it is clear that none is coming. */
  private arrival = Promise.withResolvers<void>();
  private firstPlan: Promise<unknown> | undefined;

  constructor(
    home: Home,
    command: string[],
    private readonly hello: Hello,
  ) {
    this.plan = new Tables(home.hidden());
    this.dialer = new Dialer(home, command, this);
  }

  start(): () => void {
    safely("reach the daemon", () => this.dialer.run());
    return () => this.dialer.end();
  }

  /** A harness's first request waits for the plan. No later one does: it has the last plan to go by. */
  ready(): Promise<unknown> {
    this.firstPlan ??= this.address();
    return this.firstPlan;
  }

  /** Where the daemon listens, after waiting for one that is on its way. */
  async address(): Promise<string | undefined> {
    if (!this.dialer.leaveDown) await within(PATIENCE_MS, this.arrival.promise);
    return this.link?.url;
  }

  /** `listener` is told which tables changed. A new connection changes all of them. */
  follow(listener: (changed: Set<string>) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async render(id: string, cwd: string | undefined, input: string | null): Promise<string> {
    if (!(await this.address())) throw new Error(UNREACHABLE);
    const call = ++this.lastCall;
    const answer = new Promise<Rendered | undefined>((resolve) => this.calls.set(call, resolve));
    this.send({ type: "render", call, id, cwd: cwd ?? null, input });
    const reply = await within(PATIENCE_MS, answer);
    this.calls.delete(call);
    if (typeof reply?.text === "string") return reply.text;
    throw new Error(reply?.problem ? `${reply.problem.location}: ${reply.problem.message}` : UNREACHABLE);
  }

  send(message: Hello | Applied | Natives | Render): void {
    this.link?.socket.send(JSON.stringify(message));
  }

  opened(socket: WebSocket, url: string): void {
    this.link = { socket, url };
    this.awaitPlan();
    this.send(this.hello);
  }

  received(data: unknown): void {
    safely("use a message from the daemon", () => {
      const message: Plan | Rendered | Bye = JSON.parse(String(data));
      if (message.type === "plan") {
        const changed = this.plan.apply(message);
        if (message.snapshot) changed.add("connection");
        for (const listener of this.listeners) safely("apply the plan", () => listener(changed));
        this.arrival.resolve();
        this.send({ type: "applied", revision: message.revision });
      } else if (message.type === "rendered") {
        this.calls.get(message.call)?.(message);
      } else if (message.type === "bye" && message.reason === "protocol") {
        warn("the daemon is of another release. Restart the harness to use it.");
        this.dialer.shun();
        this.arrival.resolve();
      } else if (message.type === "bye") {
        this.dialer.leaveDown = true;
      }
    });
  }

  closed(): void {
    if (!this.link) return;
    this.link = undefined;
    this.awaitPlan();
    for (const answer of this.calls.values()) answer(undefined);
  }

  unavailable(): void {
    this.arrival.resolve();
  }

  /** Those who are waiting already go on waiting, for the next plan. */
  private awaitPlan(): void {
    const waiting = this.arrival;
    this.arrival = Promise.withResolvers();
    waiting.resolve(this.arrival.promise);
  }
}

async function within<Result>(milliseconds: number, work: Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds);
  });
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}
