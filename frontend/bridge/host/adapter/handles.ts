/** Wraps the harness's agents and tool executions in the handles that the rest of the bridge holds. */
import type { Agent, Context, Execution } from "./types";

/** A live session always has the same handle, so the handle can be a map's key. */
export interface Session {
  readonly id: string;
  readonly isSubagent: boolean;
  /** Names the session that this one was forked from, or is a subagent of. */
  readonly parentId: string | undefined;
  readonly initialCwd: string | undefined;
  currentCwd(): string | undefined;
}

/** A call has the same handle at every stage of the pipeline. A trial's call has no `session`. */
export interface ToolCall {
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
  readonly session: Session | undefined;
  readonly signal: AbortSignal;
}

export class Handles {
  private readonly sessions = new WeakMap<object, Session>();
  private readonly sessionsByLog = new WeakMap<Agent["session"], Session>();
  private readonly agents = new WeakMap<Session, Agent>();
  private readonly calls = new WeakMap<Execution, ToolCall>();
  private readonly executions = new WeakMap<ToolCall, Execution>();

  constructor(
    private readonly ctx: Context,
    private readonly scopeParentOf: (agent: Agent) => unknown,
  ) {}

  session(agent: Agent): Session {
    const known = this.sessions.get(agent);
    if (known) return known;
    const session: Session = {
      id: agent.id,
      get isSubagent() {
        return agent.session.header.origin === "subagent";
      },
      get parentId() {
        return agent.session.header.parentSession;
      },
      get initialCwd() {
        return agent.session.header.cwd;
      },
      currentCwd: () => this.ctx.get("workingDirectory")?.get(agent.session) ?? session.initialCwd,
    };
    this.sessions.set(agent, session);
    this.sessionsByLog.set(agent.session, session);
    this.agents.set(session, agent);
    return session;
  }

  liveSessions(): Session[] {
    return (this.ctx.get("agents")?.list() ?? []).map((agent) => this.session(agent));
  }

  /** Finds the session that a lookup's scope stands for. A scope may also be an agent preset's, or absent. */
  sessionOfScope(scope: unknown): Session | undefined {
    return typeof scope === "object" && scope !== null ? this.sessions.get(scope) : undefined;
  }

  sessionOfLog(log: Agent["session"]): Session | undefined {
    return this.sessionsByLog.get(log);
  }

  agent(session: Session): Agent {
    const agent = this.agents.get(session);
    if (!agent) throw new Error(`${session.id} is not a session of this harness`);
    return agent;
  }

  /** Returns the context that registers for `session` alone, or else `shared`, which registers for all. */
  contextFor(session: Session | undefined, shared: Context): Context {
    return session ? this.agent(session).ctx : shared;
  }

  /** Returns the scope of a session's agent preset, which has everything but what is registered for that session. */
  inheritedScope(session: Session): unknown {
    return this.scopeParentOf(this.agent(session));
  }

  call(execution: Execution): ToolCall {
    const known = this.calls.get(execution);
    if (known) return known;
    const call: ToolCall = {
      id: execution.callId,
      name: execution.name,
      session: execution.agent && this.session(execution.agent),
      get input() {
        return execution.arguments;
      },
      get signal() {
        return execution.signal;
      },
    };
    this.calls.set(execution, call);
    this.executions.set(call, execution);
    return call;
  }

  execution(call: ToolCall): Execution {
    const execution = this.executions.get(call);
    if (!execution) throw new Error(`${call.id} is not a call of this harness`);
    return execution;
  }
}
