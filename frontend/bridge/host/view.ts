/** Answers questions about what one session gets, from that session's plan. */
import type { BuiltinTool, Guards, NameFilter, Problem, Role, SessionPlan } from "../../src/wire/schema";
import { PROGRAM_TOOL } from "./adapter";
import type { NewNotice } from "./noticeBoard";
import { PlanTables } from "./plan";
import { TITLES, verbatim, wordsOfProblem } from "./words";

type NameTest = (name: string) => boolean;

export const FIND_TOOL = "loadout_find";
export const USE_TOOL = "loadout_use";
/** Every role may use these tools, since they only lead to others, which are checked in their turn. */
const GATEWAY_TOOLS = [PROGRAM_TOOL, FIND_TOOL, USE_TOOL];

export class View {
  readonly admitsSkill: NameTest;
  readonly admitsCommand: NameTest;
  readonly admitsServer: NameTest;
  readonly skillsOnDemand: ReadonlySet<string>;
  readonly serversOnDemand: ReadonlySet<string>;
  readonly hiddenProjectSkills: ReadonlySet<string>;
  /** Holds the resources that the session's project declares. */
  readonly project = new PlanTables([]);
  readonly notices: NewNotice[];
  readonly narrowsSkills: boolean;
  readonly narrowsTools: boolean;
  readonly builtinTools: BuiltinTool[];
  readonly role: Role | null;
  private readonly hooks: Map<string, NameTest>;
  private readonly tools: Map<string, NameTest>;

  /** Throws if the plan has the wrong shape. */
  constructor(plan: SessionPlan, ownNotices: NewNotice[] = []) {
    this.admitsSkill = testOf(plan.skills);
    this.admitsCommand = testOf(plan.commands);
    this.admitsServer = testOf(plan.servers);
    this.tools = new Map(Object.entries(plan.tools).map(([mount, filter]) => [mount, testOf(filter)]));
    this.hooks = new Map(Object.entries(plan.hooks).map(([event, filter]) => [event, testOf(filter)]));
    this.builtinTools = [...plan.ownTools];
    this.role = plan.role;
    this.skillsOnDemand = new Set(plan.skillsOnDemand);
    this.serversOnDemand = new Set(plan.serversOnDemand);
    this.hiddenProjectSkills = new Set(plan.hidden);
    this.project.apply({ type: "plan", revision: 0, snapshot: true, put: plan.own, drop: [] });
    this.notices = [...ownNotices, ...plan.notices.map(noticeOf)];
    this.narrowsSkills =
      narrows(plan.skills) || this.hiddenProjectSkills.size + this.project.skills.size + this.skillsOnDemand.size > 0;
    this.narrowsTools =
      narrows(plan.servers) || this.tools.size + this.project.servers.size + this.serversOnDemand.size > 0;
  }

  hasHook(event: string, tool: string): boolean {
    // Hooks hear of the call that `loadout_use` stands for instead.
    return tool !== USE_TOOL && (this.hooks.get(event)?.(tool) ?? false);
  }

  /** Says whether the persona that the session plays, if any, may use a tool. */
  roleAllows(tool: string): boolean {
    const matches = (pattern: string) =>
      pattern.endsWith("*") ? tool.startsWith(pattern.slice(0, -1)) : tool === pattern;
    const { allow, deny = [] } = this.role?.terms ?? {};
    return GATEWAY_TOOLS.includes(tool) || ((allow?.some(matches) ?? true) && !deny.some(matches));
  }

  admitsTool(mount: string, name: string): boolean {
    return this.admitsServer(mount) && (this.tools.get(mount)?.(name) ?? true);
  }

  /** Says whether a shared server reaches this session. A project's server of the same name replaces it. */
  getsSharedServer(mount: string): boolean {
    return this.admitsServer(mount) && ![...this.project.servers.values()].some((server) => server.mount === mount);
  }
}

const narrows = ({ only, names }: NameFilter) => only || names.length > 0;

function testOf({ only, names }: NameFilter): NameTest {
  const listed = new Set(names);
  return (name) => listed.has(name) === only;
}

function noticeOf(problem: Problem): NewNotice {
  const { location, message, severity } = problem;
  return { key: `${location} ${message}`, severity, title: verbatim(location), detail: wordsOfProblem(problem) };
}

const UNPLANNED: NewNotice = { key: "unplanned", severity: "error", title: TITLES.unplanned, detail: verbatim("") };

/** Makes a view for a session that the daemon has said nothing about. What `guards` check must still be asked about. */
export function fallbackView(admitsNothing: boolean, guards: Guards[] = [], role: Role | null = null): View {
  const filter = { only: admitsNothing, names: [] };
  const only = guards.every((each) => each.only);
  const tests = guards.map(testOf);
  const names = guards.flatMap((each) => each.names).filter((name) => tests.some((checks) => checks(name)) === only);
  const hooks: SessionPlan["hooks"] = {
    PreToolUse: { only, names },
    UserPromptSubmit: { only: !guards.some(({ prompts }) => prompts), names: [] },
  };
  return new View(
    {
      skills: filter,
      commands: filter,
      servers: filter,
      tools: {},
      hidden: [],
      own: [],
      notices: [],
      hooks,
      ownTools: [],
      role,
      skillsOnDemand: [],
      serversOnDemand: [],
    },
    admitsNothing ? [UNPLANNED] : [],
  );
}

export const UNRESTRICTED = fallbackView(false);
