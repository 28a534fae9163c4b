/** Tells the daemon what a workspace's defaults can be chosen from, and keeps sessions to their rule until they start. */
import { existsSync } from "node:fs";
import type { Defaults } from "../../src/wire/schema";
import type { Session, SessionHost, Setting, WorkspaceHost } from "./adapter";
import type { Daemon } from "./daemon";
import type { Home } from "./home";
import { type Origins, PresetOrigins } from "./presetOrigins";
import { createReporter } from "./reporter";
import { reasonOf, safely, warn } from "./safely";

const SETTINGS: Setting[] = ["agentPreset", "permissionPreset"];

interface BlankSession {
  origins: Origins;
  /** Holds the daemon's last word on the rule, for when its file of rules could not be written. */
  told: Defaults | null;
  /** Holds why each preset of the rule last failed, so that a failure is told once. */
  failures: Record<string, string>;
  /** Settles after the last change to the session. Changes are made one at a time. */
  changing: Promise<unknown>;
}

export function reportWorkspaces(host: WorkspaceHost, daemon: Daemon): void {
  const reportSoon = createReporter(host, daemon, async () => ({
    type: "places",
    ...(await host.workspaces.list()),
    models: await host.models.list(),
  }));
  host.workspaces.onChange(reportSoon);
}

/** Gives each root session that has not started what its rule says, but for a setting that the user chose in it. */
export class BlankSessions {
  private readonly blanks = new Map<Session, BlankSession>();
  private readonly stored: PresetOrigins;

  constructor(
    private readonly host: SessionHost,
    private readonly daemon: Daemon,
    private readonly home: Home,
  ) {
    this.stored = new PresetOrigins(home);
    host.presets.onChoice((session, setting) => this.note(session, setting, "user"));
    host.presets.onReuse((id, asked) => this.beginReuse(id, asked));
    // A rule may have changed while we could not hear of it.
    host.presets.beforeMessages((session) => this.apply(session));
    // A session starts with its first request. A message that a hook blocks makes a turn, but no request.
    host.turns.onStepReady((session) => this.release(session));
    host.sessionEvents.onTurnEnd((session) => safely("follow a blank session", () => this.noteEmptyTurn(session)));
    host.sessionEvents.onEnd((session) => this.blanks.delete(session));
  }

  has(session: Session): boolean {
    return this.blanks.has(session);
  }

  /** Starts to follow a session that has just opened, unless it has started or is a fork or a subagent. */
  admit(session: Session, isNew: boolean): void {
    const { presets, sessionEvents } = this.host;
    const known = isNew ? undefined : this.stored.read(session.id);
    const hadOnlyEmptyTurns = known?.emptyTurns !== undefined && known.emptyTurns === sessionEvents.turnCount(session);
    if (!isNew && (session.parentId || !(sessionEvents.isBlank(session) || hadOnlyEmptyTurns))) return;
    const guess = (setting: Setting): Origins[Setting] => {
      const name = presets.current(session, setting);
      // Whoever makes a session can ask for an agent preset, but not for permissions.
      const isUntouched = name === presets.harnessDefault(setting) || (isNew && setting === "permissionPreset");
      return { by: isUntouched ? "harness" : "user", name };
    };
    const origins = known ?? { agentPreset: guess("agentPreset"), permissionPreset: guess("permissionPreset") };
    if (!known) this.stored.write(session.id, origins);
    this.blanks.set(session, { origins, told: null, failures: {}, changing: Promise.resolve() });
  }

  /** Brings a blank session into line with its rule. `told` is the daemon's answer, if it has just given one. */
  apply(session: Session, told?: Defaults | null): Promise<unknown> | undefined {
    const blank = this.blanks.get(session);
    if (!blank) return undefined;
    if (told !== undefined) blank.told = told;
    blank.changing = blank.changing
      .then(() => this.applyRule(session, blank, told ?? this.ruleOf(session, blank)))
      .catch((error) => warn(`could not apply a workspace's defaults: ${reasonOf(error)}`));
    return blank.changing;
  }

  /** Leaves a session as it is from now on. */
  private release(session: Session): void {
    if (this.blanks.delete(session)) this.stored.forget(session.id);
  }

  private noteEmptyTurn(session: Session): void {
    const blank = this.blanks.get(session);
    if (!blank) return;
    blank.origins = { ...blank.origins, emptyTurns: this.host.sessionEvents.turnCount(session) };
    this.stored.write(session.id, blank.origins);
  }

  private ruleOf({ initialCwd = process.cwd() }: Session, { told }: BlankSession): Defaults | null {
    const kept = existsSync(initialCwd) ? this.home.workspaceDefaults(initialCwd) : undefined;
    return kept ?? (this.daemon.isConnected ? told : null);
  }

  /** A failure of one preset does not stop the other. */
  private async applyRule(session: Session, blank: BlankSession, rule: Defaults | null): Promise<void> {
    const { presets, sessionEvents } = this.host;
    const failures: Record<string, string> = {};
    for (const setting of SETTINGS) {
      const { by } = blank.origins[setting];
      const name = rule?.[setting] ?? (by === "rule" ? presets.harnessDefault(setting) : undefined);
      if (by === "user" || name === undefined || !this.blanks.has(session)) continue;
      try {
        await presets.set(session, setting, name);
        if (blank.origins[setting].by !== "user") this.note(session, setting, rule?.[setting] ? "rule" : "harness");
      } catch (error) {
        // Once the first turn has begun, the harness gives only that as its reason.
        failures[name] = (!sessionEvents.isBlank(session) && blank.failures[name]) || reasonOf(error);
      }
    }
    // A session that has passed over a part of the rule cannot tell that all is well with it.
    const isWhole = SETTINGS.every((setting) => !rule?.[setting] || blank.origins[setting].by !== "user");
    if (rule && (isWhole || Object.keys(failures).length > 0))
      this.daemon.send({ type: "defaulted", rule: rule.rule, failures });
    for (const [name, reason] of Object.entries(failures))
      if (!(name in blank.failures) && !(rule && this.daemon.isConnected))
        warn(`the workspace's default ${name} could not be applied: ${reason}`);
    blank.failures = failures;
  }

  /** A reloaded page asks for the agent preset that the session already has, which is no choice of the user's. */
  private beginReuse(id: string, asked: string | undefined): (session: Session) => Promise<unknown> {
    const open = [...this.blanks].find(([session]) => session.id === id)?.[1];
    const before = (open?.origins ?? this.stored.read(id))?.agentPreset;
    return async (session) => {
      const { presets } = this.host;
      if (!before || !this.blanks.has(session)) return;
      if (asked !== undefined && asked !== before.name) {
        await presets.set(session, "agentPreset", asked);
        this.note(session, "agentPreset", "user");
      } else if (asked === undefined && before.name !== presets.harnessDefault("agentPreset")) {
        this.note(session, "agentPreset", before.by === "user" ? "harness" : before.by);
      }
      await this.apply(session);
    };
  }

  private note(session: Session, setting: Setting, by: Origins[Setting]["by"]): void {
    const blank = this.blanks.get(session);
    const name = blank && this.host.presets.current(session, setting);
    if (!blank || (blank.origins[setting].by === by && blank.origins[setting].name === name)) return;
    blank.origins = { ...blank.origins, [setting]: { by, name } };
    this.stored.write(session.id, blank.origins);
  }
}
