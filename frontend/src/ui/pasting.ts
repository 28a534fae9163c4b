/** Puts pasted text into a form's fields. Only the daemon reads a pasted server. */

export type Pair = [name: string, value: string];

/** Splits lines written `NAME=x` or `Name: x` into rows. */
export function pastedPairs(text: string): Pair[] {
  return text.split(/\r?\n/).flatMap((line): Pair[] => {
    const [, name, value] = line.match(/^\s*(?:export\s+)?"?([\w.-]+)"?\s*[=:]\s*(.*?)\s*$/) ?? [];
    return name ? [[name, (value ?? "").replace(/^(["'])(.*)\1,?$/, "$2")]] : [];
  });
}

export const same = (first: unknown, second: unknown) => JSON.stringify(first) === JSON.stringify(second);

/**
 * Joins two changes to the form `before`: what was typed while a paste was being read, and what that paste fills in.
 * A typed name wins, and typed rows are added. The result is undefined if any other field has a value from both.
 */
export function merged<Form extends object>(before: Form, typed: Form, pasted: Form): Form | undefined {
  const form = { ...pasted };
  for (const key of Object.keys(typed) as (keyof Form)[]) {
    const [old, mine, theirs] = [before[key], typed[key], pasted[key]];
    if (same(mine, old) || same(mine, theirs)) continue;
    if (key === "name" || same(theirs, old)) form[key] = mine;
    else if (Array.isArray(mine)) form[key] = joinedRows(old as Pair[], mine, theirs as Pair[]) as Form[keyof Form];
    else return undefined;
  }
  return form;
}

function joinedRows(old: Pair[], typed: Pair[], pasted: Pair[]): Pair[] {
  const added = typed.filter((row) => ![...old, ...pasted].some((other) => same(row, other)));
  return [...pasted, ...added];
}
