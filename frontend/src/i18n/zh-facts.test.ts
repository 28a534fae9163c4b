import { expect, test, vi } from "vitest";
import type { Fault } from "../wire/schema";
import { PHRASES, QUOTED, SLOT } from "./zh-facts";
import { problemInChinese } from "./zh-problems";

const DAEMON = Object.values(
  import.meta.glob("../../../backend/**/*.py", { query: "?raw", import: "default", eager: true }),
).join();

const said = (code: Fault, facts: Record<string, string>) =>
  problemInChinese({ code, facts, severity: "error", location: "", message: "", hint: "" }).message;

test("the daemon still says each phrase that has a translation", () => {
  const phrases = [QUOTED, ...Object.values(PHRASES)].flatMap(Object.keys);
  const isSaid = (phrase: string) =>
    phrase
      .replace(SLOT, "\n")
      .split("\n")
      .every((part) => DAEMON.includes(part));
  expect(phrases.filter((phrase) => !isSaid(phrase))).toEqual([]);
});

test("our words are translated however deep they are quoted, and a third party's are not", async () => {
  await vi.waitFor(() =>
    expect(said("bad-field", { field: "string", expected: "array" })).toBe("“string”的类型必须是数组。"),
  );
  expect(said("scope-stale", { reason: "It cannot be parsed at line 1: it is empty." })).toContain(
    "第 1 行无法解析：文件为空。",
  );
  expect(said("unreadable", { reason: "Permission denied" })).toBe("无法读取：Permission denied。");
});
