import type { OperationRow, Outcome } from "../wire/schema";
import { t } from ".";
import { IN_A_PLACE } from "./phrases";

const FOR_NEW_SESSIONS: OperationRow["action"][] = [...IN_A_PLACE, "set-rule", "clear-rule"];
const UNSEEN_BY_SESSIONS: OperationRow["action"][] = [
  "add-source",
  "edit-source",
  "fetch-suite",
  "add-workspace",
  "create-preset",
  "rename-preset",
  "delete-preset",
  "lock",
  "repair",
];

/** When a change applies. Nothing is said of one that no session would notice. */
export function effectOf(action: OperationRow["action"], effect: Outcome["effect"]): string {
  if (UNSEEN_BY_SESSIONS.includes(action)) return "";
  if (FOR_NEW_SESSIONS.includes(action)) return t().workspaces.forNewSessions;
  if (action === "link" || action === "unlink") return t().linkEffect;
  if (action === "refresh-source") return t().sourceEffect;
  const awaitsLoading = (action === "patch-harness" || action === "manage-server") && effect !== "active";
  return awaitsLoading ? t().notLoadedEffect : t().effects[effect];
}
