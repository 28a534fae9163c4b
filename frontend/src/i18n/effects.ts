import type { Outcome } from "../wire/schema";
import { traitsOf } from "../wire/words";
import { t } from ".";

/** Says when a change applies. Nothing is said of one that no session would notice. */
export function effectOf({ operation, effect, sessions }: Outcome): string {
  const note = operation && traitsOf(operation.action).note;
  if (note && !(note === "not-loaded" && effect === "active")) return t().effects[note];
  return sessions === "none" ? "" : t().effects[sessions === "new" ? "new-sessions" : effect];
}
