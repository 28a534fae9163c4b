/** Waits for a promise for a limited time, and resolves with nothing if the time runs out. */

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export async function withTimeout<Result>(milliseconds: number, work: Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), Math.min(milliseconds, LONGEST_TIMER_MS));
  });
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}
