import type { Outcome } from "../wire/schema";
import { t } from ".";

/** When a change applies. Nothing is said of one that no session would notice. */
export function effectOf({ operation, effect, sessions }: Outcome): string {
  const action = operation?.action;
  if (action === "link" || action === "unlink") return t().linkEffect;
  if (action === "refresh-source") return t().sourceEffect;
  if (sessions === "none") return "";
  if (sessions === "new") return t().workspaces.forNewSessions;
  const awaitsLoading = (action === "patch-harness" || action === "manage-server") && effect !== "active";
  return awaitsLoading ? t().notLoadedEffect : t().effects[effect];
}
