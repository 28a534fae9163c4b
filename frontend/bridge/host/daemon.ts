/** Presents the daemon to the rest of the bridge as a plan that changes, and answers to questions. */
import type * as wire from "../../src/wire/schema";
import { Connection, type ConnectionListener } from "./connection";
import type { Home } from "./home";
import { PlanTables, TABLES } from "./plan";
import { reasonOf, safely, warn } from "./safely";
import { withTimeout } from "./waiting";

/** A session waits at most this long for a daemon that is starting, restarting or hung. */
const DEFAULT_TIMEOUT_MS = 5000;
/** A harness's first request waits at most this long for servers whose tools have never been listed. */
const FIRST_LISTING_MS = 15_000;
/** Applies to questions that the daemon already bounds by a server's timeouts. */
export const LONG_TIMEOUT_MS = 600_000;
const UNREACHABLE = "dsh-loadout is not running. Start it with `dsh-loadout serve`.";

type WithoutCall<Message> = Message extends unknown ? Omit<Message, "call"> : never;
type Question = WithoutCall<wire.BridgeProtocol["question"]>;
type Statement = Exclude<wire.BridgeProtocol["fromBridge"], wire.BridgeProtocol["question"]>;
type Handler<Request extends wire.RunTool | wire.Complete | wire.AskSandbox> = (
  request: Request,
  signal: AbortSignal,
) => Promise<wire.BridgeAnswers[Request["type"]]>;
type PlanListener = (changed: Set<string>) => unknown;

export class Daemon implements ConnectionListener {
  readonly plan: PlanTables;
  /** Carries out a call that the daemon asks us to make. */
  onRunTool: Handler<wire.RunTool> = async () => null;
  /** Carries out the daemon's request to the default model. */
  onComplete: Handler<wire.Complete> = async () => ({ error: "it has none" });
  /** Tells the daemon how to confine a hook or a server. */
  onSandbox: Handler<wire.AskSandbox> = async () => ({ error: "the harness is still starting" });
  hasConnected = false;
  private current: { socket: WebSocket; url: string } | undefined;
  private readonly connection: Connection;
  private readonly listeners = new Set<PlanListener>();
  private readonly awaitedAnswers = new Map<number, (reply: wire.Answer | undefined) => void>();
  private readonly runningRequests = new Map<number, AbortController>();
  private lastCall = 0;
  /** Resolves with the first plan of a connection, or when it is clear that none is coming. */
  private planArrival = Promise.withResolvers<void>();
  /** Listeners hear of changes one at a time, in order. */
  private applying: Promise<unknown> = Promise.resolve();
  private startup: Promise<unknown> | undefined;
  private firstPlan: Promise<unknown> | undefined;

  constructor(
    home: Home,
    startCommand: string[],
    private readonly hello: wire.Hello,
  ) {
    this.plan = new PlanTables(home.hiddenSkills());
    this.connection = new Connection(home, startCommand, this);
  }

  start(): () => void {
    safely("reach the daemon", () => this.connection.run());
    return () => this.connection.end();
  }

  get isConnected(): boolean {
    return this.current !== undefined;
  }

  /** Waits for a daemon that is starting. All callers share one wait, so a harness is held up only once. */
  waitForStartup(): Promise<unknown> {
    this.startup ??= this.waitForAddress();
    return this.startup;
  }

  /** Holds up a harness's first request until there is a plan. Later requests go by the last plan, and do not wait. */
  waitForFirstPlan(): Promise<unknown> {
    this.firstPlan ??= this.waitForStartup().then(async () => {
      const listed = Promise.withResolvers<void>();
      const isPending = () => this.current && [...this.plan.servers.values()].some((server) => server.pending);
      const stop = this.follow(() => isPending() || listed.resolve());
      await withTimeout(
        FIRST_LISTING_MS,
        listed.promise.then(() => this.applying),
      );
      stop();
    });
    return this.firstPlan;
  }

  /** Returns where the daemon listens, after waiting for one that is on its way. */
  async waitForAddress(): Promise<string | undefined> {
    if (!this.connection.isAutostartOff) await withTimeout(DEFAULT_TIMEOUT_MS, this.planArrival.promise);
    return this.current?.url;
  }

