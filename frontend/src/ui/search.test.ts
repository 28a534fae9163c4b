import { expect, test } from "vitest";
import { search } from "./search";

const rows = [
  { name: "changelog", description: "Before you deploy a release" },
  { name: "deploy", description: "发布新版本", keywords: ["shipping"] },
];
const found = (query: string) => search(rows, query).map(({ name }) => name);

test("a match in the name comes first", () => expect(found("Deploy")).toEqual(["deploy", "changelog"]));
test("every word must match, in any order", () => expect(found(" release  change ")).toEqual(["changelog"]));
test.each(["版本", "ship", "ｓｈｉｐ"])("%s is found", (query) => expect(found(query)).toEqual(["deploy"]));
test("a query is text, not a pattern", () => expect(found(".*")).toEqual([]));
