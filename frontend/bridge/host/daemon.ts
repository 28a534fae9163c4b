/** Presents the daemon to the rest of the bridge as a plan that changes, and answers to questions. */
import type * as wire from "../../src/wire/schema";
import { MESSAGE_BYTES } from "../../src/wire/tables";
import { Connection, type ConnectionListener } from "./connection";
import { Heartbeat } from "./heartbeat";
import type { Home } from "./home";
import { PlanTables, TABLES } from "./plan";
import { reasonOf, safely, warn } from "./safely";
import { withTimeout } from "./waiting";
import { DAEMON, locatedProblem, WordedError } from "./words";

/** A session waits at most this long for a daemon that is starting, restarting or hung. */
const DEFAULT_TIMEOUT_MS = 5000;
/** A harness's first request waits at most this long for servers whose tools have never been listed. */
const FIRST_LISTING_MS = 15_000;
/** A listener that is stuck holds up the others, and later plans, at most this long. */
const APPLYING_MS = 30_000;
/** Applies to questions that the daemon already bounds by a server's timeouts. */
export const LONG_TIMEOUT_MS = 600_000;
const TOO_LARGE = DAEMON.tooLarge(MESSAGE_BYTES / 2 ** 20);

type WithoutCall<Message> = Message extends unknown ? Omit<Message, "call"> : never;
type Question = WithoutCall<wire.BridgeProtocol["question"]>;
type Statement = Exclude<wire.BridgeProtocol["fromBridge"], wire.BridgeProtocol["question"]>;
type Handler<Request extends wire.RunTool | wire.Complete | wire.AskSandbox> = (
  request: Request,
  signal: AbortSignal,
) => Promise<wire.BridgeAnswers[Request["type"]]>;
type PlanListener = (changed: Set<string>) => unknown;

/** Says that a question was sent and got no answer, so what it asked for may have been done. */
export class CutShort extends WordedError {}

export class Daemon implements ConnectionListener {
  readonly plan: PlanTables;
  /** Carries out a call that the daemon asks us to make. */
  onRunTool: Handler<wire.RunTool> = async () => null;
  /** Carries out the daemon's request to the default model. */
  onComplete: Handler<wire.Complete> = async () => ({ error: "it has none" });
  /** Tells the daemon how to confine a hook or a server. */
  onSandbox: Handler<wire.AskSandbox> = async () => ({ error: "the harness is still starting" });
  /** Takes news of a hook that its session did not wait for. */
  onLateOutcome: (news: wire.LateOutcome) => void = () => {};
  hasConnected = false;
  readonly heartbeat = new Heartbeat(() => this.send({ type: "heartbeat" }));
  private current: { socket: WebSocket; url: string } | undefined;
  private readonly connection: Connection;
  private readonly listeners = new Set<PlanListener>();
  private readonly awaitedAnswers = new Map<number, (reply: wire.Answer | "ended" | undefined) => void>();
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

  /** Returns where the daemon listens, after waiting for one that is on its way. A stalled one has no address. */
  async waitForAddress(): Promise<string | undefined> {
    const arrival = this.planArrival;
    if (!this.connection.isAutostartOff) {
      await withTimeout(DEFAULT_TIMEOUT_MS, arrival.promise);
      // One wait in vain is enough: until the connection changes, later callers fail at once.
      arrival.resolve();
    }
    return this.heartbeat.isStalled ? undefined : this.current?.url;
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
    if (!this.current && !(await this.waitForAddress())) throw new WordedError(DAEMON.down);
    if (this.heartbeat.isStalled) throw new WordedError(DAEMON.stalled);
    signal?.throwIfAborted();
    const call = ++this.lastCall;
    if (!this.trySend({ ...question, call })) throw new WordedError(TOO_LARGE);
    const answer = new Promise<wire.Answer | "ended" | undefined>((resolve) => this.awaitedAnswers.set(call, resolve));
    const abandon = () => this.awaitedAnswers.get(call)?.(undefined);
    const stopWatching = this.heartbeat.watch(abandon);
    signal?.addEventListener("abort", abandon);
    const reply = await withTimeout(timeoutMs, answer);
    signal?.removeEventListener("abort", abandon);
    stopWatching();
    this.awaitedAnswers.delete(call);
    if (!reply) this.send({ type: "cancel", call });
    signal?.throwIfAborted();
    if (!reply || reply === "ended") throw new CutShort(reply ? DAEMON.endedMeanwhile : DAEMON.stalledMeanwhile);
    if (reply.problem) throw new WordedError(locatedProblem(reply.problem));
    return reply.value as wire.DaemonAnswers[Asked["type"]];
  }

  send(message: Statement): void {
    if (!this.trySend(message)) warn(`could not send a report of type ${message.type}: ${TOO_LARGE.en}`);
  }

  opened(socket: WebSocket, url: string): void {
    this.current = { socket, url };
    this.hasConnected = true;
    this.expectNewPlan();
    this.send(this.hello);
  }

  received(data: unknown): void {
    this.heartbeat.reset();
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
        await this.answer(message);
      } else if (message.type === "late-outcome") {
        this.onLateOutcome(message);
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
    this.heartbeat.reset();
    this.expectNewPlan();
    for (const answer of this.awaitedAnswers.values()) answer("ended");
    for (const request of this.runningRequests.values()) request.abort();
    this.runningRequests.clear();
  }

  unavailable(): void {
    this.planArrival.resolve();
  }

  /** Returns false for a message that is too large. The daemon would close the socket, and fail every call on it. */
  private trySend(message: object): boolean {
    const text = JSON.stringify(message);
    if (Buffer.byteLength(text) > MESSAGE_BYTES) return false;
    this.current?.socket.send(text);
    return true;
  }

  /** Answers a request of the daemon's, also when carrying it out fails. */
  private async answer(request: wire.RunTool | wire.Complete | wire.AskSandbox): Promise<void> {
    const { call, type } = request;
    const [asker, controller] = [this.current, new AbortController()];
    const failure = (text: string) =>
      type === "run-tool" ? { isError: true, content: [{ type: "text", text }] } : { error: text };
    this.runningRequests.set(call, controller);
    const value = await this.carryOut(request, controller.signal).catch((error) => failure(reasonOf(error)));
    // The next daemon numbers its own requests from the start.
    if (asker !== this.current) return;
    this.runningRequests.delete(call);
    if (!this.trySend({ type: "answer", call, value, problem: null }))
      this.send({
        type: "answer",
        call,
        value: failure(`The call ran, and gave a result. ${TOO_LARGE.en}`),
        problem: null,
      });
  }

  private carryOut(request: wire.RunTool | wire.Complete | wire.AskSandbox, signal: AbortSignal): Promise<unknown> {
    if (request.type === "sandbox") return this.onSandbox(request, signal);
    return request.type === "complete" ? this.onComplete(request, signal) : this.onRunTool(request, signal);
  }

  private notify(listeners: PlanListener[], changed: Set<string>): void {
    for (const listener of listeners) {
      this.applying = this.applying
        .then(() => this.listeners.has(listener) && withTimeout(APPLYING_MS, Promise.resolve(listener(changed))))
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
