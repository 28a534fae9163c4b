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
        names: rows.filter((row) => isSwitchableHere(row) && !isThere(row, enabled)).map(({ id }) => id),
      }))
      .filter(({ names }) => names.length > 0);
  const switchTo = (enabled: boolean) =>
    changing.during(async () => {
      for (const each of changesTo(enabled))
        if (!(await change("set-enabled", { ...target, ...each, enabled }))) return;
    });
  const deferrable = groups.flatMap(([, rows]) => rows.filter((row) => row.table === "resources" && row.deferrable));
  const names = deferrable.filter((row) => row.table === "resources" && row.standing === "on").map(({ id }) => id);
  const button = (enabled: boolean) => (
    <Button disabled={changesTo(enabled).length === 0} onClick={() => switchTo(enabled)}>
      {enabled ? t().workspaces.enableAll : t().workspaces.disableAll}
    </Button>
  );
  return (
    <>
      {button(true)}
      {deferrable.length > 0 && (
        <Button disabled={names.length === 0} onClick={() => change("set-on-demand", { ...target, names })}>
          {t().budget.allOnDemand}
        </Button>
      )}
      {button(false)}
    </>
  );
}

const isThere = (row: ResourceRow | SuiteRow, enabled: boolean) =>
  row.enabled === enabled && !(enabled && row.table === "resources" && row.onDemand);
