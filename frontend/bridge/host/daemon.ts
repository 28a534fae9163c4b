/** The daemon as the rest of the bridge sees it: a plan that changes, and answers to questions. */
import type * as wire from "../../src/wire/schema";
import { Connection, type ConnectionListener } from "./connection";
import type { Home } from "./home";
import { TABLES, Tables } from "./plan";
import { reasonOf, safely, warn } from "./safely";
import { within } from "./waiting";

/** The most that a session waits for a daemon that is starting, restarting or hung. */
const PATIENCE_MS = 5000;
/** The most that a harness's first request waits for servers whose tools have never been listed. */
const FIRST_LISTING_MS = 15_000;
/** For what the daemon bounds by a server's own timeouts. */
export const SLOW_MS = 600_000;
const UNREACHABLE = "dsh-loadout is not running. Start it with `dsh-loadout serve`.";

type WithoutCall<Message> = Message extends unknown ? Omit<Message, "call"> : never;
type Question = WithoutCall<wire.BridgeProtocol["question"]>;
type Statement = Exclude<wire.BridgeProtocol["fromBridge"], wire.BridgeProtocol["question"]>;
type Handler<Request extends wire.RunTool | wire.Complete> = (
  request: Request,
  signal: AbortSignal,
) => Promise<wire.BridgeAnswers[Request["type"]]>;
type Listener = (changed: Set<string>) => unknown;

export class Daemon implements ConnectionListener {
  readonly plan: Tables;
  /** Carries out a call that the daemon asks us to make. */
  runTool: Handler<wire.RunTool> = async () => null;
  complete: Handler<wire.Complete> = async () => ({ error: "it has none" });
  hasConnected = false;
  private link: { socket: WebSocket; url: string } | undefined;
  private readonly connection: Connection;
  private readonly listeners = new Set<Listener>();
  private readonly calls = new Map<number, (reply: wire.Answer | undefined) => void>();
  private readonly running = new Map<number, AbortController>();
  private lastCall = 0;
  /** Resolves with the first plan of a connection, or when it is clear that none is coming. */
  private arrival = Promise.withResolvers<void>();
  /** Listeners hear of changes one at a time, in order. */
  private applying: Promise<unknown> = Promise.resolve();
  private firstContact: Promise<unknown> | undefined;
  private firstPlan: Promise<unknown> | undefined;

  constructor(
    home: Home,
    command: string[],
    private readonly hello: wire.Hello,
  ) {
    this.plan = new Tables(home.hidden());
    this.connection = new Connection(home, command, this);
  }

  start(): () => void {
    safely("reach the daemon", () => this.connection.run());
    return () => this.connection.end();
  }

  get isConnected(): boolean {
    return this.link !== undefined;
  }

  /** A harness waits for a daemon that is starting once, however many things want it. */
  greeted(): Promise<unknown> {
    this.firstContact ??= this.address();
    return this.firstContact;
  }

  /** A harness's first request waits for the plan. No later one does: it has the last plan to go by. */
  ready(): Promise<unknown> {
    this.firstPlan ??= this.greeted().then(async () => {
      const listed = Promise.withResolvers<void>();
      const isPending = () => this.link && [...this.plan.servers.values()].some((server) => server.pending);
      const stop = this.follow(() => isPending() || listed.resolve());
      await within(
        FIRST_LISTING_MS,
        listed.promise.then(() => this.applying),
      );
      stop();
    });
    return this.firstPlan;
  }

  /** Where the daemon listens, after waiting for one that is on its way. */
  async address(): Promise<string | undefined> {
    if (!this.connection.isAutostartOff) await within(PATIENCE_MS, this.arrival.promise);
    return this.link?.url;
  }

  /** `listener` is told which tables changed, at first all of them. A new connection also changes "connection". */
  follow(listener: Listener): () => void {
    this.listeners.add(listener);
    this.tell([listener], new Set(TABLES));
    return () => this.listeners.delete(listener);
  }

  /** Rejects with a sentence that is fit for the user and the model. */
  async ask<Asked extends Question>(
    question: Asked,
    milliseconds = PATIENCE_MS,
    signal?: AbortSignal,
  ): Promise<wire.DaemonAnswers[Asked["type"]]> {
    if (!this.link && !(await this.address())) throw new Error(UNREACHABLE);
    signal?.throwIfAborted();
    const call = ++this.lastCall;
    const answer = new Promise<wire.Answer | undefined>((resolve) => this.calls.set(call, resolve));
    const abandon = () => this.calls.get(call)?.(undefined);
    signal?.addEventListener("abort", abandon);
    this.link?.socket.send(JSON.stringify({ ...question, call }));
    const reply = await within(milliseconds, answer);
    signal?.removeEventListener("abort", abandon);
    this.calls.delete(call);
    if (!reply) this.send({ type: "cancel", call });
    signal?.throwIfAborted();
    if (reply && !reply.problem) return reply.value as wire.DaemonAnswers[Asked["type"]];
    const { problem } = reply ?? {};
    throw new Error(problem ? `${problem.location}: ${problem.message} ${problem.hint}` : UNREACHABLE);
  }

  send(message: Statement): void {
    this.link?.socket.send(JSON.stringify(message));
  }

  opened(socket: WebSocket, url: string): void {
    this.link = { socket, url };
    this.hasConnected = true;
    this.awaitPlan();
    this.send(this.hello);
  }

  received(data: unknown): void {
    safely("use a message from the daemon", async () => {
      const message: wire.BridgeProtocol["toBridge"] = JSON.parse(String(data));
      if (message.type === "plan") {
        const changed = this.plan.apply(message);
        if (message.snapshot) changed.add("connection");
        this.tell([...this.listeners], changed);
        this.arrival.resolve();
        await this.applying;
        this.send({ type: "applied", revision: message.revision });
      } else if (message.type === "answer") {
        this.calls.get(message.call)?.(message);
      } else if (message.type === "run-tool" || message.type === "complete") {
        const controller = new AbortController();
        this.running.set(message.call, controller);
        const { signal } = controller;
        const work = message.type === "complete" ? this.complete(message, signal) : this.runTool(message, signal);
        const value = await work.finally(() => this.running.delete(message.call));
        this.send({ type: "answer", call: message.call, value, problem: null });
      } else if (message.type === "cancel") {
        this.running.get(message.call)?.abort();
      } else if (message.type === "bye" && message.reason === "protocol") {
        warn("the daemon is of another release. Restart the harness to use it.");
        this.connection.markIncompatible();
        this.arrival.resolve();
      } else if (message.type === "bye") {
        this.connection.isAutostartOff = true;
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

  private tell(listeners: Listener[], changed: Set<string>): void {
    for (const listener of listeners) {
      this.applying = this.applying
        .then(() => this.listeners.has(listener) && listener(changed))
        .catch((error) => warn(`could not apply the plan: ${reasonOf(error)}`));
    }
  }

  /** Those who are waiting already go on waiting, for the next plan. */
  private awaitPlan(): void {
    const waiting = this.arrival;
    this.arrival = Promise.withResolvers();
    waiting.resolve(this.arrival.promise);
  }
}
