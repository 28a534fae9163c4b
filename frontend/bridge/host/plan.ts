/** What the daemon wants sessions to have. One invalid skill would fail every turn, so each row is checked. */
import type { CommandPlan, Plan, SkillPlan } from "../../src/wire/schema";

type Row = Plan["put"][number];

const isText = (value: unknown): value is string => typeof value === "string";
const matches = (pattern: RegExp, value: unknown) => isText(value) && pattern.test(value);

function isValid(row: Row | null): row is Row {
  if (!isText(row?.id)) return false;
  if (row.table === "hidden") return true;
  if (!matches(/\S/, row.description)) return false;
  if (row.table === "commands") return matches(/^[a-z][a-z0-9_-]*$/, row.name) && isText(row.hint);
  const flags = [row.modelInvocable, row.userInvocable, row.native];
  return (
    row.table === "skills" &&
    matches(/^[a-z0-9]+(-[a-z0-9]+)*$/, row.name) &&
    isText(row.directory) &&
    flags.every((flag) => typeof flag === "boolean")
  );
}

export class Tables {
  readonly skills = new Map<string, SkillPlan>();
  readonly commands = new Map<string, CommandPlan>();
  readonly hidden = new Map<string, unknown>();

  constructor(hidden: string[]) {
    for (const name of hidden) this.hidden.set(name, true);
  }

  /** Returns the tables that changed. A message of the wrong shape throws before it changes any. */
  apply(plan: Plan): Set<string> {
    if (!Array.isArray(plan.put) || !Array.isArray(plan.drop)) throw new Error("a plan has no rows");
    const tables = new Map<string, Map<string, unknown>>([
      ["skills", this.skills],
      ["commands", this.commands],
      ["hidden", this.hidden],
    ]);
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
