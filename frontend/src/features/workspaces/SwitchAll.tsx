import { t } from "../../i18n";
import { change } from "../../live/changes";
import { useTarget } from "../../live/selection";
import { changing } from "../../live/waiting";
import { Button } from "../../ui/Button";
import type { ResourceRow, SuiteRow } from "../../wire/schema";
import { isSwitchableHere, type Part } from "./useSelection";

/** Switches only the rows that are on show. */
export function SwitchAll({ groups }: { groups: [Part, (ResourceRow | SuiteRow)[]][] }) {
  const target = useTarget();
  const changesTo = (enabled: boolean) =>
    groups
      .map(([kind, rows]) => ({
        kind,
        names: rows.filter((row) => isSwitchableHere(row) && row.enabled !== enabled).map(({ id }) => id),
      }))
      .filter(({ names }) => names.length > 0);
  const switchTo = (enabled: boolean) =>
    changing.during(async () => {
      for (const each of changesTo(enabled))
        if (!(await change("set-enabled", { ...target, ...each, enabled }))) return;
    });
  return (
    <>
      {[true, false].map((enabled) => (
        <Button key={enabled} disabled={changesTo(enabled).length === 0} onClick={() => switchTo(enabled)}>
          {enabled ? t().workspaces.enableAll : t().workspaces.disableAll}
        </Button>
      ))}
    </>
  );
}
