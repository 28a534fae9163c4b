import "./Switch.css";
import { t } from "../i18n";
import { change } from "../live/changes";
import { useTarget } from "../live/selection";
import type { ResourceRow, SuiteRow } from "../wire/schema";

/** Shows only what the daemon has saved, so it never has to be taken back. */
export function Switch({ row }: { row: ResourceRow | SuiteRow }) {
  const kind = row.table === "suites" ? "suites" : row.kind;
  const target = useTarget();
  return (
    <button
      type="button"
      role="switch"
      class="switch"
      aria-checked={row.enabled}
      aria-label={t().switchOf(row.name)}
      onClick={() => change("set-enabled", { ...target, kind, names: [row.id], enabled: !row.enabled })}
    />
  );
}
