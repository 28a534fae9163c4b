import { expect, test, vi } from "vitest";
import type { Fault, Phrase, Problem } from "../wire/schema";
import { problemInChinese } from "./zh-page-problems";

function problem(code: Fault, facts: Problem["facts"], more: Partial<Problem> = {}): Problem {
  return { code, facts, severity: "error", location: "", message: "", hint: "", ...more };
}

const because = (code: Phrase, facts = {}) => ({ phrases: { reason: { code, facts } } });
const messageOf = (...parts: Parameters<typeof problem>) => problemInChinese(problem(...parts)).message;

test("our phrases are translated however deep they are quoted", async () => {
  const cause = problem("bad-syntax", { line: "1", reason: "it is empty" }, because("empty-file"));
  await vi.waitFor(() =>
    expect(messageOf("scope-stale", { reason: "English" }, { cause })).toContain("第 1 行无法解析：文件为空。"),
  );
});

test("a sentence ends in one full stop, whether the phrase or the problem has it", async () => {
  const silence = because("no-answer", { seconds: "60" });
  await vi.waitFor(() => expect(messageOf("download-failed", {}, silence)).toBe("下载失败：60 秒内没有响应。"));
  expect(messageOf("git-failed", {}, silence)).toBe("git 无法获取：60 秒内没有响应。");
});

test("a third party's text stays as it was said, even when it reads like ours", () => {
  expect(messageOf("unreadable", { reason: "it is empty" })).toBe("无法读取：it is empty。");
});

test("a phrase from a newer daemon is shown in English", () => {
  expect(messageOf("unreadable", { reason: "it is new" }, because("new" as Phrase))).toBe("无法读取：it is new。");
});
