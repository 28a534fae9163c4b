/** Holds what the daemon wants sessions to have. Each row is checked, as one invalid skill would fail every turn. */
import type { CommandPlan, Plan, PromptPlan, ServerPlan, SkillPlan } from "../../src/wire/schema";

type Row = Plan["put"][number];

export const TABLES = ["skills", "commands", "prompts", "servers", "features", "hidden", "epoch"] as const;

const isText = (value: unknown): value is string => typeof value === "string";
const matches = (pattern: RegExp, value: unknown) => isText(value) && pattern.test(value);

function isValid(row: Row | null): row is Row {
  if (!isText(row?.id)) return false;
  if (row.table === "hidden" || row.table === "features" || row.table === "epoch") return true;
  if (row.table === "servers") {
    const isTool = (tool: ServerPlan["tools"][number] | null) =>
      matches(/^[\w-]{1,64}$/, tool?.name) && isText(tool?.description) && tool.inputSchema?.type === "object";
    const hasLists = Array.isArray(row.tools) && Array.isArray(row.denied) && Array.isArray(row.allowed ?? []);
    return hasLists && row.tools.every(isTool) && matches(/^[\w-]{1,32}$/, row.mount) && isText(row.instructions);
  }
  if (!matches(/\S/, row.description)) return false;
  if (row.table === "commands" || row.table === "prompts")
    return matches(/^[a-z][a-z0-9_-]*$/, row.name) && isText(row.hint);
  const flags = [row.modelInvocable, row.userInvocable, row.native];
  return (
    row.table === "skills" &&
    matches(/^[a-z0-9]+(-[a-z0-9]+)*$/, row.name) &&
    isText(row.directory) &&
    flags.every((flag) => typeof flag === "boolean")
  );
}

export class PlanTables {
  readonly skills = new Map<string, SkillPlan>();
  readonly commands = new Map<string, CommandPlan>();
  readonly prompts = new Map<string, PromptPlan>();
  readonly servers = new Map<string, ServerPlan>();
  readonly features = new Map<string, unknown>();
  readonly epoch = new Map<string, unknown>();
  readonly hidden = new Map<string, unknown>();

  constructor(hiddenSkills: string[]) {
    for (const name of hiddenSkills) this.hidden.set(name, true);
  }

  /** Returns the tables that changed. A message of the wrong shape throws before it changes any. */
  apply(plan: Plan): Set<string> {
    if (!Array.isArray(plan.put) || !Array.isArray(plan.drop)) throw new Error("a plan has no rows");
    const tables = new Map<string, Map<string, unknown>>(TABLES.map((name) => [name, this[name]]));
    const changed = new Set(plan.snapshot === true ? tables.keys() : []);
    for (const name of changed) tables.get(name)?.clear();
    for (const key of plan.drop) {
      if (tables.get(key?.table)?.delete(key.id)) changed.add(key.table);
    }
    for (const row of plan.put.filter(isValid)) {
      tables.get(row.table)?.set(row.id, row);
      changed.add(row.table);
    }
    return changed;
  }
}
