/** Tells the daemon which session a question is for. */
import type { Session } from "./adapter";

/** Returns the fields that every question has: the session's id, and the folder in which it works now. */
export function sessionFields(session: Session | undefined): { session: string | null; cwd: string | null } {
  return { session: session?.id ?? null, cwd: session?.currentCwd() ?? null };
}
