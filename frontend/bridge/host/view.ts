/** One session's plan, ready to be asked what that session gets. */
import type { BuiltinTool, NameFilter, Role, SessionPlan } from "../../src/wire/schema";
import { Tables } from "./plan";

type Test = (name: string) => boolean;

export const FIND = "loadout_find";
export const USE = "loadout_use";
/** They only lead to other tools, which are checked in their turn. */
const WAYS_TO_TOOLS = ["run_code", FIND, USE];

export class View {
  readonly admitsSkill: Test;
  readonly admitsCommand: Test;
  readonly admitsServer: Test;
  readonly skillsOnDemand: ReadonlySet<string>;
  readonly serversOnDemand: ReadonlySet<string>;
  readonly hidden: ReadonlySet<string>;
  /** Its project's resources. */
  readonly own = new Tables([]);
  readonly notice: string;
  readonly narrowsSkills: boolean;
  readonly narrowsTools: boolean;
  readonly ownTools: BuiltinTool[];
  readonly role: Role | null;
  private readonly hooks: Map<string, Test>;
  private readonly tools: Map<string, Test>;

  /** A plan of the wrong shape throws. */
  constructor(plan: SessionPlan) {
    this.admitsSkill = testOf(plan.skills);
    this.admitsCommand = testOf(plan.commands);
    this.admitsServer = testOf(plan.servers);
    this.tools = new Map(Object.entries(plan.tools).map(([mount, gate]) => [mount, testOf(gate)]));
    this.hooks = new Map(Object.entries(plan.hooks).map(([event, gate]) => [event, testOf(gate)]));
    this.ownTools = [...plan.ownTools];
    this.role = plan.role;
    this.skillsOnDemand = new Set(plan.skillsOnDemand);
    this.serversOnDemand = new Set(plan.serversOnDemand);
    this.hidden = new Set(plan.hidden);
    this.own.apply({ type: "plan", revision: 0, snapshot: true, put: plan.own, drop: [] });
    this.notice = String(plan.notice ?? "");
    this.narrowsSkills = narrows(plan.skills) || this.hidden.size + this.own.skills.size + this.skillsOnDemand.size > 0;
    this.narrowsTools =
      narrows(plan.servers) || this.tools.size + this.own.servers.size + this.serversOnDemand.size > 0;
  }

  hasHook(event: string, tool: string): boolean {
    // Hooks hear of the call that it stands for.
    return tool !== USE && (this.hooks.get(event)?.(tool) ?? false);
  }

  /** Whether the persona that it plays, if any, may use a tool. */
  roleAllows(tool: string): boolean {
    const matches = (pattern: string) =>
      pattern.endsWith("*") ? tool.startsWith(pattern.slice(0, -1)) : tool === pattern;
    const { allow, deny = [] } = this.role?.terms ?? {};
    return WAYS_TO_TOOLS.includes(tool) || ((allow?.some(matches) ?? true) && !deny.some(matches));
  }

  admitsTool(mount: string, name: string): boolean {
    return this.admitsServer(mount) && (this.tools.get(mount)?.(name) ?? true);
  }

  /** Whether a server that all sessions share reaches this one. A project's server of the same name replaces it. */
  shares(mount: string): boolean {
    return this.admitsServer(mount) && ![...this.own.servers.values()].some((server) => server.mount === mount);
  }
}

const narrows = ({ only, names }: NameFilter) => only || names.length > 0;

function testOf({ only, names }: NameFilter): Test {
  const listed = new Set(names);
  return (name) => listed.has(name) === only;
}

const UNREACHABLE =
  "dsh-loadout is not running, so this session gets none of the skills and servers that its scope or preset governs.";

/** For a session that the daemon has told us nothing about. `guarded` has the tools that a hook might check. */
export function guessedView(isShut: boolean, guarded?: NameFilter, role: Role | null = null): View {
  const gate = { only: isShut, names: [] };
  const hooks: SessionPlan["hooks"] = guarded ? { PreToolUse: guarded } : {};
  const notice = isShut ? UNREACHABLE : null;
  return new View({
    skills: gate,
    commands: gate,
    servers: gate,
    tools: {},
    hidden: [],
    own: [],
    notice,
    hooks,
    ownTools: [],
    role,
    skillsOnDemand: [],
    serversOnDemand: [],
  });
}

export const EVERYTHING = guessedView(false);
