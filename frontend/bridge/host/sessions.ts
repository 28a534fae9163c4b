/** Keeps each live session's view up to date, and tells the daemon of the requests at which it locks or changes. */
import type { AskSessionPlan, Role } from "../../src/wire/schema";
import type { Agent, StepListener, With } from "./adapter/types";
import { isSubagent } from "./agents";
import type { Daemon } from "./daemon";
import type { Home } from "./home";
import { OnDemandGrants } from "./onDemandGrants";
import { reasonOf, safely, warn } from "./safely";
import { EVERYTHING, guessedView, View } from "./view";
import { applyDefaults } from "./workspaceDefaults";

/** A session that has a view to go by waits this long for a daemon that has hung. */
const SHORT_PATIENCE_MS = 1500;

interface Held {
  /** It has no `revision` while it is only our guess. */
  view: View;
  revision: string | null;
  isLocked: boolean;
  isDue: boolean;
  isFirstRequest: boolean;
  /** Its questions are asked one at a time. */
  asking: Promise<unknown>;
}

export class Sessions {
  readonly grants = new OnDemandGrants();
  private readonly held = new Map<Agent, Held>();
  private readonly roles = new Map<string, Role>();
  private readonly listeners = new Set<(agent: Agent, before: View) => void>();

  constructor(
    private readonly ctx: With<"agents">,
    private readonly daemon: Daemon,
    private readonly home: Home,
    /** The scope of a session's agent preset: all that it would have without what is registered for it alone. */
    readonly presetOf: (agent: Agent) => unknown,
  ) {
    const greet = (agent: Agent, moment: AskSessionPlan["moment"]) => this.enter(agent, moment, daemon.greeted());
    for (const agent of ctx.agents.list()) void greet(agent, "other");
    const listen = () =>
      ctx.on("agent/created", ({ agent, source }) =>
        greet(agent, source === "startup" && !agent.session.header.parentSession ? "new" : "other"),
      );
    let stop = listen();
    // We must hear of it last. The first agent preset's listeners would set up a session that a rule has moved on.
    ctx.on("session/created", () => {
      stop();
      stop = listen();
    });
    ctx.on("agent/disposed", ({ agent }) => void this.held.delete(agent));
    // A prompt is also assembled for other ends than a request, and those must lock nothing.
    ctx.on("agent/inbox/claimed", ({ agent, message }) =>
      safely("note a request", () => {
        const held = this.hold(agent);
        held.isDue ||= !held.isLocked || message.source.kind === "user";
      }),
    );
    ctx.on("agent/pre-step", this.reportFirstRequest, { prepend: true });
    ctx.effect(() =>
      daemon.follow(
        (changed) => changed.has("epoch") && Promise.all(this.agents().map((agent) => this.enter(agent, "other"))),
      ),
    );
  }

  agents(): Agent[] {
    return [...this.held.keys()];
  }

  of(agent: Agent | undefined): View {
    return (agent && this.held.get(agent)?.view) ?? EVERYTHING;
  }

  /** Its limits then hold even if the daemon goes away before the child asks. */
  cast(child: string, role: Role): void {
    this.roles.set(child, role);
  }

  onChange(listener: (agent: Agent, before: View) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Every request waits for this. It never rejects. */
  async ready(agent: Agent | undefined): Promise<void> {
    await this.daemon.ready();
    if (!agent) return;
    const held = this.hold(agent);
    if (held.isDue) {
      held.isDue = false;
      void this.enter(agent, "request");
    }
    await held.asking;
  }

  private hold(agent: Agent): Held {
    const held = this.held.get(agent) ?? {
      view: EVERYTHING,
      revision: null,
      isLocked: false,
      isDue: false,
      isFirstRequest: false,
      asking: Promise.resolve(),
    };
    this.held.set(agent, held);
    return held;
  }

  private enter(agent: Agent, moment: AskSessionPlan["moment"], after?: Promise<unknown>): Promise<unknown> {
    const held = this.hold(agent);
    held.asking = Promise.all([held.asking, after])
      .then(() => this.ask(agent, held, moment))
      .catch(async () => {
        if (held.revision === null) this.show(agent, held, this.guess(agent));
        const defaults = moment === "new" && this.home.defaults(agent.session.header.cwd ?? process.cwd());
        for (const [name, reason] of Object.entries(defaults ? await applyDefaults(this.ctx, agent, defaults) : {}))
          warn(`the workspace's default ${name} could not be applied: ${reason}`);
      })
      .catch((error) => warn(`could not prepare a session: ${reasonOf(error)}`));
    return held.asking;
  }

  private async ask(agent: Agent, held: Held, moment: AskSessionPlan["moment"]): Promise<void> {
    const { daemon } = this;
    // Only a session with nothing to go by waits for a daemon that is restarting.
    if (!daemon.isConnected && (held.revision !== null || !daemon.hasConnected))
      throw new Error("the daemon is not running");
    const { cwd = process.cwd(), parentSession = null } = agent.session.header;
    const question = { session: agent.id, cwd, moment, parent: parentSession, isSubagent: isSubagent(agent) };
    const isHurried = held.revision !== null && (held.isLocked || moment === "other");
    const answer = await daemon.ask(
      { type: "enter", ...question, revision: held.revision },
      isHurried ? SHORT_PATIENCE_MS : undefined,
    );
    const { plan, revision, defaults, isFirst } = answer;
    if (plan) this.show(agent, held, new View(plan));
    held.revision = revision;
    held.isLocked ||= moment === "request";
    held.isFirstRequest ||= isFirst;
    if (defaults)
      daemon.send({ type: "defaulted", rule: defaults.rule, failures: await applyDefaults(this.ctx, agent, defaults) });
  }

  /** Without the daemon, what may have been off stays off. */
  private guess(agent: Agent): View {
    const { cwd = process.cwd(), parentSession } = agent.session.header;
    const parent = this.agents().find(({ id }) => id === parentSession);
    const role = this.roles.get(agent.id);
    if (parent && !role) return this.of(parent);
    return guessedView(this.home.mayBeNarrowed([agent.id, parentSession ?? agent.id], cwd), this.home.guarded(), role);
  }

  private show(agent: Agent, held: Held, view: View): void {
    const before = held.view;
    held.view = view;
    if (view === before || !this.held.has(agent)) return;
    if (view.notice && view.notice !== before.notice) warn(view.notice);
    for (const listener of this.listeners) safely("apply a session's plan", () => listener(agent, before));
  }

  private readonly reportFirstRequest: StepListener = async ({ agent }, next) => {
    const step = await next();
    const held = this.held.get(agent);
    if (step.kind !== "enter" || !held?.isFirstRequest) return step;
    held.isFirstRequest = false;
    safely("report a first request", () => {
      const skills = step.messages.flatMap(({ source }) => (source.kind === "skill-catalog" && source.entries) || []);
      const tools =
        this.ctx
          .get("tools")
          ?.schemas(agent)
          .filter(({ name }) => name.startsWith("mcp__")) ?? [];
      const namesOf = (items: { name: string }[]) => items.map(({ name }) => name);
      this.daemon.send({ type: "first-request", session: agent.id, skills: namesOf(skills), tools: namesOf(tools) });
    });
    return step;
  };
}
