/** Reads and sets a session's agent preset and permission preset, and tells when anyone else changes them. */
import { reasonOf, safely, warn } from "../safely";
import type { Handles, Session } from "./handles";
import type { Context, SessionController } from "./types";

export type Setting = "agentPreset" | "permissionPreset";

const SETTING_OF_EVENT = new Map<string, Setting>([
  ["agent-preset/selected", "agentPreset"],
  ["permission/preset", "permissionPreset"],
  ["sandbox/mode", "permissionPreset"],
  ["approval/policy", "permissionPreset"],
]);

export class Presets {
  /** Lists the changes under way that are ours or the harness's own, and so are no choice of the user's. */
  private readonly automatic = new Set<{ id: string; setting: Setting }>();

  constructor(
    private readonly ctx: Context,
    private readonly handles: Handles,
  ) {}

  /** Returns undefined in a profile that has no such presets. */
  current(session: Session, setting: Setting): string | undefined {
    const agent = this.handles.agent(session);
    if (setting === "agentPreset") return this.ctx.get("agentPresets")?.composedPreset(agent.ctx);
    return this.ctx.get("permissionPresets")?.current(agent.session);
  }

  harnessDefault(setting: Setting): string | undefined {
    if (setting === "agentPreset") return this.ctx.get("agentPresets")?.defaultId;
    return this.ctx.get("permissionPresets")?.defaultPreset;
  }

  /** Gives a session a preset. A name that the harness lacks is an error. */
  async set(session: Session, setting: Setting, name: string): Promise<void> {
    const agent = this.handles.agent(session);
    if (this.current(session, setting) === name) return;
    await this.automatically(session.id, setting, async () => {
      if (setting === "agentPreset") await this.ctx.get("agentPresets")?.select(agent, name);
      else this.ctx.get("permissionPresets")?.set(agent.session, name);
    });
  }

  /** Calls `listener` when the user changes a setting, or picks the permissions that are already in force. */
  onChoice(listener: (session: Session, setting: Setting) => void): void {
    this.ctx.on("session/event", (log, { type, data }) => {
      const isPick = type === "command/run" && data?.name === "permission";
      const setting = isPick ? "permissionPreset" : SETTING_OF_EVENT.get(type);
      const session = setting && this.handles.sessionOfLog(log);
      if (!setting || !session) return;
      safely("note a session's preset", () => {
        const isAutomatic = [...this.automatic].some((change) => change.id === log.id && change.setting === setting);
        if (isPick ? data?.args?.trim() === this.current(session, setting) : !isAutomatic) listener(session, setting);
      });
    });
  }

  /**
   * Calls `begin` when the harness is about to reuse a blank session, and waits for what it returns once that is done.
   *
   * The harness then gives the session the agent preset that was `asked` for, or else its default. Its log shows that
   * just as it shows the user's choice, so only the call itself can tell the two apart.
   */
  onReuse(begin: (id: string, asked: string | undefined) => (session: Session) => Promise<unknown>): void {
    this.intercept("create", async ({ sessionId, agentPreset }, create) => {
      if (!sessionId) return create();
      const finish = await quietly(() => begin(sessionId, agentPreset));
      const created = await this.automatically(sessionId, "agentPreset", create);
      const settled = await quietly(async () => {
        const session = created.sessionId === sessionId ? this.live(sessionId) : undefined;
        if (session) await finish?.(session);
        return session && this.current(session, "agentPreset");
      });
      return settled ? { ...created, agentPreset: settled } : created;
    });
  }

  /** Makes a message wait for `prepare`. Once the session has it, a turn starts and the agent preset is locked. */
  beforeMessages(prepare: (session: Session) => Promise<unknown> | undefined): void {
    this.intercept("prompt", async ({ sessionId }, prompt) => {
      await quietly(() => {
        const session = this.live(sessionId);
        return session && prepare(session);
      });
      return prompt();
    });
  }

  private live(id: string): Session | undefined {
    const agent = this.ctx.get("agents")?.get(id);
    return agent && this.handles.session(agent);
  }

  /** Puts `around` in front of a method of the web profile's session controller, which has no event for it. */
  private intercept<Name extends keyof SessionController>(
    name: Name,
    around: (
      request: Parameters<SessionController[Name]>[0],
      proceed: () => ReturnType<SessionController[Name]>,
    ) => Promise<unknown>,
  ): void {
    this.ctx.inject(["sessionController"], (ready) =>
      ready.effect(() => {
        const controller = ready.sessionController;
        const original = Object.getPrototypeOf(controller)[name];
        function value(this: unknown, ...all: Parameters<SessionController[Name]>) {
          return around(all[0], () => original.apply(this, all));
        }
        Object.defineProperty(controller, name, { value, configurable: true, writable: true });
        // A newer bridge may already have put its own there.
        return () =>
          Object.getOwnPropertyDescriptor(controller, name)?.value === value &&
          Reflect.deleteProperty(controller, name);
      }),
    );
  }

  private async automatically<Result>(id: string, setting: Setting, work: () => Promise<Result>): Promise<Result> {
    const change = { id, setting };
    this.automatic.add(change);
    try {
      return await work();
    } finally {
      this.automatic.delete(change);
    }
  }
}

async function quietly<Result>(work: () => Result): Promise<Awaited<Result> | undefined> {
  try {
    return await work();
  } catch (error) {
    warn(`could not apply a workspace's defaults: ${reasonOf(error)}`);
    return undefined;
  }
}
