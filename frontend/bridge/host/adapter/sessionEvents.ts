/** Reports when sessions open and end, and what they write to their logs. */
import type { Handles, Session } from "./handles";
import type { Context } from "./types";

export class SessionEvents {
  constructor(
    private readonly ctx: Context,
    private readonly handles: Handles,
  ) {}

  alreadyOpen(): Session[] {
    return this.handles.liveSessions();
  }

  /** Calls `listener` with how the session began, such as "startup" or "resume". A throw fails its creation. */
  onOpen(listener: (session: Session, source: string) => void): void {
    this.ctx.on("agent/created", ({ agent, source }) => void listener(this.handles.session(agent), source));
  }

  /** Makes each opening session wait for `setUp`. `isNew` is false for a resumed session, a fork and a subagent. */
  setUpEach(setUp: (session: Session, isNew: boolean) => Promise<unknown>): void {
    const listen = () =>
      this.ctx.on("agent/created", ({ agent, source }) =>
        setUp(this.handles.session(agent), source === "startup" && !agent.session.header.parentSession),
      );
    let stop = listen();
    // Our listener must run last. Otherwise the first agent preset's listeners would set up a session that a
    // workspace rule has already moved to another preset.
    this.ctx.on("session/created", () => {
      stop();
      stop = listen();
    });
  }

  /** Says whether no turn has ever begun in a session. */
  isBlank(session: Session): boolean {
    const turns = this.ctx.get("sessionProjections")?.stateOf(this.handles.agent(session).session, "turnBoundary");
    return turns !== undefined && turns.openTurnStartSeq === null && turns.lastTurn === 0;
  }

  /** Counts a session's turns, also those in which nothing was sent to the model. */
  turnCount(session: Session): number | undefined {
    return this.ctx.get("sessionProjections")?.stateOf(this.handles.agent(session).session, "turnBoundary")?.lastTurn;
  }

  onTurnEnd(listener: (session: Session) => void): void {
    this.ctx.on("session/event", (log, { type }) => {
      const session = type === "turn/end" && this.handles.sessionOfLog(log);
      if (session) listener(session);
    });
  }

  onEnd(listener: (session: Session) => void): void {
    this.ctx.on("agent/disposed", ({ agent }) => void listener(this.handles.session(agent)));
  }

  onCompaction(listener: (session: Session) => void): void {
    this.ctx.on("session/event", (log, { type }) => {
      const session = type === "compaction/start" && this.handles.sessionOfLog(log);
      if (session) listener(session);
    });
  }

  /** Calls `listener` when the user loads a skill by typing its name, which involves no tool call. */
  onSkillInvoked(listener: (sessionId: string, skill: string) => void): void {
    this.ctx.on("session/event", ({ id }, { type, data }) => {
      const source = type === "user/message" ? data?.source : undefined;
      if (source?.kind === "skill-invocation") listener(id, String(source.name));
    });
  }
}
