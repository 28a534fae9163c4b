import { expect, test, vi } from "vitest";
import { Waiting } from "./waiting";

vi.useFakeTimers();
const lasting = (milliseconds: number) => () => new Promise((resolve) => setTimeout(resolve, milliseconds));

test("overlapping work is one wait, which shows after 200 ms and leaves with the last of it", async () => {
  const waiting = new Waiting();
  const stages: string[] = [];
  waiting.stage.subscribe((stage) => stages.push(stage));
  const first = waiting.during(lasting(150));
  await vi.advanceTimersByTimeAsync(100);
  const second = waiting.during(lasting(150));
  await vi.advanceTimersByTimeAsync(99);
  expect(stages).toEqual(["quiet"]);
  await vi.advanceTimersByTimeAsync(51);
  await Promise.all([first, second]);
  expect(stages).toEqual(["quiet", "shown", "quiet"]);
});

test("work that fails ends its wait too", async () => {
  const waiting = new Waiting();
  await expect(waiting.during(() => Promise.reject(new Error("refused")))).rejects.toThrow("refused");
  await vi.advanceTimersByTimeAsync(30_000);
  expect(waiting.stage.value).toBe("quiet");
});
