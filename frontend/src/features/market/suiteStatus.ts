import { t } from "../../i18n";
import type { Tone } from "../../ui/Card";
import type { SuiteRow } from "../../wire/schema";

export function statusOf(row: SuiteRow): { tone: Tone; state: string } {
  const { market, statuses } = t();
  if (!row.installable) return { tone: "bad", state: statuses.invalid };
  if (!row.installed) return { tone: "idle", state: row.remote ? market.remote : market.notInstalled };
  if (row.update) return { tone: "warn", state: market.hasUpdate };
  if (!row.enabled) return { tone: "idle", state: statuses.off };
  return row.problems.some(({ severity }) => severity === "error")
    ? { tone: "warn", state: statuses.invalid }
    : { tone: "good", state: market.installed };
}
