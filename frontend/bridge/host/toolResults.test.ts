import { expect, test } from "vitest";
import { forModel, type ToolResult } from "./toolResults";

const LONG = "A line of the file.\n".repeat(10);
const ROWS = [{ id: 1, note: LONG }];
const IMAGE = { type: "image", mimeType: "image/png", data: "AAAA".repeat(40) };
const text = (words: string) => ({ type: "text", text: words });
const said = (result: ToolResult) => forModel(result).content.map((block) => block.text);

test.each([
  ["JSON in another order", [text('{ "b": "\\u00e9", "a": 1 }')], { a: 1, b: "é" }],
  ["a wrapped string", [text("Hello")], { result: "Hello" }],
  ["a wrapped number", [text("5")], { result: 5 }],
  ["a list with a block for each item", [text('{"a": 1}'), text('{"a": 2}')], { result: [{ a: 1 }, { a: 2 }] }],
  ["a list of strings that look like numbers", [text("1"), text("2")], { result: ["1", "2"] }],
  ["JSON inside a summary", [text('Found:\n```json\n{\n  "a": 1,\n  "b": 2\n}\n```')], { a: 1, b: 2 }],
  ["the blocks themselves", [IMAGE], { content: [IMAGE] }],
])("structured content that repeats %s adds nothing", (_name, content, structuredContent) => {
  expect(forModel({ content, structuredContent }).content).toEqual(content);
});

test.each([
  ["a text", text(`The file:\n${LONG}`), LONG],
  ["an image", IMAGE, IMAGE.data],
  ["a list", text(JSON.stringify(ROWS)), ROWS],
])("%s that the blocks have is left out of the data beside it", (_name, block, body) => {
  expect(said({ content: [block], structuredContent: { body, page: 1 } })[1]).toBe('{"body":"[given above]","page":1}');
});

test("a short value that a summary happens to contain is still given", () => {
  expect(said({ content: [text("Page 1 of 12")], structuredContent: { count: 1 } })[1]).toBe('{"count":1}');
});

test("an empty list with no blocks is given", () => {
  expect(said({ content: [], structuredContent: { result: [] } })).toEqual(['{"result":[]}']);
});

test("a resource that repeats a text block is only named", () => {
  const content = [text(LONG), { type: "resource", resource: { uri: "a://b", text: LONG } }];
  expect(said({ content })).toEqual([LONG, "Resource a://b has the text of this result."]);
});

test("a binary resource is described", () => {
  const content = [{ type: "resource", resource: { uri: "a://b", mimeType: "application/pdf", blob: "AAAA" } }];
  expect(said({ content })).toEqual(["Resource a://b is 3 bytes of application/pdf, which cannot be shown."]);
});
