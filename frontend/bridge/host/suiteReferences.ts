/** Remembers, for the rest of a turn, what the bare names mean in the suites' texts that a session has loaded. */
import type { Reference } from "../../src/wire/schema";
import type { Session } from "./adapter";

const remembered = new WeakMap<Session, Reference[]>();

export function rememberReferences(session: Session, references: Reference[]): void {
  remembered.set(session, [...references, ...(remembered.get(session) ?? [])]);
}

export function forgetReferences(session: Session): void {
  remembered.delete(session);
}

/** Returns the other name that a bare one stands for, according to the latest text that mentions it. */
export function meaningOf(session: Session, isPersona: boolean, name: string): string | undefined {
  const latest = remembered.get(session)?.find((each) => each.isPersona === isPersona && each.written === name);
  return latest?.meant === name ? undefined : latest?.meant;
}
