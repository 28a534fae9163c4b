import { expect, test } from "vitest";
import { windowOf } from "./windowing";

test.each([
  [1232, 3],
  [560, 1],
  [0, 1],
])("a grid %i px wide has %i columns", (width, columns) => {
  expect(windowOf(100, "grid", { width, height: 600, top: 0 }).columns).toBe(columns);
});

test("wherever a long list is scrolled to, a few cards cover all that is in view", () => {
  for (let top = 0; top < 495_000; top += 997) {
    const { start, end, above, columns, height, gap } = windowOf(12_000, "grid", { width: 1232, height: 600, top });
    expect(above).toBeLessThanOrEqual(top);
    expect(above + ((end - start) / columns) * (height + gap)).toBeGreaterThanOrEqual(top + 600);
    expect(end - start).toBeLessThan(50);
  }
});

test("a list that shrinks while it is scrolled far down still shows its rows", () => {
  expect(windowOf(2, "list", { width: 500, height: 600, top: 90_000 })).toMatchObject({ start: 0, end: 2, above: 0 });
});
