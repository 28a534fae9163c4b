import { expect, test } from "vitest";
import type { HarnessRow } from "../wire/schema";
import { applyChanges, tables } from "./tables";

const row = (id: string, pid = 1): HarnessRow => ({ table: "harnesses", id, profile: "web", version: "1", pid });
const apply = (snapshot: boolean, put: HarnessRow[], ...drop: string[]) =>
  applyChanges({ type: "changes", revision: 1, snapshot, put, drop: drop.map((id) => ({ table: "harnesses", id })) });

test("changes add, replace and drop rows in order, and leave other tables alone", () => {
  apply(true, [row("c"), row("b")]);
  const suites = tables.suites.value;
  apply(false, [row("a"), row("c", 2)], "b");
  expect([...tables.harnesses.value.values()]).toEqual([row("a"), row("c", 2)]);
  expect(tables.suites.value).toBe(suites);
});

test("a snapshot forgets what left while the connection was lost", () => {
  apply(true, [row("a")]);
  apply(true, []);
  expect(tables.harnesses.value.size).toBe(0);
});
