import { describe, expect, test } from "vitest";
import { merged, pastedPairs } from "../../ui/pasting";
import { argumentsOf, parametersOf } from "./arguments";
import { configOf, type Draft, documentOf, draftOf, faultsOf, fromDocument, policyChange } from "./draft";
import { expand } from "./uriTemplate";

describe("a draft", () => {
  const config = { mine: { deep: true }, command: "run", args: ["two\nlines", "", 8], env: { EMPTY: "", PORT: 1 } };

  test("leaves all that was not edited exactly as it was", () => {
    const draft = draftOf("one", config);
    expect(faultsOf(draft, false)).toEqual({});
    expect(configOf({ ...draft, command: "walk" })).toEqual({ ...config, command: "walk" });
  });

  test("drops the other transport's fields when the transport changes", () => {
    const draft: Draft = { ...draftOf("one", config), transport: "sse", url: " http://a/sse " };
    expect(configOf(draft)).toEqual({ mine: { deep: true }, type: "sse", url: "http://a/sse" });
  });

  test("survives the JSON view, policy and all", () => {
    const draft = { ...draftOf("one", config, { auth: { scope: "a" } }), toolCall: "500" };
    expect(documentOf(fromDocument(documentOf(draft)) as Draft)).toBe(documentOf(draft));
  });

  test("sends only the policy fields that changed, and null for one that was emptied", () => {
    const stored = { toolCallTimeoutMs: 1, startupTimeoutMs: 2 };
    expect(policyChange({ ...draftOf("one", config, stored), startup: "" }, stored)).toEqual({
      startupTimeoutMs: null,
    });
  });

  test.each<[Partial<Draft>, string]>([
    [{ env: [["NAME", ""]] }, "env"],
    [{ env: [["", "value"]] }, "env"],
    [{ toolCall: "0" }, "toolCall"],
    [{ startup: "2147483648" }, "startup"],
    [{ name: "a b" }, "name"],
  ])("with %j cannot be saved", (edit, field) => {
    expect(Object.keys(faultsOf({ ...draftOf("one", config), ...edit }, true))).toEqual([field]);
  });
});

describe("what is typed while a paste is being read", () => {
  const before = draftOf("", { command: "old", env: { OLD: "1" } });
  const pasted = draftOf("theirs", { command: "new", env: { PASTED: "1" } });

  test("stays, beside what was pasted", () => {
    const typed: Draft = { ...before, name: "mine", cwd: "~", env: [...before.env, ["TYPED", "1"]] };
    expect(merged(before, typed, pasted)).toMatchObject({
      name: "mine",
      command: "new",
      cwd: "~",
      env: [
        ["PASTED", "1"],
        ["TYPED", "1"],
      ],
    });
  });

  test("is not overwritten when both set one field", () => {
    expect(merged(before, { ...before, command: "mine" }, pasted)).toBeUndefined();
  });
});

test("pasted lines become rows in either notation", () => {
  expect(pastedPairs('export A="1=2"\r\n# note\nX-Url: http://a')).toEqual([
    ["A", "1=2"],
    ["X-Url", "http://a"],
  ]);
});

test("typed arguments get their schema's types, and what is empty is not sent", () => {
  const properties = {
    text: { type: "string" },
    count: { anyOf: [{ type: "integer" }, { type: "null" }] },
    flag: { type: "boolean" },
    list: { type: "array" },
    constructor: { type: "string" },
  };
  const parameters = parametersOf({ properties, required: ["text"] });
  expect(argumentsOf(parameters, { text: "7", count: "7", flag: "false", list: "[7]" })).toEqual({
    values: { text: "7", count: 7, flag: false, list: [7] },
    faults: {},
  });
  expect(argumentsOf(parameters, { count: "x", list: "[" }).faults).toEqual({
    text: "required",
    count: "notNumber",
    list: "notJson",
  });
});

test("a resource template is filled in by its operators", () => {
  expect(expand("a://{id}/{+path}{?x,y}", { id: "a/b", path: "c/d", y: "1 2" })).toBe("a://a%2Fb/c/d?y=1%202");
});
