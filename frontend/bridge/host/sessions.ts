/** Keeps each live session's view up to date, and tells the daemon of the requests at which it locks or changes. */
import type { AskSessionPlan, Role } from "../../src/wire/schema";
import type { Session, SessionHost } from "./adapter";
import type { Daemon } from "./daemon";
import type { Home } from "./home";
import { OnDemandGrants } from "./onDemandGrants";
import { reasonOf, safely, warn } from "./safely";
import { fallbackView, UNRESTRICTED, View } from "./view";
import { BlankSessions } from "./workspaceDefaults";

/** A session that already has a view waits only this long for a daemon that has hung. */
const SHORT_TIMEOUT_MS = 1500;

type Moment = Exclude<AskSessionPlan["moment"], "new">;
type ViewListener = (session: Session, before: View) => void;

interface SessionState {
  view: View;
  /** The revision is null until the daemon has answered, while the view is only a fallback. */
  revision: string | null;
  isLocked: boolean;
  /** Says that the next request must ask the daemon for the plan first. */
  needsRefresh: boolean;
  isFirstRequest: boolean;
  /** Settles after the session's last refresh. Refreshes run one at a time. */
  refreshing: Promise<unknown>;
}

export class Sessions {
  readonly grants = new OnDemandGrants();
  private readonly states = new Map<Session, SessionState>();
  private readonly roles = new Map<string, Role>();
  private readonly listeners = new Set<ViewListener>();
  private readonly blanks: BlankSessions;

  constructor(
    private readonly host: SessionHost,
    private readonly daemon: Daemon,
    private readonly home: Home,
  ) {
    this.blanks = new BlankSessions(host, daemon, home);
    const setUp = (session: Session, isNew: boolean) => {
      safely("follow a blank session", () => this.blanks.admit(session, isNew));
      return this.refresh(session, "other", daemon.waitForStartup());
    };
    for (const session of host.sessionEvents.alreadyOpen()) void setUp(session, false);
    host.sessionEvents.setUpEach(setUp);
    host.sessionEvents.onEnd((session) => this.states.delete(session));
    // Only a message shows that a request is coming. A prompt is also assembled for other ends, which lock nothing.
    host.turns.onMessage((session, isFromUser) => {
      const state = this.stateOf(session);
      state.needsRefresh ||= !state.isLocked || isFromUser;
    });
    this.reportFirstRequests();
    host.whileLoaded(() =>
      daemon.follow(
        (changed) => changed.has("epoch") && Promise.all(this.live().map((session) => this.refresh(session, "other"))),
      ),
    );
  }

  live(): Session[] {
    return [...this.states.keys()];
  }

  viewOf(session: Session | undefined): View {
    return (session && this.states.get(session)?.view) ?? UNRESTRICTED;
  }

  /** Remembers a child's role, so that its limits hold even if the daemon goes away before the child asks. */
  assignRole(childId: string, role: Role): void {
    this.roles.set(childId, role);
  }

  onViewChange(listener: ViewListener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Waits until the session's view is the one for its next request. Every request calls this, and it never rejects. */
  async waitForView(session: Session | undefined): Promise<void> {
    await this.daemon.waitForFirstPlan();
    if (!session) return;
    const state = this.stateOf(session);
    if (state.needsRefresh) {
      state.needsRefresh = false;
      void this.refresh(session, "request");
    }
    await state.refreshing;
  }

  private stateOf(session: Session): SessionState {
    const state = this.states.get(session) ?? {
      view: UNRESTRICTED,
      revision: null,
      isLocked: false,
      needsRefresh: false,
      isFirstRequest: false,
      refreshing: Promise.resolve(),
    };
    this.states.set(session, state);
    return state;
  }

  private refresh(session: Session, moment: Moment, after?: Promise<unknown>): Promise<unknown> {
    const state = this.stateOf(session);
    state.refreshing = Promise.all([state.refreshing, after])
      .then(() => this.fetchPlan(session, state, moment))
      .catch(() => this.fallBack(session, state))
      .catch((error) => warn(`could not prepare a session: ${reasonOf(error)}`));
    return state.refreshing;
  }

  private async fetchPlan(session: Session, state: SessionState, moment: Moment): Promise<void> {
    const { daemon } = this;
    // Only a session that has no plan yet waits for a daemon that is restarting.
    if (!daemon.isConnected && (state.revision !== null || !daemon.hasConnected))
      throw new Error("the daemon is not running");
    const { id, initialCwd: cwd = process.cwd(), parentId: parent = null, isSubagent } = session;
    const canDoWithout = state.revision !== null && (state.isLocked || moment === "other");
    const isNew = moment === "other" && this.blanks.has(session);
    const { plan, revision, defaults, isFirst } = await daemon.ask(
      { type: "enter", session: id, cwd, moment: isNew ? "new" : moment, parent, isSubagent, revision: state.revision },
      canDoWithout ? SHORT_TIMEOUT_MS : undefined,
    );
    if (plan) this.setView(session, state, new View(plan));
    state.revision = revision;
    state.isLocked ||= moment === "request";
    state.isFirstRequest ||= isFirst;
    await this.blanks.apply(session, isNew ? defaults : undefined);
  }

  /** Prepares a session from the files that the daemon left behind. */
  private async fallBack(session: Session, state: SessionState): Promise<void> {
    if (state.revision === null) this.setView(session, state, this.viewWithoutDaemon(session));
    await this.blanks.apply(session);
  }

  /** Returns a view in which whatever may have been switched off stays off. */
  private viewWithoutDaemon({ id, parentId, initialCwd = process.cwd() }: Session): View {
    const parent = this.live().find((other) => other.id === parentId);
    const role = this.roles.get(id);
    if (parent && !role) return this.viewOf(parent);
    return fallbackView(
      this.home.mayBeNarrowed([id, parentId ?? id], initialCwd),
      this.home.guardsAt(initialCwd),
      role,
    );
  }

  private setView(session: Session, state: SessionState, view: View): void {
    const before = state.view;
    state.view = view;
    if (view === before || !this.states.has(session)) return;
    for (const listener of this.listeners) safely("apply a session's plan", () => listener(session, before));
  }

  private reportFirstRequests(): void {
    this.host.turns.onStepReady((session, contents) => {
      const state = this.states.get(session);
      if (!state?.isFirstRequest) return;
      state.isFirstRequest = false;
      safely("report a first request", () => {
        const tools = contents.tools().filter((name) => name.startsWith("mcp__"));
        this.daemon.send({ type: "first-request", session: session.id, skills: contents.skills(), tools });
      });
    });
  }
}
