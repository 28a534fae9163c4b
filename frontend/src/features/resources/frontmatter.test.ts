import { expect, test } from "vitest";
import { keyOf, withKey } from "./frontmatter";

test("setting a key leaves comments, other keys and the body alone", () => {
  const text = "---\n# mine\nmodel: >\n  old\ntheirs: 1\n---\nmodel: in the body\n";
  expect(withKey(text, "model", "new")).toBe("---\n# mine\nmodel: new\ntheirs: 1\n---\nmodel: in the body\n");
  expect(withKey(text, "model", "")).toBe("---\n# mine\ntheirs: 1\n---\nmodel: in the body\n");
});

test.each(["[a] [b]", "a: $& #b", "名称 "])("%s is read back as it was typed", (value) => {
  expect(keyOf(withKey("No frontmatter", "hint", value), "hint")).toBe(value);
});
