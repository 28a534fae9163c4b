import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Heartbeat } from "./heartbeat";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a daemon that answers its beats is waited for however long it takes", () => {
  const heartbeat: Heartbeat = new Heartbeat(() => heartbeat.reset());
  const onStall = vi.fn();
  heartbeat.watch(onStall);
  vi.advanceTimersByTime(600_000);
  expect(onStall).not.toHaveBeenCalled();
});

test("a stall is found even after the waiter has given up, and lasts until the daemon speaks", () => {
  const heartbeat = new Heartbeat(() => {});
  const stop = heartbeat.watch(() => {});
  vi.advanceTimersByTime(1500);
  stop();
  vi.advanceTimersByTime(60_000);
  expect(heartbeat.isStalled).toBe(true);
  heartbeat.reset();
  expect(heartbeat.isStalled).toBe(false);
});

test("no beat is sent for a quick answer, or while nobody waits", () => {
  const sendBeat = vi.fn();
  new Heartbeat(sendBeat).watch(() => {})();
  vi.advanceTimersByTime(60_000);
  expect(sendBeat).not.toHaveBeenCalled();
});