  /** Tells `listener` which tables changed, at first all of them. A new connection also changes "connection". */
  follow(listener: PlanListener): () => void {
    this.listeners.add(listener);
    this.notify([listener], new Set(TABLES));
    return () => this.listeners.delete(listener);
  }

  /** Asks the daemon a question. A rejection's message is a sentence that is fit for the user and the model. */
  async ask<Asked extends Question>(
    question: Asked,
    timeoutMs = DEFAULT_TIMEOUT_MS,
    signal?: AbortSignal,
  ): Promise<wire.DaemonAnswers[Asked["type"]]> {
    if (!this.current && !(await this.waitForAddress())) throw new Error(UNREACHABLE);
    signal?.throwIfAborted();
    const call = ++this.lastCall;
    const answer = new Promise<wire.Answer | undefined>((resolve) => this.awaitedAnswers.set(call, resolve));
    const abandon = () => this.awaitedAnswers.get(call)?.(undefined);
    signal?.addEventListener("abort", abandon);
    this.current?.socket.send(JSON.stringify({ ...question, call }));
    const reply = await withTimeout(timeoutMs, answer);
    signal?.removeEventListener("abort", abandon);
    this.awaitedAnswers.delete(call);
    if (!reply) this.send({ type: "cancel", call });
    signal?.throwIfAborted();
    if (reply && !reply.problem) return reply.value as wire.DaemonAnswers[Asked["type"]];
    const { problem } = reply ?? {};
    throw new Error(problem ? `${problem.location}: ${problem.message} ${problem.hint}` : UNREACHABLE);
  }

  send(message: Statement): void {
    this.current?.socket.send(JSON.stringify(message));
  }

  opened(socket: WebSocket, url: string): void {
    this.current = { socket, url };
    this.hasConnected = true;
    this.expectNewPlan();
    this.send(this.hello);
  }

  received(data: unknown): void {
    safely("use a message from the daemon", async () => {
      const message: wire.BridgeProtocol["toBridge"] = JSON.parse(String(data));
      if (message.type === "plan") {
        const changed = this.plan.apply(message);
        if (message.snapshot) changed.add("connection");
        this.notify([...this.listeners], changed);
        this.planArrival.resolve();
        await this.applying;
        this.send({ type: "applied", revision: message.revision });
      } else if (message.type === "answer") {
        this.awaitedAnswers.get(message.call)?.(message);
      } else if (message.type === "run-tool" || message.type === "complete" || message.type === "sandbox") {
        const controller = new AbortController();
        this.runningRequests.set(message.call, controller);
        const work = this.carryOut(message, controller.signal);
        const value = await work.finally(() => this.runningRequests.delete(message.call));
        this.send({ type: "answer", call: message.call, value, problem: null });
      } else if (message.type === "cancel") {
        this.runningRequests.get(message.call)?.abort();
      } else if (message.type === "bye" && message.reason === "protocol") {
        warn("the daemon is of another release. Restart the harness to use it.");
        this.connection.markIncompatible();
        this.planArrival.resolve();
      } else if (message.type === "bye") {
        this.connection.isAutostartOff = true;
      }
    });
  }

  closed(): void {
    if (!this.current) return;
    this.current = undefined;
    this.expectNewPlan();
    for (const answer of this.awaitedAnswers.values()) answer(undefined);
  }

  unavailable(): void {
    this.planArrival.resolve();
  }

  private carryOut(request: wire.RunTool | wire.Complete | wire.AskSandbox, signal: AbortSignal): Promise<unknown> {
    if (request.type === "sandbox") return this.onSandbox(request, signal);
    return request.type === "complete" ? this.onComplete(request, signal) : this.onRunTool(request, signal);
  }

  private notify(listeners: PlanListener[], changed: Set<string>): void {
    for (const listener of listeners) {
      this.applying = this.applying
        .then(() => this.listeners.has(listener) && listener(changed))
        .catch((error) => warn(`could not apply the plan: ${reasonOf(error)}`));
    }
  }

  /** Starts the wait for a new plan. Whoever is already waiting goes on waiting, for that plan. */
  private expectNewPlan(): void {
    const waiting = this.planArrival;
    this.planArrival = Promise.withResolvers();
    waiting.resolve(this.planArrival.promise);
  }
}
