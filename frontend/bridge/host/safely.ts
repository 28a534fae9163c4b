/** Turns failures into warnings. An unhandled rejection ends the whole harness, so every way in must catch. */

/** Writes to stderr, because stdout is the protocol channel of the SDK profile. */
export function warn(message: string): void {
  process.stderr.write(`dsh-loadout: ${message}\n`);
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `work` at once. Whether it throws or rejects, the result is a warning and nothing more. */
export function safely(what: string, work: () => unknown): void {
  const report = (error: unknown) => warn(`could not ${what}: ${reasonOf(error)}`);
  try {
    Promise.resolve(work()).catch(report);
  } catch (error) {
    report(error);
  }
}
